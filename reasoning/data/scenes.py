"""Annotated scene graphs, as CLEVR, GQA and Visual Genome give them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from sys import intern
from typing import Any

from reasoning.data.folders import Folder, image_name, read_json

Box = tuple[float, float, float, float]

_CLEVR_PREDICATES = {"left": "left of", "right": "right of", "front": "in front of", "behind": "behind"}
_CLEVR_SIZE = (480, 320)
_CLEVR_FOCAL_PIXELS = 525
_CLEVR_RADIUS = {"small": 0.35, "large": 0.7}


@dataclass(frozen=True, slots=True)
class SceneGraph:
    """The objects of one image, at least one, and the relations between them. All text is lower-case."""

    names: tuple[str, ...]
    attributes: tuple[tuple[str, ...], ...]
    """For each object. CLEVR's are its colour, size and material, in that order."""
    boxes: tuple[Box, ...]
    """For each object: left, top, right and bottom, from 0 to 1."""
    relations: tuple[tuple[int, str, int], ...]
    """The subject's position, the predicate and the object's position."""


def _box(x: float, y: float, width: float, height: float, size: tuple[float, float]) -> Box:
    left, top, right, bottom = (
        min(1.0, max(0.0, edge / side)) for edge, side in zip((x, y, x + width, y + height), size * 2, strict=True)
    )
    return left, top, right, bottom


def _label(text: str) -> str:
    return intern(" ".join(text.lower().split()))


def read_clevr_scenes(path: Path) -> dict[str, SceneGraph]:
    """The scenes of a CLEVR_*_scenes.json, by `image_name`."""

    def box(thing: dict[str, Any]) -> Box:
        # CLEVR gives a centre and a depth, and its camera never changes.
        x, y, depth = thing["pixel_coords"]
        radius = _CLEVR_FOCAL_PIXELS * _CLEVR_RADIUS[thing["size"]] / depth
        return _box(x - radius, y - radius, 2 * radius, 2 * radius, _CLEVR_SIZE)

    with read_json(path) as document:
        return {
            image_name(scene["image_filename"]): SceneGraph(
                names=tuple(_label(thing["shape"]) for thing in things),
                attributes=tuple(tuple(_label(t[key]) for key in ("color", "size", "material")) for t in things),
                boxes=tuple(map(box, things)),
                # The list at ["left"][i] holds what is left of object i.
                relations=tuple(
                    (subject, predicate, target)
                    for direction, predicate in _CLEVR_PREDICATES.items()
                    for target, subjects in enumerate(scene["relationships"][direction])
                    for subject in subjects
                ),
            )
            for scene in document["scenes"]
            if (things := scene["objects"])
        }


def _photo_scene(
    things: Mapping[Any, dict[str, Any]], relations: Iterable[tuple[Any, str, Any]], image: dict[str, Any]
) -> SceneGraph:
    """A scene from objects and relations in the form that GQA took from Visual Genome."""
    position = {key: number for number, key in enumerate(things)}
    size = image["width"], image["height"]
    return SceneGraph(
        names=tuple(_label(thing.get("name") or thing["names"][0]) for thing in things.values()),
        attributes=tuple(tuple(map(_label, thing.get("attributes", ()))) for thing in things.values()),
        boxes=tuple(_box(thing["x"], thing["y"], thing["w"], thing["h"], size) for thing in things.values()),
        relations=tuple(
            dict.fromkeys(
                (position[subject], _label(predicate), position[target])
                for subject, predicate, target in relations
                if target in position
            )
        ),
    )


def read_gqa_scenes(path: Path) -> dict[str, SceneGraph]:
    """The scenes of a *_sceneGraphs.json, by image key."""
    with read_json(path) as document:
        return {
            f"vg:{image_id}": _photo_scene(
                things,
                ((key, link["name"], link["object"]) for key, thing in things.items() for link in thing["relations"]),
                image,
            )
            for image_id, image in document.items()
            if (things := image["objects"])
        }


def read_visual_genome(folder: Folder) -> dict[str, SceneGraph]:
    """Visual Genome's scenes by image key: each under its own id, and under its COCO id if it has one."""
    things: dict[int, dict[int, dict[str, Any]]] = {}
    relations: dict[int, list[tuple[int, str, int]]] = {}
    for kind in ("objects", "attributes"):
        with read_json(folder.require(f"{kind}.json")) as images:
            for image in images:
                things.setdefault(image["image_id"], {}).update({thing["object_id"]: thing for thing in image[kind]})
    with read_json(folder.require("relationships.json")) as images:
        for image in images:
            known = things.setdefault(image["image_id"], {})
            for link in image["relationships"]:
                for end in (link["subject"], link["object"]):
                    known.setdefault(end["object_id"], end)
                triple = link["subject"]["object_id"], link["predicate"], link["object"]["object_id"]
                relations.setdefault(image["image_id"], []).append(triple)

    scenes = {}
    with read_json(folder.require("image_data.json")) as images:
        for image in images:
            if own := things.get(image["image_id"]):
                scene = scenes[f"vg:{image['image_id']}"] = _photo_scene(
                    own, relations.get(image["image_id"], ()), image
                )
                if image.get("coco_id"):
                    scenes[f"coco:{image['coco_id']}"] = scene
    return scenes
