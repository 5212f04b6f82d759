"""Finding and scoring the facts of one segment.

A fact is a candidate when either end is linked to the question, by keyword, other name or embedding, or is seen in
the image. Every step looks at a bounded number of rows, so a search costs about the same on a graph of any size.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from kb.facts import Fact
from kb.retrieval.building import rarity_of
from kb.retrieval.keywords import FRAME_STEMS, asks_for, relation_stems
from kb.retrieval.query import Query, Sight
from kb.retrieval.segment import Segment, find, gather

VERSION = 1
"""Part of the key of cached results: raise it when a change here alters them."""

CONCEPTS_A_STEM = 1500
KEYWORD_CONCEPTS = 150
NEAR_VECTORS = 1500
NEAR_CONCEPTS = 60
FACTS_A_LINKED_CONCEPT = 40
NAMED_CONCEPTS, FACTS_A_NAMED_CONCEPT = 8, 200
SEEN_CONCEPTS, FACTS_A_SEEN_CONCEPT = 16, 200
FRAME_WEIGHT = 0.3

END_FEATURES = (
    "similarity",
    "phrase similarity",
    "share matched",
    "share of question",
    "words",
    "whole",
    "region",
    "known",
)
"""Of each end of a fact: its similarity to the question and to the closest phrase; the share of its keywords that the
question has, and of the question's that it has; its length; how visible it is, and whether that was scored directly."""
FACT_FEATURES = ("asked for", "relation matched", "share of question")
SIMILARITY, PHRASE, MATCHED, SHARE, WORDS, WHOLE, REGION, KNOWN = range(len(END_FEATURES))


@dataclass(frozen=True)
class Hits:
    """Retrieved facts, best first, with how each matches the question and the image."""

    facts: list[Fact]
    score: np.ndarray
    end_features: np.ndarray
    """(facts, 2, `END_FEATURES`), for the subject and the target."""
    fact_features: np.ndarray
    """(facts, `FACT_FEATURES`)."""

    def take(self, rows: list[int]) -> "Hits":
        return Hits(
            [self.facts[row] for row in rows], self.score[rows], self.end_features[rows], self.fact_features[rows]
        )

    @staticmethod
    def merge(parts: "list[Hits]", limit: int) -> "Hits":
        """The best of several results. Ties go by id, so that results repeat."""
        arrays = ((part.score, part.end_features, part.fact_features) for part in parts)
        hits = Hits([fact for part in parts for fact in part.facts], *map(np.concatenate, zip(*arrays, strict=True)))
        scores = hits.score.tolist()
        return hits.take(sorted(range(len(scores)), key=lambda row: (-scores[row], hits.facts[row].id))[:limit])


