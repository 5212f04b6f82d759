import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.errors import KbvqaError
from reasoning.language.words import MAX_TOKENS, STOP_WORDS, check_question, spell_out, tokenize, with_question_mark


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("What's the man\u2019s T-shirt?!", "what 's the man 's t-shirt ?!"),
        ("whats that, why dont they", "what s that , why do nt they"),
        ("black/white?", "black / white ?"),
        ("C++ AND C#", "c++ and c#"),
        ('Is "1,000.5" at 10:30 o\'clock?', 'is " 1,000.5 " at 10:30 o\'clock ?'),
        ("the U.S. cafe\u0301😀", "the u.s. café 😀"),
        ("a cantaloupe or a dent", "a cantaloupe or a dent"),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens.split()


@given(st.text(st.characters(codec="ascii", exclude_categories=["Cc"])))
def test_tokens_lose_only_white_space(text):
    assert "".join(tokenize(text)) == "".join(text.lower().split())


def test_negations_are_spelt_out():
    assert spell_out(tokenize("Can't or won't the CA bus go")) == [
        "can",
        "not",
        "or",
        "will",
        "not",
        "the",
        "ca",
        "bus",
        "go",
    ]


@pytest.mark.parametrize("ending", ["", "?", ".", "?!?"])
def test_every_ending_becomes_one_question_mark(ending):
    assert with_question_mark(tokenize(f"who{ending}")) == ["who", "?"]


def test_stop_words_spare_negations_and_places():
    assert STOP_WORDS.isdisjoint({"not", "no", "above", "under", "same", "on", "in", "left"})


def test_a_question_is_tidied():
    assert check_question("  What is\n this? ") == "What is this?"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "empty"),
        ("?! 😀", "no words"),
        ("a" * 1001, "limit is 1,000"),
        ("a " * (MAX_TOKENS + 1), "limit is 128"),
    ],
)
def test_a_bad_question_is_refused(text, message):
    with pytest.raises(KbvqaError, match=message):
        check_question(text)
