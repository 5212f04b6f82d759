"""From a detector's boxes to a scene graph with names, attributes and predicates."""

from dataclasses import dataclass
from itertools import permutations

import torch
from torch import Tensor

from reasoning.data.scenes import SceneGraph
from reasoning.vision.backbones import overlap
from reasoning.vision.detectors import coco_categories
from reasoning.vision.features import Features, object_pairs
from reasoning.vision.lexicon import Lexicon

COLOURS = ("black", "white", "gray", "brown", "red", "orange", "yellow", "green", "blue", "purple", "pink", "silver")
QUALITIES = (
    *("wooden", "metal", "plastic", "glass", "leather", "stone", "striped", "furry", "round", "old", "young", "wet"),
    *("dirty", "open", "empty", "standing", "sitting", "lying", "walking", "flying", "parked", "sliced", "smiling"),
)
ACTIONS = ("holding", "riding", "wearing", "carrying", "eating", "sitting on", "lying on", "using", "playing with")
ACTORS = ("person", "dog", "cat", "bird", "horse", "bear", "elephant")
SURFACES = ("dining table", "bed", "couch", "chair", "bench", "surfboard", "skateboard")
PROMPTS = {
    **{word: f"something {word}" for word in (*COLOURS, *QUALITIES)},
    **{action: f"someone {action} something" for action in ACTIONS},
}
"""The text that stands for each attribute and action in the lexicon."""
CLEARLY = 1.5
"""The visibility from which a quality or an action is stated."""


@dataclass(frozen=True)
class PredictedScene:
    """A scene graph whose first object is the whole image, with a score from 0 to 1 for each object and relation."""

    graph: SceneGraph
    object_scores: tuple[float, ...]
    relation_scores: tuple[float, ...]

    def best_triples(self, count: int) -> list[tuple[int, str, int, float]]:
        """(subject, predicate, object, score), best first, with one for a pair of objects and none that reads alike."""
        names, triples, told = self.graph.names, [], set[object]()
        for score, (subject, predicate, target) in sorted(zip(self.relation_scores, self.graph.relations, strict=True))[
            ::-1
        ]:
            keys = {frozenset((subject, target)), (names[subject], predicate, names[target])}
            if not keys & told:
                told |= keys
                triples.append((subject, predicate, target, score))
        return triples[:count]


def name_scene(features: Features, lexicon: Lexicon) -> PredictedScene:
    """Objects take the detector's names; the whole image, attributes and actions SigLIP's; the rest is geometry."""
    box, score = features["box"].float(), features["score"].tolist()
    objects = features["object"].float()

    def best(words: tuple[str, ...], vectors: Tensor) -> list[tuple[str, float]]:
        prompts = lexicon.vectors[[lexicon.rows[PROMPTS[word]] for word in words]]
        top = ((vectors - lexicon.usual_region) @ (prompts - prompts.mean(dim=0)).T).max(dim=1)
        return [(words[row], value) for row, value in zip(top.indices.tolist(), top.values.tolist(), strict=True)]

    subject_of_image = lexicon.names[int((lexicon.vectors @ (objects[0] - lexicon.usual_whole)).argmax())]
    names = (subject_of_image, *(coco_categories()[int(category)] for category in features["category"][1:]))
    attributes = tuple(
        (colour, quality) if strength > CLEARLY else (colour,)
        for (colour, _), (quality, strength) in zip(best(COLOURS, objects), best(QUALITIES, objects), strict=True)
    )
    actions = dict(
        zip(map(frozenset, object_pairs(len(box)).tolist()), best(ACTIONS, features["union"].float()), strict=True)
    )

    common = overlap(box, box)
    covered, boxes = (common / common.diagonal()[:, None].clamp(min=1e-6)).tolist(), box.tolist()
    relations, scores = [], []
    for subject, target in permutations(range(1, len(box)), 2):
        predicates = _geometry(boxes[subject], boxes[target], covered[subject][target], names[target] in SURFACES)
        action, strength = actions.get(frozenset((subject, target)), ("", 0))
        if (
            strength > CLEARLY
            and covered[subject][target] > 0
            and names[subject] in ACTORS
            and names[target] != "person"
        ):
            predicates[action] = min(0.7 + strength / 10, 1)
        for predicate, certainty in predicates.items():
            relations.append((subject, predicate, target))
            scores.append(certainty * score[subject] * score[target])
    graph = SceneGraph(names, attributes, tuple(map(tuple, boxes)), tuple(relations))
    return PredictedScene(graph, tuple(score), tuple(scores))


def _geometry(subject: list[float], target: list[float], covered: float, surface: bool) -> dict[str, float]:
    """The predicates that two boxes bear out, given the share of the subject that the target covers."""
    (left, top, right, bottom), (other_left, other_top, other_right, other_bottom) = subject, target
    across = (other_left + other_right - left - right) / 2
    predicates = {"left of" if across > 0 else "right of": min(0.3 + abs(across), 0.6)}
    if left < other_right and other_left < right:
        if covered > 0.9:
            predicates["on" if surface else "inside"] = 0.7 * covered
        elif top < other_top < bottom < other_bottom and other_right - other_left > (right - left) / 2:
            predicates["on"] = 0.65
        elif bottom <= other_top or other_bottom <= top:
            predicates["above" if bottom <= other_top else "below"] = 0.6
    return predicates


def relabel(predicted: SceneGraph, annotated: SceneGraph) -> SceneGraph:
    """A predicted scene whose objects carry the annotated labels wherever two boxes agree, to teach CTGR's branches."""
    from torchvision.ops import box_iou

    agreement, nearest = box_iou(torch.tensor(predicted.boxes), torch.tensor(annotated.boxes)).max(dim=1)
    match = {own: int(nearest[own]) for own in range(1, len(predicted.names)) if agreement[own] > 0.5}
    back = {theirs: own for own, theirs in match.items()}
    taught = [(back[a], predicate, back[b]) for a, predicate, b in annotated.relations if a in back and b in back]
    pairs = {relation[::2] for relation in taught}
    return SceneGraph(
        tuple(annotated.names[match[own]] if own in match else name for own, name in enumerate(predicted.names)),
        tuple(
            annotated.attributes[match[own]] if own in match else had for own, had in enumerate(predicted.attributes)
        ),
        predicted.boxes,
        (*taught, *(relation for relation in predicted.relations if relation[::2] not in pairs)),
    )
