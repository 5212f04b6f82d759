"""Retrieval beside scoring every fact and beside itself on a larger graph, and the embedding of concepts."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import polars as pl
import torch
from torch import Tensor
from torch.nn.functional import normalize

from benchmarks.result import Result
from kb.retrieval import Index, Query, Sight
from kb.retrieval.building import build_segment
from kb.retrieval.encoder import MODEL, embed
from kb.retrieval.index import View
from kb.store import Snapshot, open_store
from reasoning.data import open_dataset
from reasoning.data.questions import Triple
from reasoning.inputs.cases import FACTS, CaseMaker
from reasoning.settings import Settings

GROWTH = 10
NAMES = 5000


class Probe(NamedTuple):
    query: Query
    sight: Sight | None
    fact: Triple | None


def fvqa_probes(data: Path) -> list[Probe]:
    maker = CaseMaker(Settings())
    pairs = list(maker.pictures(open_dataset(f"fvqa:{data / 'fvqa'}").questions("test")))
    texts = [question.text for question, _ in pairs]
    queries = Query.of(texts, [tree.phrases for tree in maker.parser.parse(texts)])
    return [
        Probe(query, picture.sight if picture else None, question.fact)
        for (question, picture), query in zip(pairs, queries, strict=True)
    ]


def search_all(view: View, probes: list[Probe], exhaustive: bool = False) -> tuple[float, float]:
    """Milliseconds a search, and the percentage of questions whose own fact is found."""
    view.search(*probes[0][:2])
    start = time.perf_counter()
    found = [view.search(probe.query, probe.sight, FACTS, exhaustive).facts for probe in probes]
    each = 1000 * (time.perf_counter() - start) / len(probes)
    triples = ([(fact.subject, fact.relation, fact.target) for fact in facts] for facts in found)
    return each, 100 * fmean(probe.fact in own for probe, own in zip(probes, triples, strict=True))


def grown(view: View, snapshot: Snapshot) -> View:
    """A graph with `GROWTH` variants of each concept, which share its words and lie near its embedding."""
    random, facts = np.random.default_rng(0), snapshot.facts
    suffixes = pl.Series(["", *(f" variant{number}" for number in range(1, GROWTH))])
    copies = [
        facts.with_columns(
            id=pl.col("id") + suffix,
            subject=pl.col("subject") + suffix,
            target=pl.col("target") + suffixes.gather(random.integers(GROWTH, size=facts.height)),
        )
        for suffix in suffixes[1:]
    ]

    def near(names: pl.Series) -> Tensor:
        vectors = view.embed(names.str.replace(r" variant\d$", ""))
        noise = 0.02 * torch.randn(1024, vectors.size(1))
        for chunk in vectors.split(len(noise)):
            chunk.copy_(normalize(chunk + noise[: len(chunk)]))
        return vectors

    return View("", build_segment(pl.concat([facts, *copies]), snapshot.aliases, near), "")


def embedding(view: View) -> Result:
    from sentence_transformers import SentenceTransformer

    concepts = view.base.concepts["name"]
    names, rates = concepts.sample(min(NAMES, len(concepts)), seed=0).to_list(), []
    for encode in (embed, SentenceTransformer(MODEL).encode):
        encode(names[:500])
        start = time.perf_counter()
        encode(names)
        rates.append(len(names) / (time.perf_counter() - start))
    detail = f"{rates[0]:,.0f} against {rates[1]:,.0f} names/s"
    return Result("embedding concepts", "`SentenceTransformer.encode`", rates[0] / rates[1], 3, detail=detail)


def run(store: Path, data: Path) -> Iterator[Result]:
    """FVQA's test questions on `store`."""
    with open_store(store) as opened:
        view, snapshot = Index(opened).current(), opened.snapshot()
    probes, count = fvqa_probes(data), snapshot.facts.height
    (ours, recall), (theirs, full_recall) = search_all(view, probes), search_all(view, probes, exhaustive=True)
    peer = "scoring every fact"
    yield Result(f"retrieval, {count:,} facts", peer, theirs / ours, 5, detail=f"{ours:.1f} against {theirs:.0f} ms")
    detail = f"{recall:.1f} against {full_recall:.1f}"
    yield Result(f"points of recall at {FACTS} lost", peer, full_recall - recall, 1, at_most=True, detail=detail)

    start = time.perf_counter()
    large = grown(view, snapshot)
    built, (slower, _), (ours, _) = time.perf_counter() - start, search_all(large, probes), search_all(view, probes)
    detail = f"{slower:.1f} against {ours:.1f} ms; the larger index is built in {built:.0f} s, embedding apart"
    work = f"retrieval, {GROWTH} times the facts and concepts"
    yield Result(work, f"itself at {count:,}", slower / ours, 2, at_most=True, detail=detail)
    yield embedding(view)
