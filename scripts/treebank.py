"""Universal Dependencies treebanks, and a parser's score on their raw text."""

import gzip
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

from reasoning.language.parser import Attach
from reasoning.language.trees import NOUN_TAGS, Arc, known_label
from reasoning.language.words import tokenize


@dataclass(frozen=True)
class Sentence:
    text: str
    tokens: list[str]
    arcs: list[Arc]

    @property
    def is_question(self) -> bool:
        return "?" in self.tokens[-1]


def read_treebank(path: Path) -> Iterator[Sentence]:
    """The sentences of a gzipped CoNLL-U file."""
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        lines = block.split("\n")
        text = next(line.removeprefix("# text = ") for line in lines if line.startswith("# text = "))
        rows = [row for line in lines if (row := line.split("\t"))[0].isdigit()]
        arcs = [Arc(int(row[6]) - 1, known_label(row[7]), row[3] in NOUN_TAGS) for row in rows]
        yield Sentence(text, ["".join(tokenize(row[1])) for row in rows], arcs)


def attachment_scores(parse: Attach, sentences: Sequence[Sentence]) -> dict[str, float]:
    """UAS and LAS from raw text, as F1 in the manner of CoNLL 2018: punctuation counts, and so does a wrong split."""
    tokens = [tokenize(sentence.text) for sentence in sentences]
    attached = labelled = total = 0
    for sentence, own_tokens, own_arcs in zip(sentences, tokens, parse(tokens), strict=True):
        gold, own = _by_span(sentence.tokens, sentence.arcs), _by_span(own_tokens, own_arcs)
        shared = gold.keys() & own.keys()
        attached += len(shared)
        labelled += sum(gold[link] == own[link] for link in shared)
        total += len(gold) + len(own)
    return {"uas": 200 * attached / total, "las": 200 * labelled / total}


def _by_span(tokens: Sequence[str], arcs: Sequence[Arc]) -> dict[tuple[object, object], str]:
    """Each arc's label, less its subtype, by the character spans of its two ends."""
    spans = [*pairwise(accumulate(map(len, tokens), initial=0)), None]
    return {(spans[position], spans[arc.head]): arc.label.partition(":")[0] for position, arc in enumerate(arcs)}
