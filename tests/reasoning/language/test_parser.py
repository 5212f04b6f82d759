import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st

from kb.errors import KbvqaError
from reasoning.language import parser as module
from reasoning.language.parser import Parser
from reasoning.language.words import is_word, tokenize

ODD = [
    "cat",
    "what is the cat used for",
    "There is a dog. What does it eat?",
    'What does the sign "STOP" mean? 😀',
    "black/white?",
    "Is the t-shirt about C++ AND Java?",
    "AND",
    "これは何ですか",
    "a " * 128,
]


@pytest.fixture(scope="module")
def parser():
    return Parser()


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which animal in this image can climb trees?", "climb(animal(image) trees)"),
        ("What is the man on the bench holding?", "holding(man(bench))"),
        (
            "What size is the cylinder that is left of the brown metal thing behind the big sphere?",
            "size(cylinder(left(thing(behind(sphere)))))",
        ),
        ("How many objects are either small cylinders or red things?", "or(objects cylinders things)"),
    ],
)
def test_real_questions(parser, outline, question, expected):
    assert outline(parser.parse([question])[0]) == expected


def test_odd_questions_give_one_tree_whatever_their_batch_mates(parser, check_tree):
    questions = [*ODD, "dog", "what is the cup made of", "cat"]
    together = parser.parse(questions)
    for tree in together:
        check_tree(tree)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda question: parser.parse([question])[0], questions)) == together
    assert parser.parse([]) == []


@given(st.text(max_size=40))
def test_any_text_with_a_word_gives_one_tree(parser, check_tree, text):
    assume(any(map(is_word, tokenize(text))))
    check_tree(parser.parse([text])[0])


def test_case_and_the_question_mark_make_no_difference(parser):
    assert len(set(parser.parse(["What can a Cat do?", "what can a cat do", "WHAT CAN A CAT DO?!"]))) == 1


def test_loading_is_silent_and_leaves_random_numbers_alone(capfd):
    state = torch.get_rng_state()
    Parser().parse(["What is this?"])
    assert torch.equal(torch.get_rng_state(), state)
    assert capfd.readouterr() == ("", "")


def test_the_fingerprint_follows_the_weights_and_the_rules(monkeypatch, tmp_path):
    seen = [Parser().fingerprint, Parser("stanford").fingerprint]
    monkeypatch.setattr(module, "COMPACT_FOLDER", shutil.copytree(module.COMPACT_FOLDER, tmp_path / "copy"))
    assert Parser().fingerprint == seen[0]
    (module.COMPACT_FOLDER / "model.safetensors").write_bytes(b"other weights")
    seen.append(Parser().fingerprint)
    monkeypatch.setattr(module, "RULES_VERSION", -1)
    assert len({*seen, Parser().fingerprint}) == 4


def test_the_fingerprint_needs_no_heavy_import():
    code = (
        "import sys; from reasoning.language.parser import Parser; Parser().fingerprint; print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_mistakes(parser):
    with pytest.raises(KbvqaError, match="compact or stanford"):
        Parser("spacy")
    with pytest.raises(KbvqaError, match="empty"):
        parser.parse(["What is this?", ""])
