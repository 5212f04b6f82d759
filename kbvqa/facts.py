"""Searching and correcting the knowledge. A change takes effect at the next question, in every process."""

from dataclasses import dataclass

from kb.errors import KbvqaError
from kb.facts import Fact, make_fact
from kbvqa.stores import Location, connect, connect_with_facts, index_of
from kbvqa.tables import Table
from reasoning.language.words import MAX_CHARACTERS

MOST_FOUND = 1000


@dataclass(frozen=True)
class FoundFact:
    id: str
    subject: str
    relation: str
    target: str
    sources: tuple[str, ...]
    score: float


def search_facts(text: str, *, top: int = 10, store: Location = None) -> Table[FoundFact]:
    """The facts that best match some words, by keyword and by meaning."""
    if not any(map(str.isalnum, text)):
        raise KbvqaError("The search has no words.")
    if len(text) > MAX_CHARACTERS:
        raise KbvqaError(f"The search has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.")
    if not 1 <= top <= MOST_FOUND:
        raise KbvqaError(f"top is {top}, and must be from 1 to {MOST_FOUND:,}.")
    found = index_of(connect_with_facts(store)).search(text, top)
    return Table(
        FoundFact(fact.id, fact.subject, fact.relation, fact.target, tuple(fact.sources), score)
        for fact, score in found
    )


def add_fact(subject: str, relation: str, target: str, *, store: Location = None) -> Fact:
    """Add a fact under the source `user`, or revive one that was removed. A missing store is made."""
    make_fact(subject, relation, target)  # A bad fact must not leave a new store behind.
    return connect_with_facts(store, create=True).add_fact(subject, relation, target)


def remove_fact(id: str, *, store: Location = None) -> Fact:
    """Retract a fact. It supports no new answer, and old audits still show it."""
    return connect(store).remove_fact(id.strip())


def unload(source: str, *, store: Location = None) -> int:
    """Take back all that a source gave, and count its facts. Those that another source also gave stay."""
    return connect(store).unload(source)
