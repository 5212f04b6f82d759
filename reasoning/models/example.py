"""One question as a PyG graph, and what a reasoner returns for a batch of them."""

from dataclasses import dataclass, field
from typing import Any

from torch import Tensor
from torch_geometric.data import Batch, Data

LABELS = 64
"""An upper bound on dependency label ids."""

# The field whose length shifts each cross-reference when examples are batched.
_POINTS_INTO = {
    "edge_index": "label",
    "word_node": "label",
    "node_word": "word_id",
    "fact_word": "word_id",
    "relation_index": "box",
}


class Example(Data):
    """A question, its tree, the regions of its image and the facts retrieved for it.

    Strings are rows of one table, `text` (strings, text channels), that a whole batch shares, so each distinct string
    is projected once. The fields `word_id`, `name_id`, `attribute_id`, `predicate_id` and `fact_text_id` hold its
    row numbers. Row 0 is all zeros and stands for nothing.

    The question, in reading order:
        word_id (words,); core (words,), true for words that pass the stop-word filter;
        word_node (words,), the tree node that the word is, or hung from before it was pruned.
    The pruned dependency tree, whose nodes are the PyG nodes:
        node_word (nodes,); label (nodes,), below `LABELS`; height (nodes,), 0 at the leaves;
        edge_index (2, nodes - 1), from child to parent.
    The image, as a square grid in row order or as the objects of a scene graph (at least one):
        region (regions, visual channels), with no channels for an annotated scene;
        box (regions, 4), left, top, right and bottom, from 0 to 1.
        word_look (words, visual channels), optional: a word's product with a region is how visible it is there.
    The scene graph, absent for a grid:
        name_id (regions,); attribute_id (regions, attributes), padded with 0;
        relation_index (2, relations), subject and object; predicate_id (relations,).
    The best few facts, possibly none:
        fact_text_id (facts, 3), subject, relation and target; fact_word (facts,), the word that each is linked to.
    """

    def __inc__(self, key: str, value: Any, *args: Any, **kwargs: Any) -> int:
        return len(self[_POINTS_INTO[key]]) if key in _POINTS_INTO else 0


def batch_examples(examples: list[Example]) -> Batch:
    """Batch examples, with `word_id_batch`, `box_batch` and `fact_word_batch` (and `_ptr`) beside the tree's `batch`.

    The caller adds the `text` table.
    """
    return Batch.from_data_list(examples, follow_batch=["word_id", "box", "fact_word"])


@dataclass
class Reasoning:
    """A reasoner's result."""

    summary: Tensor
    """(questions, out channels): what the answer head reads."""
    trace: dict[str, Tensor] = field(default_factory=dict)
    """Attention weights by name, for explanations."""
    loss: Tensor | None = None
    """A further training loss, such as that of supervised scene-graph branches."""
