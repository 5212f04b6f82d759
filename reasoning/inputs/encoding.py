"""One case as arrays of numbers."""

import functools
from collections import Counter
from dataclasses import dataclass

import numpy as np

from kb.facts import Fact, is_comparative, relation_words
from kb.retrieval import Query
from kb.retrieval.encoder import embed
from kb.retrieval.ranking import END_FEATURES, FACT_FEATURES, REGION, WHOLE
from reasoning.data.scenes import SceneGraph
from reasoning.inputs.cases import FACTS, Case
from reasoning.inputs.strings import StringTable
from reasoning.inputs.vocabulary import Slots, Vocabulary, spellings
from reasoning.language.trees import LABEL_IDS, Tree
from reasoning.settings import Settings
from reasoning.vision.lexicon import shipped_lexicon

REASONER_FACTS = 8
"""How many of the best facts the reasoner reads. The answer head reads them all."""
MOST_ATTRIBUTES = 4
MOST_ANSWERS = 10

Arrays = dict[str, np.ndarray]


@dataclass
class Item:
    """The fields of an `Example`, a `Pool` and `Targets` for one question, except those that come from pixels."""

    graph: Arrays
    pool: Arrays
    targets: Arrays


@functools.cache
def relation_seen_as(relation: str) -> str:
    """The words by which a model knows a relation.

    In FVQA's store nearly every category and comparative answers some question. A model that could tell them from
    other facts would learn that, so they pass for their commoner kin. Their own words still match the question's.
    """
    return relation_words("IsA" if relation == "InCategory" else "RelatedTo" if is_comparative(relation) else relation)


@functools.lru_cache(maxsize=200_000)
def _stems(text: str) -> frozenset[str]:
    return frozenset(Query.stems_of(text))


def linked_word(tree: Tree, fact: Fact) -> int | None:
    """The last word of the question that is a keyword of one of the fact's ends."""
    ends = _stems(fact.subject) | _stems(fact.target)
    return next((at for at in reversed(range(len(tree.words))) if _stems(tree.words[at]) & ends), None)


def answering_end(fact: tuple[str, str, str], answer: str) -> int:
    """0 if a supporting fact answers with its subject, 1 if with its target."""
    stems = [spellings(end)[1] for end in fact[::2]]
    if spellings(answer)[1] in stems:
        return stems.index(spellings(answer)[1])
    vectors = embed([answer, *fact[::2]]).float()
    return int((vectors[1:] @ vectors[0]).argmax())


