from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from reasoning.data import Question
from reasoning.inputs.vocabulary import Slots, Vocabulary
from reasoning.models.head import ABSENT, FIRST_ANSWER, UNKNOWN
from reasoning.training.wordings import usual_wordings

VOCABULARY = Vocabulary().extended(Counter(dog=3, cow=2, skis=1), 10, {"cattle": "cow"})


def test_forms_of_one_answer_share_its_slot():
    slots = Slots(VOCABULARY)
    assert slots.find("The Dogs.") == slots.offer("a dog") == FIRST_ANSWER
    assert (slots.find("zebra"), slots.find("")) == (UNKNOWN, ABSENT)
    assert slots.offer("zebras") == slots.find("Zebra") == len(VOCABULARY)
    assert slots[slots.offer("skiing", exactly=True)] == "skiing"


def test_a_concept_answers_in_peoples_words_unless_a_choice_has_its_name():
    for choices, said in ([(), "cow"], [("cow", "dog"), "cow"], [("cow", "Cattle"), "Cattle"]):
        slots = Slots(VOCABULARY, choices)
        assert slots[slots.offer_concept("cattle")] == said
    assert Slots(VOCABULARY, ["dog"]).offer_concept("cattle") == -1


@given(st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=5), st.text(min_size=1))
def test_nothing_but_a_choice_can_answer(choices, other):
    slots = Slots(VOCABULARY, choices)
    assert slots.offer(other) == -1 or slots[slots.offer(other)] in choices
    assert [slots[slot] for slot in range(len(VOCABULARY), len(slots))] == choices


def test_a_synonym_needs_two_facts_to_become_a_wording():
    said = [("cattle", "livestock", "cow"), ("cattle", "mammal", "cows"), ("cattle", "herbivore", "cow")]
    said += [("red", "colour", "white")] * 3 + [("dog", "pet", "Dogs")]
    questions = [Question("", "", None, "", (answer,), fact=(name, "IsA", kind)) for name, kind, answer in said]
    assert usual_wordings(questions) == {"cattle": "cow"}
