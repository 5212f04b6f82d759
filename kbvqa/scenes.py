"""The scene graph that CTGR sees in an image."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kb.errors import KbvqaError
from kbvqa.photos import read_photo
from kbvqa.tables import Table
from reasoning.vision.images import ImageSource, Photo

if TYPE_CHECKING:
    from kbvqa.pictures import Drawing
    from reasoning.vision.features import FeatureExtractor


@dataclass(frozen=True)
class SceneObject:
    name: str
    attributes: tuple[str, ...]
    score: float
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, from 0 to 1."""


@dataclass(frozen=True)
class Triple:
    subject: str
    predicate: str
    target: str
    score: float
    objects: tuple[int, ...]
    """The subject's position in `Scene.objects` and, unless the target is an attribute, the target's."""


@dataclass(frozen=True)
class Scene:
    objects: Table[SceneObject]
    """The whole image, then what the detector found."""
    triples: Table[Triple]
    photo: Photo = field(repr=False)

    def draw(self) -> Drawing:
        from kbvqa.pictures import draw_scene

        return draw_scene(self)

    def _repr_png_(self) -> bytes:
        return self.draw().png()


def scene(image: ImageSource | Photo, *, top: int = 8) -> Scene:
    """An image's objects and its best `top` triples: relations, then attributes, which take their object's score."""
    if top < 1:
        raise KbvqaError(f"top is {top}, and must be at least 1.")
    photo = read_photo(image)
    from reasoning.vision.lexicon import shipped_lexicon
    from reasoning.vision.naming import name_scene

    predicted = name_scene(_extractor()(photo), shipped_lexicon())
    graph = predicted.graph
    objects = Table(map(SceneObject, graph.names, graph.attributes, predicted.object_scores, graph.boxes))
    relations = [
        Triple(graph.names[subject], predicate, graph.names[target], score, (subject, target))
        for subject, predicate, target, score in predicted.best_triples(top)
    ]
    # The whole image is no detection and has no true score, so it is described only when nothing was found.
    described = list(enumerate(objects))[len(objects) > 1 :]
    attributes = [Triple(own.name, "is", word, own.score, (at,)) for at, own in described for word in own.attributes]
    return Scene(objects, Table([*relations, *attributes][:top]), photo)


@functools.cache
def _extractor() -> FeatureExtractor:
    from reasoning.vision.features import FeatureExtractor

    return FeatureExtractor("detr")