class Search:
    """One query against one segment. Word statistics come from `statistics`, the segment that holds most facts."""

    def __init__(self, segment: Segment, statistics: Segment, query: Query, sight: Sight | None) -> None:
        self.segment, self.query, self.sight = segment, query, sight
        self.stems = find(segment.stems["name"], query.stems)
        rows = self.stems if statistics is segment else find(statistics.stems["name"], query.stems)
        self.rarity = rarity_of(statistics, rows)
        importance = self.rarity * np.array([FRAME_WEIGHT if stem in FRAME_STEMS else 1 for stem in query.stems], "f4")
        self.share = importance / max(importance.sum(), 1e-6)
        self.aliases = self._aliases()

    def candidates(self) -> np.ndarray:
        """The facts worth scoring."""
        segment = self.segment

        def facts_of(concepts: np.ndarray, most: int) -> np.ndarray:
            return gather(segment.concept_facts, segment.concept_facts_ptr, concepts, most)

        keyword = self._keyword_concepts()
        linked = np.concatenate([keyword, self._near_concepts()])
        named = np.concatenate([keyword[:NAMED_CONCEPTS], np.array(list(self.aliases), keyword.dtype)])
        found = [facts_of(linked, FACTS_A_LINKED_CONCEPT), facts_of(named, FACTS_A_NAMED_CONCEPT)]
        if self.sight is not None:
            concept, _ = segment.positions(self.sight.names)
            seen = concept[_best(np.where(concept >= 0, self.sight.scores.sum(axis=1), -np.inf), SEEN_CONCEPTS)]
            found.append(facts_of(seen[seen >= 0], FACTS_A_SEEN_CONCEPT))
        return _distinct(np.concatenate(found))

    def hits(self, rows: np.ndarray, limit: int) -> Hits:
        """The best of the given facts."""
        segment = self.segment
        concepts, position = np.unique(segment.ends[rows], return_inverse=True)
        features, matched = self._describe(concepts)
        relations, kind = np.unique(segment.relation[rows], return_inverse=True)
        names = segment.relations["name"].gather(relations).to_list()
        asked = np.array([asks_for(name, self.query.text, frozenset(self.query.stems)) for name in names], "f4")
        worded = np.array([[stem in relation_stems(name) for stem in self.query.stems] for name in names], bool)
        worded = worded.reshape(len(names), len(self.stems))

        subject, target = position.reshape(-1, 2).T
        together = (matched[subject] | matched[target] | worded[kind]) @ self.share
        fact_features = np.stack([asked[kind], (worded @ self.share)[kind], together], axis=1)
        score = _score(features, subject, target, fact_features, self.sight is not None)
        best = _best(score, limit)
        end_features = np.stack([features[subject[best]], features[target[best]]], axis=1)
        return Hits(self._facts(rows[best]), score[best], end_features, fact_features[best])

    def _aliases(self) -> dict[int, np.ndarray]:
        """The concepts that the question calls by another name, each with the stems that the name accounts for."""
        table = self.segment.aliases
        if table.is_empty():
            return {}
        spans = self.query.spans()
        return {
            table["concept"][int(row)]: np.isin(self.query.stems, Query.stems_of(span))
            for span, row in zip(spans, find(table["name"], spans), strict=True)
            if row >= 0
        }

    def _matched(self, concepts: np.ndarray) -> np.ndarray:
        """(concepts, question's stems): which stems each concept has."""
        own = self.segment.concept_stems[concepts]
        matched = np.zeros((len(self.stems), len(concepts)), bool)
        for column in own.T:
            matched |= np.ascontiguousarray(column) == self.stems[:, None]
        return matched.T

    def _keyword_concepts(self) -> np.ndarray:
        segment = self.segment
        known = self.stems[self.stems >= 0]
        concepts = _distinct(gather(segment.stem_concepts, segment.stem_concepts_ptr, known, CONCEPTS_A_STEM))
        matched = self._matched(concepts)
        return concepts[
            _best((matched @ self.share) * (matched @ self.rarity) / segment.mass[concepts], KEYWORD_CONCEPTS)
        ]

    def _near_concepts(self) -> np.ndarray:
        segment = self.segment
        closeness = (torch.from_numpy(segment.centroids) @ self.query.vectors.T).numpy()
        # The whole question's clusters come first, but each phrase's closest one is always searched.
        clusters = np.array(list(dict.fromkeys([*closeness.argmax(axis=0), *_best(closeness[:, 0], 32)])))
        concepts = gather(segment.cluster_concepts, segment.cluster_concepts_ptr, clusters, NEAR_VECTORS // 4)
        concepts = concepts[:NEAR_VECTORS]
        similarity = self._products(concepts, self.query.vectors)
        return concepts[_best(similarity[:, 0] + 0.5 * similarity.max(axis=1), NEAR_CONCEPTS)]

    def _products(self, concepts: np.ndarray, vectors: Tensor) -> np.ndarray:
        chunks = np.array_split(concepts, len(concepts) // 512 + 1)  # Small enough to stay in the processor's cache.
        return torch.cat([self.segment.embeddings(chunk).float() @ vectors.T for chunk in chunks]).numpy()

    def _describe(self, concepts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The `END_FEATURES` of sorted concepts, and which of the question's stems each accounts for."""
        segment, sight, vectors = self.segment, self.sight, self.query.vectors
        products = self._products(concepts, vectors if sight is None else torch.cat([vectors, sight.direction[None]]))
        matched = self._matched(concepts)
        features = np.zeros((len(concepts), len(END_FEATURES)), np.float32)
        features[:, SIMILARITY] = products[:, 0]
        features[:, PHRASE] = products[:, min(1, len(vectors) - 1) : len(vectors)].max(axis=1)
        features[:, MATCHED] = (matched @ self.rarity) / segment.mass[concepts].clip(min=1e-6)
        for concept, stems in self.aliases.items():
            features[concepts == concept, MATCHED] = 1
            matched[concepts == concept] |= stems
        features[:, SHARE] = matched @ self.share
        features[:, WORDS] = np.log1p((segment.concept_stems[concepts] < segment.stems.height).sum(axis=1))
        if sight is not None:
            place = segment.positions(sight.names)[1][concepts]
            features[:, KNOWN] = place >= 0
            features[:, WHOLE : REGION + 1] = np.where(place[:, None] >= 0, sight.scores[place], products[:, -1:])
        return features, matched

    def _facts(self, rows: np.ndarray) -> list[Fact]:
        segment = self.segment
        names = segment.concepts["name"].gather(segment.ends[rows].ravel()).to_list()
        relations = segment.relations["name"].gather(segment.relation[rows]).to_list()
        ids, weights, sources = (column.gather(rows).to_list() for column in segment.facts)
        return list(map(Fact, ids, names[::2], relations, names[1::2], weights, map(tuple, sources)))


def _score(
    features: np.ndarray, subject: np.ndarray, target: np.ndarray, joint: np.ndarray, seeing: bool
) -> np.ndarray:
    """A fact scores well when the question describes one end and the image shows the other."""
    described = 2.5 * features[:, SIMILARITY] + 0.5 * features[:, MATCHED] * (features[:, SHARE] > 0.1)
    if seeing:
        visible = (features[:, WHOLE] + features[:, REGION]).clip(0, 8) / 2 * (0.3 + 0.2 * features[:, KNOWN])
        other = visible + 0.8 * features[:, PHRASE]
    else:
        other = 0.5 * described
    ends = np.maximum(described[subject] + other[target], described[target] + other[subject])
    return ends + 0.5 * joint[:, 0] + 1.5 * joint[:, 2]


def _best(score: np.ndarray, count: int) -> np.ndarray:
    """The positions of the highest scores, best first, with ties in order of position."""
    rows = np.arange(len(score))
    if len(score) > count:
        rows = np.flatnonzero(score >= np.partition(score, -count)[-count])
    return rows[np.argsort(-score[rows], kind="stable")[:count]]


def _distinct(rows: np.ndarray) -> np.ndarray:
    rows = np.sort(rows)
    return rows[np.diff(rows, prepend=-1) != 0]
