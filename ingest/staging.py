"""Reading dumps into canonical facts on disk, and committing those to a store."""

import hashlib
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout

from ingest.batch import ALIASES, TRIPLES, canonical_aliases, canonical_facts
from ingest.formats import Dump
from ingest.summary import LoadSummary, Rejection
from kb import catalogue
from kb.console import note
from kb.errors import KbvqaError
from kb.files import printable
from kb.paths import cache_dir
from kb.store import Load, Store

REJECTIONS_SHOWN = 20


@dataclass
class Staged:
    """One file, read. If the store had it already, only its counts are here."""

    load: Load
    is_new: bool
    facts: list[pl.LazyFrame] = field(default_factory=list)
    aliases: list[pl.LazyFrame] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    seconds: float = 0.0


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder for one load. Those that killed loads left behind, which no process has locked, are deleted first."""
    parent = cache_dir() / "staging"
    parent.mkdir(parents=True, exist_ok=True)
    with FileLock(parent / "lock"):
        for other in parent.glob("load-*"):
            with suppress(Timeout, FileNotFoundError), FileLock(other / "lock", timeout=0):
                shutil.rmtree(other, ignore_errors=True)
        folder = Path(tempfile.mkdtemp(prefix="load-", dir=parent))
        held = FileLock(folder / "lock").acquire()
    with held:
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def stage(dumps: Sequence[Dump], language: str, earlier: Sequence[Load], scratch: Path) -> list[Staged]:
    catalogue.check()
    known = {load.id: load for load in earlier}
    staged = []
    for dump in dumps:
        source = printable(dump.source)
        id = hashlib.sha256(f"{source}\t{dump.sha256}".encode()).hexdigest()[:12]
        if id in known:
            staged.append(Staged(known[id], is_new=False))
        else:
            staged.append(_read(dump, Load(id, source, printable(dump.file), dump.sha256), language, scratch))
            known[id] = staged[-1].load
    return staged


def commit(staged: Sequence[Staged], store: Store, language: str) -> LoadSummary:
    started = time.monotonic()
    no_facts, no_aliases = canonical_facts(TRIPLES.to_frame()), ALIASES.to_frame()
    facts = [_tagged(no_facts, "").lazy(), *(part for file in staged for part in file.facts)]
    aliases = [_tagged(no_aliases, "").lazy(), *(part for file in staged for part in file.aliases)]
    loads = [file.load for file in staged if file.is_new]
    added = store.add_loads(loads, pl.concat(facts), pl.concat(aliases), language)
    committing = time.monotonic() - started

    summary = LoadSummary(sources=sorted({file.load.source for file in staged}))
    rows = max(1, sum(file.load.read for file in staged))
    for file in staged:
        load, loaded = file.load, added.pop(file.load.id, 0)
        counts = {"read": load.read, "loaded": loaded, "filtered": load.filtered, "rejected": load.rejected}
        counts["duplicate"] = load.read - loaded - load.filtered - load.rejected
        for name, count in counts.items():
            setattr(summary, name, getattr(summary, name) + count)
        summary.rejections += file.rejections
        seconds = file.seconds + committing * load.read / rows
        catalogue.record_load(store.location, load.source, load.file, load.sha256, counts, seconds)
    return summary


def _read(dump: Dump, load: Load, language: str, scratch: Path) -> Staged:
    started = time.monotonic()
    staged = Staged(load, is_new=True)
    read = kept = rejected = 0
    if dump.language not in (None, language):
        note(f"{dump.file} is in the language {dump.language!r} and the store in {language!r}: it gives no facts.")
    for number, batch in enumerate(dump.read(language)):
        read += batch.read
        rejected += len(batch.rejected)
        shown = sorted(batch.rejected)[: REJECTIONS_SHOWN - len(staged.rejections)]
        staged.rejections += [Rejection(load.file, line, fault) for line, fault in shown]
        for kind, rows, canonical, parts in (
            ("facts", batch.triples, canonical_facts, staged.facts),
            ("aliases", batch.aliases, canonical_aliases, staged.aliases),
        ):
            if len(rows) and dump.language in (None, language):
                rows = _tagged(canonical(rows), load.id)
                kept += len(rows)
                path = scratch / f"{load.id}-{number}.{kind}"
                rows.write_ipc(path, compression="lz4")
                parts.append(pl.scan_ipc(path, glob=False))
    if rejected and rejected == read:
        first = staged.rejections[0]
        raise KbvqaError(f"No row of {dump.file} can be read. Line {first.line}: {first.fault}.")
    staged.load = replace(load, read=read, filtered=read - kept - rejected, rejected=rejected)
    staged.seconds = time.monotonic() - started
    return staged


def _tagged(rows: pl.DataFrame, load_id: str) -> pl.DataFrame:
    return rows.with_columns(load=pl.lit(load_id))
