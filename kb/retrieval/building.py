"""Laying facts out as a segment."""

import math
from collections.abc import Callable

import numpy as np
import polars as pl
import torch
from torch import Tensor
from torch.nn.functional import normalize

from kb.pretrained import fast_dtype
from kb.retrieval.keywords import FUNCTION_WORDS, WORD, stems
from kb.retrieval.segment import Segment, find

MOST_STEMS = 6
UNSEEN_RARITY = 10.0

# Relations about words, or too vague to answer with, come last among the facts of a well-connected concept.
VAGUE = ["RelatedTo", "Synonym", "HasContext", "DerivedFrom", "FormOf", "EtymologicallyRelatedTo", "SimilarTo"]


def build_segment(
    facts: pl.DataFrame, aliases: pl.DataFrame, embed: Callable[[pl.Series], Tensor], beside: Segment | None = None
) -> Segment:
    """A segment of facts. One built `beside` another takes that one's word statistics, so that their scores compare."""
    facts = facts.sort("id")
    concepts = _distinct(pl.concat([facts["subject"], facts["target"]]))
    relations = _distinct(facts["relation"])
    ends = np.stack([_rows(concepts, facts[end]) for end in ("subject", "target")], axis=1)

    stem_names, concept, stem = _stem_pairs(concepts)
    rarity = _rarity(stem_names, stem, concepts.height, beside)
    mass = np.bincount(concept, rarity[stem], concepts.height).astype(np.float32)
    concept_stems = np.full((concepts.height, MOST_STEMS), stem_names.height, np.int32)
    concept_stems[concept, np.arange(len(concept)) - np.searchsorted(concept, concept)] = stem

    priority = (facts["relation"].is_in(VAGUE).cast(pl.Float32) * 1e3 - facts["weight"]).to_numpy()
    fact_rows = np.arange(facts.height, dtype=np.int32)
    vectors = embed(concepts["name"])
    centroids, cluster = _cluster(vectors)
    other_names = aliases.join(concepts.with_row_index("concept"), on="name").select(name="alias", concept="concept")
    return Segment(
        facts.select("id", "weight", "sources"),
        concepts,
        stem_names,
        relations,
        other_names.sort("name", "concept").unique("name", keep="first", maintain_order=True),
        ends,
        _rows(relations, facts["relation"]),
        vectors.numpy(),
        concept_stems,
        rarity,
        mass,
        *_group(concept, stem, stem_names.height, order=mass[concept]),
        *_group(fact_rows.repeat(2), ends.ravel(), concepts.height, order=priority.repeat(2)),
        centroids.numpy(),
        *_group(np.arange(concepts.height, dtype=np.int32), cluster, len(centroids), order=mass),
    )


def _distinct(names: pl.Series) -> pl.DataFrame:
    return names.cast(pl.String).unique().sort().rename("name").to_frame()


def _rows(table: pl.DataFrame, names: pl.Series) -> np.ndarray:
    joined = names.cast(pl.String).to_frame("name").join(table.with_row_index(), on="name", maintain_order="left")
    return joined["index"].to_numpy().astype(np.int32)


def _group(values: np.ndarray, row: np.ndarray, rows: int, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return values[np.lexsort((order, row))], np.concatenate([[0], np.bincount(row, minlength=rows).cumsum()])


def _stem_pairs(concepts: pl.DataFrame) -> tuple[pl.DataFrame, np.ndarray, np.ndarray]:
    """The distinct stems, and the (concept, stem) pairs in the order of concepts."""
    words = concepts.with_row_index("concept").select("concept", word=pl.col("name").str.extract_all(WORD))
    words = words.explode("word").filter(~pl.col("word").is_in(list(FUNCTION_WORDS)))
    distinct = words["word"].unique()
    stem_of = pl.DataFrame({"word": distinct, "stem": pl.Series(stems(distinct.to_list()), dtype=pl.String)})
    pairs = words.join(stem_of, on="word", maintain_order="left").unique(["concept", "stem"], maintain_order=True)
    pairs = pairs.filter(pl.int_range(pl.len()).over("concept") < MOST_STEMS)
    names = _distinct(pairs["stem"])
    return names, pairs["concept"].to_numpy().astype(np.int32), _rows(names, pairs["stem"])


def _rarity(names: pl.DataFrame, stem: np.ndarray, concepts: int, beside: Segment | None) -> np.ndarray:
    if beside is None:
        rarity = np.log1p(concepts / np.bincount(stem, minlength=names.height)).clip(max=UNSEEN_RARITY)
    else:
        rarity = rarity_of(beside, find(beside.stems["name"], names["name"]))
    return np.append(rarity, 0).astype(np.float32)


def rarity_of(segment: Segment, stem_rows: np.ndarray) -> np.ndarray:
    """The rarity of each stem, where -1 is a stem that the segment lacks."""
    return np.where(stem_rows >= 0, segment.rarity[stem_rows], UNSEEN_RARITY).astype(np.float32)


def _cluster(vectors: Tensor) -> tuple[Tensor, np.ndarray]:
    """Spherical k-means, fitted on a sample: the centroids and each vector's cluster."""
    count = min(len(vectors), math.ceil(3 * len(vectors) ** 0.5))
    if count == 0:
        return vectors.float(), np.zeros(0, np.int64)

    def nearest(points: Tensor, centroids: Tensor) -> Tensor:
        columns = centroids.T.to(fast_dtype())
        return torch.cat([(chunk.to(columns) @ columns).max(dim=1).indices for chunk in points.split(2048)])

    sample = vectors[torch.randperm(len(vectors), generator=torch.Generator().manual_seed(0))[: 24 * count]].float()
    centroids = sample[:count]
    for _ in range(4):
        centroids = normalize((1e-3 * centroids).index_add(0, nearest(sample, centroids), sample), dim=1)
    return centroids, nearest(vectors, centroids).numpy()
