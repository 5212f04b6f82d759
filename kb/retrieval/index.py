"""The retrieval index, which follows a store from one revision to the next."""

import hashlib
import shutil
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
import torch
from filelock import FileLock
from torch import Tensor

from kb.console import note
from kb.facts import Fact
from kb.retrieval.building import build_segment
from kb.retrieval.encoder import CHANNELS, embed, embed_again
from kb.retrieval.query import Query, Sight
from kb.retrieval.search import Hits, Search
from kb.retrieval.segment import Segment, find
from kb.store import Changes, Store

FORMAT = "v1"
MOST_EDITS = 2000
"""Past this many single edits, the index on disk is rebuilt."""

_NO_ALIASES = pl.DataFrame(schema={"name": pl.String, "alias": pl.String})


@dataclass(frozen=True)
class View:
    """The live facts of one revision: a large segment on disk, and the single edits made since it was built."""

    revision: str
    base: Segment
    base_revision: str
    added: Segment | None = None
    removed: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    """Rows of `base`."""

    def search(self, query: Query, sight: Sight | None = None, limit: int = 100, exhaustive: bool = False) -> Hits:
        """The facts that best match a question and an image. `exhaustive` scores every fact, to measure recall by."""
        parts = []
        for segment in filter(None, (self.base, self.added)):
            search = Search(segment, self.base, query, sight)
            count = segment.facts.height
            rows = np.arange(count) if exhaustive or count <= MOST_EDITS else search.candidates()
            if segment is self.base and len(self.removed):
                rows = rows[~np.isin(rows, self.removed)]
            parts.append(search.hits(rows, limit))
        return parts[0] if len(parts) == 1 else Hits.merge(parts, limit)

    def with_facts(self, facts: list[Fact]) -> "View":
        """The view with facts that are in no store, in place of its own single additions."""
        revision = hashlib.sha256("".join([self.revision, *(fact.id for fact in facts)]).encode()).hexdigest()[:32]
        return _apply(self, Changes(revision, facts, self.base.facts["id"].gather(self.removed).to_list()))

    def embed(self, texts: Sequence[str] | pl.Series) -> Tensor:
        """(texts, 384) in float16. The names of concepts are not embedded a second time."""
        return _embed_beside(self.base, pl.Series(texts, dtype=pl.String), embed_again)


class Index:
    """Keeps a view of a store up to date, building what is missing. Safe to share between threads and processes."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._view: View | None = None
        self._lock = threading.Lock()

    def current(self) -> View:
        """The store's facts as they are now."""
        with self._lock:
            revision = self.store.revision()
            if self._view is None or self._view.revision != revision:
                self._view = (self._view and self._follow(self._view, revision)) or self._open(revision)
            return self._view

    def search(self, text: str, limit: int = 10) -> list[tuple[Fact, float]]:
        """The facts that best match some words, with their scores."""
        hits = self.current().search(Query.of([text], [()])[0], limit=limit)
        return list(zip(hits.facts, hits.score.tolist(), strict=True))

    def _follow(self, view: View, revision: str) -> View | None:
        """The view with the edits since its base was built, unless they call for a rebuild."""
        if revision == view.base_revision:
            return View(revision, view.base, revision)
        changes = self.store.changes_since(view.base_revision)
        if changes is None or len(changes.added) + len(changes.removed) > MOST_EDITS:
            return None
        return _apply(view, changes)

    def _open(self, revision: str) -> View:
        folder = self.store.index_dir
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            stored = None
            for path in folder.glob(f"{FORMAT}-*"):
                built_at = path.name.removeprefix(f"{FORMAT}-")
                stored = View(built_at, Segment.open(path), built_at)
                if view := self._follow(stored, revision):
                    return view
            return self._rebuild(folder, stored.base if stored else None)

    def _rebuild(self, folder: Path, previous: Segment | None) -> View:
        snapshot = self.store.snapshot()
        note(f"Indexing {snapshot.facts.height:,} facts")
        segment = build_segment(snapshot.facts, snapshot.aliases, lambda names: _embed_beside(previous, names))
        partial, final = folder / "partial", folder / f"{FORMAT}-{snapshot.revision}"
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        segment.save(partial)
        partial.rename(final)
        for outdated in folder.glob("v*-*"):
            if outdated != final:
                shutil.rmtree(outdated.rename(partial), ignore_errors=True)
        return View(snapshot.revision, Segment.open(final), snapshot.revision)


def build_index(store: Store) -> None:
    """Bring a store's index up to date now, so that its first question does not wait."""
    Index(store).current()


def _apply(view: View, changes: Changes) -> View:
    base, added = view.base, None
    if changes.added:
        facts = pl.DataFrame([asdict(fact) | {"sources": list(fact.sources)} for fact in changes.added])
        added = build_segment(facts, _NO_ALIASES, view.embed, beside=base)
    removed = find(base.facts["id"], [*changes.removed, *(fact.id for fact in changes.added)])
    return View(changes.revision, base, view.base_revision, added, removed[removed >= 0])


def _embed_beside(known: Segment | None, texts: pl.Series, embed: Callable[[list[str]], Tensor] = embed) -> Tensor:
    if known is None:
        return embed(texts.to_list())
    rows = find(known.concepts["name"], texts)
    vectors = torch.empty(len(texts), CHANNELS, dtype=torch.float16)
    new = torch.from_numpy(rows < 0)
    vectors[~new] = known.embeddings(rows[rows >= 0])
    vectors[new] = embed(texts.filter(pl.Series(rows < 0)).to_list())
    return vectors