class Encoder:
    """Turns cases into items whose strings are rows of one table."""

    def __init__(self, settings: Settings, vocabulary: Vocabulary, table: StringTable) -> None:
        self.settings, self.vocabulary, self.table = settings, vocabulary, table
        self._last_scene: tuple[SceneGraph, Arrays] | None = None

    def __call__(self, case: Case, teach: bool = False) -> tuple[Item, Slots]:
        """The item, with the right answers only if it is to `teach`, and what each of its slots stands for."""
        facts = case.hits.facts[:FACTS] if case.hits else []
        triples = (part for fact in facts for part in (fact.subject, relation_seen_as(fact.relation), fact.target))
        fact_id = self.table.ids(triples).reshape(-1, 3)
        root_word = case.tree.node_word[case.tree.parents.index(-1)]
        words = [linked_word(case.tree, fact) for fact in facts[:REASONER_FACTS]]
        graph = self._tree(case.tree) | (self._scene(case.scene) if case.scene else {})
        graph["fact_text_id"] = fact_id[:REASONER_FACTS]
        graph["fact_word"] = np.array([root_word if word is None else word for word in words], np.int64)

        slots = Slots(self.vocabulary, case.question.choices)
        pool = self._choices(case)
        if case.sentence is not None and self.settings.open_pool and not self.settings.annotated:
            pool["sentence"] = case.sentence
        if not self.settings.open_pool:
            facts = []
        if case.hits and facts:
            ends = case.hits.end_features[:FACTS].copy()
            ends[..., [WHOLE, REGION]] /= 3  # to about the range of the other features
            pool |= {
                "fact_id": fact_id,
                "end_features": ends,
                "fact_features": case.hits.fact_features[:FACTS],
                "end_slot": np.array([list(map(slots.offer_concept, (fact.subject, fact.target))) for fact in facts]),
            }
        return Item(graph, pool, _targets(case, facts, slots) if teach else {}), slots

    def _tree(self, tree: Tree) -> Arrays:
        edges = [(child, parent) for child, parent in enumerate(tree.parents) if parent >= 0]
        return {
            "word_id": self.table.ids(tree.words),
            "core": np.array(tree.core),
            "word_node": np.array(tree.word_node),
            "node_word": np.array(tree.node_word),
            "label": np.array([LABEL_IDS[label] for label in tree.labels]),
            "height": np.array(tree.heights),
            "edge_index": np.array(edges, np.int64).reshape(-1, 2).T,
        }

    def _scene(self, scene: SceneGraph) -> Arrays:
        # The questions about one image come together, and share its scene.
        if self._last_scene is None or self._last_scene[0] is not scene:
            padded = (
                name for names in scene.attributes for name in (*names, *[""] * MOST_ATTRIBUTES)[:MOST_ATTRIBUTES]
            )
            arrays = {
                "box": np.array(scene.boxes, np.float32),
                "name_id": self.table.ids(scene.names),
                "attribute_id": self.table.ids(padded).reshape(-1, MOST_ATTRIBUTES),
                "relation_index": np.array([relation[::2] for relation in scene.relations], np.int64).reshape(-1, 2).T,
                "predicate_id": self.table.ids(predicate for _, predicate, _ in scene.relations),
            }
            self._last_scene = scene, arrays
        return self._last_scene[1]

    def _choices(self, case: Case) -> Arrays:
        if not (choices := [spellings(choice)[0] for choice in case.question.choices]):
            return {}
        features, embeddings = np.zeros((len(choices), 2), np.float32), embed(choices).float()
        if case.picture and self.settings.open_pool:
            lexicon = shipped_lexicon()
            features[:, 0] = (
                lexicon.visual(choices, embeddings) @ (case.picture.look[0] - lexicon.usual_whole)
            ).numpy()
        if case.sentence is not None:
            features[:, 1] = 5 * embeddings.numpy() @ case.sentence
        return {
            "choice_id": self.table.ids(choices),
            "choice_word": np.array([self.vocabulary.slot(choice) for choice in choices]),
            "choice_features": features,
        }


def _targets(case: Case, facts: list[Fact], slots: Slots) -> Arrays:
    question, answers, end = case.question, list(map(slots.find, case.question.answers)), -1
    triples = [(fact.subject, fact.relation, fact.target) for fact in facts]
    if question.fact:
        side = answering_end(question.fact, question.answers[0])
        name = question.fact[2 * side]
        if question.fact in triples and slots.offer_concept(name) > 0:
            end = 2 * triples.index(question.fact) + side
        if question.tags.get("drill") or spellings(name)[1] == spellings(question.answers[0])[1]:
            # "Drums" is the fact's "drum". Taught as another answer, it would compete with the fact.
            answers = [slots.offer_concept(name)] if end >= 0 else [slots.find(name)]
    counts = Counter(answers).most_common(MOST_ANSWERS)
    return {
        "slot": np.array([slot for slot, _ in counts]),
        "share": np.array([count / len(answers) for _, count in counts], np.float32),
        "end": np.array(end),
    }


PADDING: Arrays = {
    "fact_id": np.zeros((0, 3), np.int64),
    "end_features": np.zeros((0, 2, len(END_FEATURES)), np.float32),
    "fact_features": np.zeros((0, len(FACT_FEATURES)), np.float32),
    "end_slot": np.zeros((0, 2), np.int64),
    "choice_id": np.zeros(0, np.int64),
    "choice_word": np.zeros(0, np.int64),
    "choice_features": np.zeros((0, 2), np.float32),
    "slot": np.zeros(0, np.int64),
    "share": np.zeros(0, np.float32),
}
"""The empty value of each field that has a different length in each item."""
