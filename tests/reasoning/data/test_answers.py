import pytest
from hypothesis import given
from hypothesis import strategies as st

from reasoning.data import answer_key, normalise_answer


@pytest.mark.parametrize(
    ("answer", "normal"),
    [
        ("Black.", "black"),
        (" The  Two\tdogs ", "2 dogs"),
        ("none", "0"),
        ("1,000", "1000"),
        ("3.5", "3.5"),
        ("10:30", "10:30"),
        ("black/white", "black white"),
        ("dont know", "don't know"),
        ("A", "a"),
        ("?", "?"),
    ],
)
def test_vqa_form(answer, normal):
    assert normalise_answer(answer) == normal


def test_fvqa_form():
    assert answer_key("a dog") == answer_key("Dogs.") != answer_key("hot dog")
    assert answer_key("Coloring the lips") == answer_key("color lip")


@given(st.lists(st.sampled_from(["the", "two", "dogs", "dont", "t-shirt", "3.5"]), min_size=1).map(" ".join))
def test_case_spacing_and_a_full_stop_never_matter(answer):
    for form in (normalise_answer, answer_key):
        assert form(f" {answer.upper().replace(' ', '  ')}.") == form(answer)
    assert normalise_answer(normalise_answer(answer)) == normalise_answer(answer)
