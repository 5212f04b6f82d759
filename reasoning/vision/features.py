"""The features of an image, kept on disk by the hash of its content."""

import uuid
from functools import cached_property
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from kb.paths import cache_dir
from reasoning.settings import DETECTORS
from reasoning.vision.backbones import ResnetConv4, Siglip, grid_boxes
from reasoning.vision.detectors import Detr, MaskRcnn
from reasoning.vision.images import Photo

FORMAT = 1
WHOLE_IMAGE = torch.tensor([[0.0, 0.0, 1.0, 1.0]])
PAIRED_OBJECTS = 6
"""Only the best few objects have the union of each pair of their boxes looked at."""

Features = dict[str, Tensor]


class FeatureExtractor:
    """Computes one kind of region features: a key of `GRIDS` or of `DETECTORS`.

    Every kind gives `look` (50, 768), SigLIP's vectors of the whole image and of a 7 x 7 grid. A ResNet adds `region`.
    A detector adds `box`, `score`, `category` and SigLIP's `object` for the whole image and then each object, `union`
    for the pairs of `object_pairs`, and `region` if it has features of its own.
    """

    def __init__(self, kind: str) -> None:
        self.kind = kind

    @cached_property
    def _siglip(self) -> Siglip:
        return Siglip()

    @cached_property
    def _resnet(self) -> ResnetConv4:
        return ResnetConv4(self.kind)

    @cached_property
    def _detector(self) -> Detr | MaskRcnn:
        return Detr() if self.kind == "detr" else MaskRcnn(trained=self.kind == "maskrcnn")

    @torch.no_grad()
    def __call__(self, photo: Photo) -> Features:
        image = photo.pixels
        patches = self._siglip.patches(image)
        features = {"look": self._siglip.pool(patches, torch.cat([WHOLE_IMAGE, grid_boxes(7)]))}
        if self.kind in DETECTORS:
            found = self._detector(image)
            box = torch.cat([WHOLE_IMAGE, found.box])
            first, second = box[object_pairs(len(box))].unbind(dim=1)
            unions = torch.cat([first[:, :2].minimum(second[:, :2]), first[:, 2:].maximum(second[:, 2:])], dim=1)
            pooled = self._siglip.pool(patches, torch.cat([box, unions]))
            features |= {
                "box": box,
                "score": torch.cat([torch.ones(1), found.score]),
                "category": torch.cat([torch.zeros(1), found.category]),
                "object": pooled[: len(box)],
                "union": pooled[len(box) :],
            }
            if found.feature is not None:
                features["region"] = found.feature
        elif self.kind != "siglip":
            features["region"] = self._resnet(image)
        return {name: value.to(torch.float16, copy=True).contiguous() for name, value in features.items()}


def object_pairs(regions: int) -> Tensor:
    """(pairs, 2): the objects that each row of `union` joins. Object 0, the whole image, is in none."""
    return torch.combinations(torch.arange(1, min(regions, PAIRED_OBJECTS + 1)))


class FeatureCache:
    """Features on disk, one memory-mapped file an image, so that any number of processes can fill and read them."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self._extract = FeatureExtractor(kind)

    def add(self, photo: Photo) -> None:
        """Extract a photo's features unless they are there."""
        if self._find(photo.sha256) is None:
            path = self._path(self.kind, photo.sha256)
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(f".{uuid.uuid4().hex}")
            save_file(self._extract(photo), partial)
            partial.replace(path)

    def __getitem__(self, sha256: str) -> Features:
        path = self._find(sha256)
        if path is None:
            raise KeyError(sha256)
        return load_file(path)

    def _find(self, sha256: str) -> Path | None:
        # A DETR file holds SigLIP's grid as well.
        kinds = ("siglip", "detr") if self.kind == "siglip" else (self.kind,)
        return next((path for kind in kinds if (path := self._path(kind, sha256)).exists()), None)

    @staticmethod
    def _path(kind: str, sha256: str) -> Path:
        return cache_dir() / f"images-v{FORMAT}" / kind / sha256[:2] / f"{sha256}.safetensors"
