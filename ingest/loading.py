"""A load: read every file first, then change the store once, so that any failure leaves it as it was.

The readers and polars are imported late, which keeps `--help` quick.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ingest.summary import LoadSummary
from kb.errors import KbvqaError
from kb.store import Store, open_store, store_exists
from kb.store.graph import require_language

if TYPE_CHECKING:
    from rdflib import Graph

    Source = str | Path | Graph


def load(
    sources: Source | Iterable[Source] = "starter",
    store: Store | str | Path | None = None,
    format: str | None = None,
    language: str | None = None,
    index: bool = True,
    name: str | None = None,
) -> LoadSummary:
    """Load files, folders, `rdflib` graphs or known sources into a store, which is made if it does not exist.

    Args:
        format: One of `ingest.formats.FORMATS`, when a file's content and name do not show it.
        language: By default the store's own. An empty store takes that of the files, or English.
        index: Whether to build the retrieval index now, not at first use.
        name: The source to file the facts under, in place of the dump's or the file's name.
    """
    from ingest.sources import find_dumps
    from ingest.staging import commit, scratch_folder, stage

    if language is not None and not re.fullmatch(r"[a-z]{2,3}(-[a-z]+)*", language):
        raise KbvqaError(f"{language!r} is not a language code such as en or de.")
    single = isinstance(sources, str | os.PathLike) or hasattr(sources, "triples")

    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        if not isinstance(store, Store) and store_exists(store):
            store = stack.enter_context(open_store(store))
        earlier = store.loads() if isinstance(store, Store) else []
        if isinstance(store, Store) and earlier:
            require_language(store.language(), language)
            language = store.language()

        dumps = [
            replace(dump, source=name or dump.source)
            for source in ([sources] if single else sources)  # type: ignore[union-attr]
            for dump in find_dumps(source, format, language or "en", scratch)
        ]
        spoken = {dump.language or "en" for dump in dumps}
        language = language or (spoken.pop() if len(spoken) == 1 else "en")
        staged = stage(dumps, language, earlier, scratch)

        if not isinstance(store, Store):
            store = stack.enter_context(open_store(store, create=True))
        summary = commit(staged, store, language)
        if index:
            from kb.retrieval import build_index

            build_index(store)
        return summary
