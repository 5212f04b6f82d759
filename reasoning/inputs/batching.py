"""Items and their images as one batch."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from kb.retrieval.encoder import CHANNELS
from reasoning.inputs.cases import Picture
from reasoning.inputs.encoding import PADDING, Arrays, Item
from reasoning.inputs.strings import StringTable
from reasoning.models.example import Example, batch_examples
from reasoning.models.head import Pool
from reasoning.models.network import Inputs, Targets
from reasoning.settings import Settings
from reasoning.vision.backbones import SIGLIP_CHANNELS, grid_boxes
from reasoning.vision.lexicon import shipped_lexicon

_GRAPH_STRINGS = ("word_id", "fact_text_id", "name_id", "attribute_id", "predicate_id")
_GRID_BOXES = {side * side: grid_boxes(side) for side in (1, 7, 14)}
_NO_SENTENCE = np.zeros(CHANNELS, np.float32)
LOOK_SCALE = 40
"""Brings a centred SigLIP vector's channels to about unit variance."""


class Batcher:
    """`visual_answers` is (vocabulary, 768): see `Lexicon.visual`."""

    def __init__(self, settings: Settings, visual_answers: Tensor, table: StringTable) -> None:
        self.settings, self.visual_answers, self.table = settings, visual_answers, table

    def __call__(self, pairs: Sequence[tuple[Item, Picture | None]]) -> Inputs:
        items = [item for item, _ in pairs]
        graph = batch_examples([self._example(item, picture) for item, picture in pairs])
        names = [name for name in _GRAPH_STRINGS if name in graph]
        graph.text_row, ids = _renumber([graph[name] for name in names])
        graph.text = self.table.vectors(graph.text_row)
        graph.update(dict(zip(names, ids, strict=True)))
        if self.settings.shares_space_with_words and any(picture for _, picture in pairs):
            words, word = graph.word_id.unique(return_inverse=True)
            spelt = [self.table.strings[row] for row in graph.text_row[words].tolist()]
            graph.word_look = shipped_lexicon().visual(spelt, graph.text[words])[word]

        ragged = _pad([item.pool | item.targets for item in items])
        rows, (fact_id, choice_id) = _renumber([ragged.pop("fact_id"), ragged.pop("choice_id")])
        ends = torch.tensor([int(item.targets.get("end", -1)) for item in items])
        targets = Targets(ragged.pop("slot"), ragged.pop("share"), ends)
        sentence = torch.from_numpy(np.stack([item.pool.get("sentence", _NO_SENTENCE) for item in items]))
        look = torch.stack([self._look(picture) for _, picture in pairs])
        seen = look @ self.visual_answers.T
        pool = Pool(self.table.vectors(rows), sentence, LOOK_SCALE * look, seen, fact_id, choice_id=choice_id, **ragged)
        return Inputs(graph, pool, targets)

    def _example(self, item: Item, picture: Picture | None) -> Example:
        fields = {name: torch.from_numpy(array) for name, array in item.graph.items()}
        if picture is None or self.settings.region_channels == 0:
            region = torch.zeros(len(fields.get("box", [0])), self.settings.region_channels)
        elif "region" in picture.features:
            region = picture.features["region"].float()
        else:
            region = (
                picture.siglip("object") if "box" in fields else picture.look[1:]
            ) - shipped_lexicon().usual_region
        if "box" not in fields:
            fields["box"] = _GRID_BOXES[len(region)]
        return Example(num_nodes=len(fields["label"]), region=region, **fields)

    def _look(self, picture: Picture | None) -> Tensor:
        if picture is None or self.settings.annotated or not self.settings.open_pool:
            return torch.zeros(SIGLIP_CHANNELS)
        return picture.look[0] - shipped_lexicon().usual_whole


def _renumber(ids: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
    """The table's rows that are used, and the ids as positions among those. Row 0 stays first."""
    flat = torch.cat([torch.zeros(1, dtype=torch.long), *(part.flatten() for part in ids)])
    used = torch.bincount(flat) > 0
    parts = (used.cumsum(0) - 1)[flat[1:]].split([part.numel() for part in ids])
    return used.nonzero()[:, 0], [part.view_as(old) for part, old in zip(parts, ids, strict=True)]


def _pad(items: list[Arrays]) -> dict[str, Tensor]:
    padded = {}
    for name, empty in PADDING.items():
        arrays = [item.get(name, empty) for item in items]
        shape = (len(arrays), max(map(len, arrays)), *empty.shape[1:])
        whole = np.full(shape, -1 if name == "end_slot" else 0, empty.dtype)
        for row, array in zip(whole, arrays, strict=True):
            row[: len(array)] = array
        padded[name] = torch.from_numpy(whole)
    return padded
