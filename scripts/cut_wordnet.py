"""Cut the starter store's is-a, part-of and made-of facts from WordNet 3.0: python -m scripts.cut_wordnet --help."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from kb.console import note, run_command
from reasoning.data.answers import answer_key
from reasoning.language.words import STOP_WORDS

STARTER = Path("ingest/starter")
# WordNet's numbers for its files of animals, artifacts, body parts, foods, natural objects, plants and substances.
PHYSICAL = {"05", "06", "08", "13", "17", "20", "27"}
TOP_FILE = "03"
USEFUL_TOPS = {"animal", "plant", "food"}
# True in WordNet's sense, but misleading in the usual one, or empty: a car is a container, and bread a solid.
TOO_VAGUE = {
    *("instrumentality", "structure", "commodity", "consumer goods", "covering", "creation", "part", "material"),
    *("solid", "chemical", "nutriment", "conveyance", "herb", "obstruction", "facility", "fluid", "molecule", "ground"),
}
ONLY_AS_PARENT = {"container", "device", "drug", "instrument", "implement"}
# Innocent senses of words that an answer should not say.
CRUDE = {"ass", "butt", "cock", "pussy", "tit"}
KIND_WEIGHT = 3


@dataclass(frozen=True)
class Synset:
    file: str
    words: list[str]
    pointers: list[tuple[str, str]]
    gloss: str

    def linked(self, symbol: str) -> list[str]:
        return [offset for own, offset in self.pointers if own == symbol]

    @property
    def is_everyday(self) -> bool:
        """Physical, and neither a name nor marked as slang, a slur or a trade name."""
        return self.file in PHYSICAL and self.words[0].islower() and not self.linked(";u")


def _rows(path: Path) -> Iterator[list[str]]:
    """The fields of each line below the licence."""
    return (line.split() for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith(" "))


def read_synsets(wordnet: Path) -> dict[str, Synset]:
    synsets = {}
    for offset, file, _, count, *rest in _rows(wordnet / "data.noun"):
        words, (links, *pointers) = rest[: 2 * int(count, 16) : 2], rest[2 * int(count, 16) :]
        pairs = [(pointers[start], pointers[start + 1]) for start in range(0, 4 * int(links), 4)]
        synsets[offset] = Synset(
            file, [word.replace("_", " ") for word in words], pairs, " ".join(rest[rest.index("|") :])
        )
    return synsets


def generations(offset: str, synsets: dict[str, Synset]) -> Iterator[list[str]]:
    """A synset's parents, then theirs, and so on."""
    above = synsets[offset].linked("@")
    while above:
        yield above
        above = [higher for parent in above for higher in synsets[parent].linked("@")]


def _stems(text: str) -> set[str]:
    return set(answer_key(text).split()) - STOP_WORDS


def starter_clues() -> dict[str, Counter[str]]:
    """For each subject of starter.tsv, the stems of what it says of it. What kind of thing it is counts most."""
    clues: dict[str, Counter[str]] = defaultdict(Counter)
    for row in csv.DictReader((STARTER / "starter.tsv").read_text(encoding="utf-8").splitlines(), delimiter="\t"):
        clues[row["subject"]] |= Counter(
            dict.fromkeys(_stems(row["target"]), KIND_WEIGHT if row["relation"] == "IsA" else 1)
        )
    return clues


def common_senses(wordnet: Path, synsets: dict[str, Synset], clues: dict[str, Counter[str]]) -> dict[str, str]:
    """One synset for each everyday word, since a concept has only a name and senses would merge.

    A word of starter.tsv takes the sense whose gloss and ancestors agree best with its facts there. Any other takes its
    most frequent sense, if that occurs in WordNet's tagged corpus. Frequency alone would make a tiger a fierce person.
    """

    def agreement(word: str, offset: str) -> int:
        kinds = [synsets[parent].words[0] for parents in generations(offset, synsets) for parent in parents]
        return sum(clues[word][stem] for stem in _stems(" ".join([synsets[offset].gloss, *kinds])) - _stems(word))

    senses = {}
    for lemma, _, count, *rest in _rows(wordnet / "index.noun"):
        word, offsets = lemma.replace("_", " "), rest[-int(count) :]
        if word in clues:
            scores = {offset: agreement(word, offset) for offset in offsets}
            sense = max(scores, key=scores.__getitem__)
            known = scores[sense] > 1 or len(offsets) == 1
        else:
            sense, known = offsets[0], rest[-int(count) - 1] != "0"
        if known and synsets[sense].is_everyday and word in synsets[sense].words and re.fullmatch("[a-z -]{3,}", word):
            senses[word] = sense
    return senses


def facts(
    synsets: dict[str, Synset], senses: dict[str, str], starter: Container[str]
) -> Iterator[tuple[str, str, str]]:
    def name(offset: str, allow_rare: bool = False) -> str | None:
        """A word that means this synset and, in the store, no other."""
        synset = synsets[offset]
        first = synset.words[0]
        if synset.file == TOP_FILE:
            return first if first in USEFUL_TOPS else None
        rare = first if allow_rare and synset.is_everyday and first not in senses and first not in starter else None
        word = next((word for word in synset.words if senses.get(word) == offset), rare)
        return None if first in TOO_VAGUE else word

    for word, offset in senses.items():
        for step, parents in enumerate(generations(offset, synsets)):
            kinds = filter(None, (name(parent, allow_rare=step == 0) for parent in parents))
            yield from ((word, "IsA", kind) for kind in kinds if step == 0 or kind not in ONLY_AS_PARENT)
        for symbol, relation in (("#p", "PartOf"), ("%s", "MadeOf")):
            others = filter(None, (name(link, allow_rare=True) for link in synsets[offset].linked(symbol)))
            yield from ((word, relation, other) for other in others)
        parts = filter(None, (name(link, allow_rare=word in starter) for link in synsets[offset].linked("%p")))
        yield from ((part, "PartOf", word) for part in parts)


def main(
    wordnet: Annotated[Path, typer.Argument(help="WordNet's files, as in Debian's wordnet-base.")] = Path(
        "/usr/share/wordnet"
    ),
) -> None:
    """Write ingest/starter/wordnet.tsv, for common words and for those that starter.tsv has facts about."""
    synsets, clues = read_synsets(wordnet), starter_clues()
    found = facts(synsets, common_senses(wordnet, synsets, clues), clues)
    rows = sorted({row for row in found if row[0] != row[2] and CRUDE.isdisjoint(row)})
    lines = ["\t".join(row) + "\n" for row in [("subject", "relation", "target"), *rows]]
    (STARTER / "wordnet.tsv").write_text("".join(lines), encoding="utf-8")
    note(f"Wrote {len(rows):,} facts.")


if __name__ == "__main__":
    run_command(main)
