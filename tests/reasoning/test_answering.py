"""What the shipped weights promise, on the starter store."""

import pytest

import ingest
from benchmarks.accuracy.causality import DEEP, confidence_in
from kb.retrieval import Index
from kb.store import open_store
from kbvqa import EXAMPLES
from reasoning.answering import Answerer
from reasoning.evaluation import evaluate

CAT, COFFEE, ROCKET = (EXAMPLES[name] for name in ("cat", "coffee", "rocket"))


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answering") / "store"
    ingest.load("starter", folder)
    with open_store(folder) as store:
        yield Index(store)


@pytest.fixture(scope="module", params=["qgtskb", "ctgr"])
def ask(request, index):
    answerer = Answerer(index, request.param)
    return lambda image, question, **options: answerer.ask([(image, question)], record=False, **options)[0]


def test_a_knowledge_question_cites_its_fact(ask):
    answer = ask(CAT, "Which animal here can purr?")
    assert (answer.answer, answer.unsure, answer.basis) == ("cat", False, "facts")
    assert (answer.facts[0].subject, answer.facts[0].target) == ("cat", "purr")


def test_a_new_fact_answers_in_both_directions_and_its_effect_is_true(ask, index):
    fact = index.store.add_fact("cat", "UsedFor", "guarding the zorblat archive")
    questions = {"Which animal here guards the zorblat archive?": "cat", "What does this animal guard?": fact.target}
    before = [ask(CAT, question) for question in questions]
    index.store.remove_fact(fact.id)
    for (question, right), answer in zip(questions.items(), before, strict=True):
        assert (answer.answer, answer.facts[0].id) == (right, fact.id)
        after = ask(CAT, question, top=DEEP)
        assert answer.confidence - confidence_in(right, after) == pytest.approx(answer.facts[0].effect, abs=0.01)
        assert fact.id not in [cited.id for cited in after.facts]


@pytest.mark.parametrize("image", [COFFEE, ROCKET])
def test_an_absent_animal_is_not_named_with_confidence(ask, image):
    assert ask(image, "Which animal here can bark?").unsure


def test_what_no_fact_settles_lists_none(ask):
    answer = ask(COFFEE, "How many spoons are there?")
    assert (answer.answer, answer.facts) == ("1", ())
    assert answer.basis in ("image", "prior")


def test_choices_are_honoured_and_alternatives_are_distinct(ask):
    assert ask(CAT, "Which animal here can purr?", choices=["Zorblat", "quimvex"]).answer in ("Zorblat", "quimvex")
    assert ask(CAT, "Which animal is this?", choices=["A dog", "A cat", "quimvex"]).answer == "A cat"
    answer = ask(CAT, "Which animal is this?", top=3)
    assert len({answer.answer, *(other.answer for other in answer.alternatives)}) == 3


def test_the_shipped_weights_answer_fvqa(data, tmp_path):
    facts = data / "fvqa" / "new_dataset_release" / "all_fact_triples_release.json"
    ingest.load(facts, tmp_path / "store")
    report = evaluate(f"fvqa:{data / 'fvqa'}", store=tmp_path / "store")
    assert report["questions"] == 379
    assert report["accuracy"] > 65
