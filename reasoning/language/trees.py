"""A question's dependency tree, pruned to the nodes that a step of reasoning can stand on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reasoning.language.words import STOP_WORDS, is_word, spell_out

RULES_VERSION = 1
"""Raise it with any change to tokens, stop words or pruning: cached trees are keyed on it."""

# Universal Dependencies' relations. Trained models hold a row for each, so add new ones at the end.
_LABELS = """
    dep root acl acl:relcl advcl advmod amod appos aux case cc ccomp compound compound:prt conj cop csubj det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nmod:poss nsubj nsubj:pass nummod obj obl orphan parataxis
    punct reparandum vocative xcomp
""".split()  # noqa: SIM905
LABEL_IDS = {label: position for position, label in enumerate(_LABELS)}

# These lead from one thing in the image to another, whatever their part of speech.
_RELATION_WORDS = frozenset(
    """
    left right front behind above below beneath under underneath beside between near next inside outside atop same
    """.split()  # noqa: SIM905
)
_PART_OF_NAME = frozenset({"compound", "flat", "fixed", "goeswith", "amod"})
# What a clause hangs from its predicate, as opposed to what describes a noun.
_OF_CLAUSE = frozenset({"nsubj", "cop", "aux", "expl", "mark", "cc", "conj", "parataxis"})

NOUN_TAGS = ("NOUN", "PROPN")


class Arc(NamedTuple):
    """How a parser attached one token."""

    head: int
    """The position of the token that it hangs from, or -1."""
    label: str
    noun: bool


@dataclass(frozen=True)
class Tree:
    """A question's words, and a tree over some of them. Words and nodes are both in reading order."""

    words: tuple[str, ...]
    """Lower-cased, with no punctuation."""
    core: tuple[bool, ...]
    """For each word, whether it passes the stop-word filter. At least one does."""
    word_node: tuple[int, ...]
    """For each word, the node that it is, or that it hung from before it was pruned."""
    node_word: tuple[int, ...]
    labels: tuple[str, ...]
    """For each node, its dependency label: a key of `LABEL_IDS`."""
    parents: tuple[int, ...]
    """For each node, its parent, or -1 at the one root."""
    heights: tuple[int, ...]
    """For each node, the length of the longest path down to a leaf."""
    phrases: tuple[str, ...]
    """Each noun with the adjectives and nouns that lead up to it, such as "red fire truck"."""


def known_label(label: str) -> str:
    """The key of `LABEL_IDS` for any label: a rare subtype counts as its type."""
    return next(name for name in (label, label.partition(":")[0], "dep") if name in LABEL_IDS)


def prune(tokens: Sequence[str], arcs: Sequence[Arc]) -> Tree:
    """Keep the root, nouns, relation words and the words that join them. Fold the rest into what they hang from.

    Args:
        tokens: At least one of them is a word.
        arcs: One for each token, forming a tree.
    """
    words, arcs = _without_punctuation(spell_out(tokens), arcs)
    phrases = _noun_phrases(words, arcs)
    arcs = _in_order_of_reasoning(words, arcs)
    heads = [arc.head for arc in arcs]

    height = {heads.index(-1): 0}
    for position, (word, arc) in enumerate(zip(words, arcs, strict=True)):
        if (arc.noun or word in _RELATION_WORDS) and arc.label not in _PART_OF_NAME:
            for steps, above in enumerate(_path_to_root(position, heads)):
                height[above] = max(steps, height.get(above, 0))
    node = {position: number for number, position in enumerate(sorted(height))}

    core = tuple(word not in STOP_WORDS for word in words)
    return Tree(
        words=tuple(words),
        core=core if any(core) else (True,) * len(words),
        word_node=tuple(
            next(node[above] for above in _path_to_root(position, heads) if above in node)
            for position in range(len(words))
        ),
        node_word=tuple(node),
        labels=tuple("root" if heads[position] < 0 else known_label(arcs[position].label) for position in node),
        parents=tuple(node.get(heads[position], -1) for position in node),
        heights=tuple(height[position] for position in node),
        phrases=phrases,
    )


def _path_to_root(position: int, heads: Sequence[int]) -> list[int]:
    path = []
    while position >= 0:
        path.append(position)
        position = heads[position]
    return path


def _without_punctuation(tokens: Sequence[str], arcs: Sequence[Arc]) -> tuple[list[str], list[Arc]]:
    """Drop the marks. A word that hung from one moves up, and if that leaves several roots the first takes the rest."""
    heads = [arc.head for arc in arcs]
    kept = {old: new for new, old in enumerate(old for old, token in enumerate(tokens) if is_word(token))}
    root = -1
    moved = []
    for old, new in kept.items():
        head = next((kept[above] for above in _path_to_root(heads[old], heads) if above in kept), root)
        if head < 0:
            root = new
        moved.append(Arc(head, arcs[old].label, arcs[old].noun))
    return [tokens[old] for old in kept], moved


def _in_order_of_reasoning(words: Sequence[str], arcs: Sequence[Arc]) -> list[Arc]:
    """Put each operation above what it works on, since reasoning runs from the leaves up.

    Universal Dependencies hangs "behind" from "ball" in "the cube behind the ball", and "or" from its second
    alternative. Here the chain is cube, behind, ball, like cube, left, ball; "or" has both alternatives below it;
    and what "and" joins stand side by side, below "and" itself if they would be the root.
    """
    arcs = list(arcs)

    def lift(marker: int, host: int) -> None:
        arcs[marker] = arcs[host]._replace(noun=False)
        for position, arc in enumerate(arcs):
            if arc.head == host and arc.label.partition(":")[0] in _OF_CLAUSE:
                arcs[position] = arc._replace(head=marker)
        arcs[host] = arcs[host]._replace(head=marker, label="obl" if words[marker] in _RELATION_WORDS else "conj")

    for position, word in enumerate(words):
        head, label, _ = arcs[position]
        if word in _RELATION_WORDS and label == "case" and head >= 0:
            lift(position, head)
    for position, word in enumerate(words):
        head, label, _ = arcs[position]
        if label != "cc" or head < 0 or arcs[head].label != "conj" or (first := arcs[head].head) < 0:
            continue
        if word == "or" or (word == "and" and arcs[first].head < 0):
            lift(position, first)
        elif word == "and":
            arcs[head] = arcs[head]._replace(head=arcs[first].head)
    return arcs


def _noun_phrases(words: Sequence[str], arcs: Sequence[Arc]) -> tuple[str, ...]:
    phrases = []
    for end, arc in enumerate(arcs):
        if not arc.noun or arc.label in _PART_OF_NAME:
            continue
        start = stop = end
        while start > 0 and arcs[start - 1].label in _PART_OF_NAME and start <= arcs[start - 1].head <= end:
            start -= 1
        while stop + 1 < len(arcs) and arcs[stop + 1].label == "flat" and arcs[stop + 1].head == end:
            stop += 1
        if words[start] in ("many", "much") and start < end:
            start += 1
        phrases.append(" ".join(words[start : stop + 1]))
    return tuple(dict.fromkeys(phrases))
