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
from kb.retrieval.ranking import END_FEATURES, KNOWN, MATCHED, PHRASE, REGION, SHARE, SIMILARITY, WHOLE, WORDS, score
from kb.retrieval.segment import Segment, find, gather

VERSION = 2
"""Part of the key of cached results: raise it when a change here alters them."""

CONCEPTS_A_STEM = 1500
KEYWORD_CONCEPTS = 150
NEAR_VECTORS = 1500
NEAR_CONCEPTS = 60
FACTS_A_LINKED_CONCEPT = 40
NAMED_CONCEPTS, FACTS_A_NAMED_CONCEPT = 8, 100
SEEN_CONCEPTS, FACTS_A_SEEN_CONCEPT = 16, 100
FACTS_SKIMMED = 2500
"""Of a named or seen concept's facts, so many are skimmed for a visible other end or the relation that is asked for."""
BRIDGES, ASKED_FACTS = 150, 350
FRAME_WEIGHT = 0.3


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
        self.content = np.tanh(sum(importance[[stem not in FRAME_STEMS for stem in query.stems]]) / 8)
        self.aliases = self._aliases()

    def candidates(self) -> np.ndarray:
        """The facts worth scoring."""
        segment = self.segment

        def facts_of(concepts: np.ndarray, most: int) -> np.ndarray:
            return gather(segment.concept_facts, segment.concept_facts_ptr, concepts, most)

        keyword, near = self._keyword_concepts(), self._near_concepts()
        linked = np.concatenate([keyword, near])
        named = np.concatenate([keyword[:NAMED_CONCEPTS], np.array(list(self.aliases), keyword.dtype)])
        found = [facts_of(linked, FACTS_A_LINKED_CONCEPT), facts_of(named, FACTS_A_NAMED_CONCEPT)]
        if self.sight is not None:
            concept, place = segment.positions(self.sight.names)
            visible = np.append(self.sight.scores.sum(axis=1), 0)  # The last is for the place -1.
            seen = concept[_best(np.where(concept >= 0, visible[:-1], -np.inf), SEEN_CONCEPTS)]
            seen = seen[seen >= 0]
            found.append(facts_of(seen, FACTS_A_SEEN_CONCEPT))

            named = _distinct(np.concatenate([named, near[:NAMED_CONCEPTS]]))
            skimmed = facts_of(named, FACTS_SKIMMED)
            counts = (segment.concept_facts_ptr[named + 1] - segment.concept_facts_ptr[named]).clip(max=FACTS_SKIMMED)
            other_end = segment.ends[skimmed].sum(axis=1) - named.repeat(counts)
            found.append(skimmed[_best(visible[place[other_end]], BRIDGES)])

            skimmed = facts_of(seen, FACTS_SKIMMED)
            found.append(skimmed[self._relations(skimmed)[0] == 1][:ASKED_FACTS])
        return _distinct(np.concatenate(found))

    def hits(self, rows: np.ndarray, limit: int) -> Hits:
        """The best of the given facts."""
        concepts, position = np.unique(self.segment.ends[rows], return_inverse=True)
        features, matched = self._describe(concepts)
        asked, worded = self._relations(rows)
        ends = position.reshape(-1, 2)
        together = (matched[ends[:, 0]] | matched[ends[:, 1]] | worded) @ self.share
        fact_features = np.stack([asked, worded @ self.share, together, np.full_like(asked, self.content)], axis=1)
        scores = score(features, ends, fact_features, self.content, self.sight is not None)
        best = _best(scores, limit)
        return Hits(self._facts(rows[best]), scores[best], features[ends[best]], fact_features[best])

    def _relations(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How much each fact's relation is asked for, and (facts, question's stems): which stems its wording has."""
        relation, stems = self.segment.relation[rows], self.query.stems
        present = np.bincount(relation, minlength=1) > 0
        names = self.segment.relations["name"].gather(np.flatnonzero(present)).to_list()
        asked = np.array([asks_for(name, self.query.text, frozenset(stems)) for name in names], "f4")
        worded = np.array([[stem in relation_stems(name) for stem in stems] for name in names], bool)
        kind = (present.cumsum() - 1)[relation]
        return asked[kind], worded.reshape(len(names), len(stems))[kind]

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


def _best(score: np.ndarray, count: int) -> np.ndarray:
    """The positions of the highest scores, best first, with ties in order of position."""
    rows = np.arange(len(score))
    if len(score) > count:
        rows = np.flatnonzero(score >= np.partition(score, -count)[-count])
    return rows[np.argsort(-score[rows], kind="stable")[:count]]


def _distinct(rows: np.ndarray) -> np.ndarray:
    rows = np.sort(rows)
    return rows[np.diff(rows, prepend=-1) != 0]
