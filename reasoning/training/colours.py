"""Permuting colour names in a scene and its question together, which gives a new question that is just as true."""

import numpy as np

from reasoning.inputs.encoding import Encoder, Item

COLOURS = ("gray", "red", "blue", "green", "brown", "purple", "cyan", "yellow")


class ColourSwap:
    def __init__(self, encoder: Encoder) -> None:
        # A colour that is no answer of the vocabulary could not take another's place.
        colours = [colour for colour in COLOURS if encoder.vocabulary.slot(colour)]
        self._ids = encoder.table.ids(colours)
        self._slots = np.array([encoder.vocabulary.slot(colour) for colour in colours], np.int64)

    def __call__(self, item: Item, random: np.random.Generator) -> None:
        """Change an item in place."""
        order = random.permutation(len(self._ids))
        for arrays, name, old in (
            (item.graph, "word_id", self._ids),
            (item.graph, "attribute_id", self._ids),
            (item.targets, "slot", self._slots),
        ):
            arrays[name] = arrays[name] + (arrays[name][..., None] == old) @ (old[order] - old)
