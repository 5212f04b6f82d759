import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kb.errors import KbvqaError
from reasoning.data import Prediction, Question, open_dataset


@pytest.mark.parametrize(
    ("spec", "message"), [("fvqa", "KIND:DIR"), ("nlvr:.", "one of fvqa, vqa"), ("gqa:no/such", "not a folder")]
)
def test_a_bad_name_is_explained(spec, message):
    with pytest.raises(KbvqaError, match=message):
        open_dataset(spec)


def test_shared_metrics(tmp_path):
    dataset = open_dataset(f"table:{tmp_path}")
    questions = [Question(str(n), "What?", None, "x", answers) for n, answers in enumerate([("cat",)] * 4 + [()])]
    predictions = [
        Prediction(("A cat",), 1.0),
        Prediction(("dog", "cow", "cat"), 0.9),
        Prediction(("dog", "cow", "hen", "cat"), 0.2),
        Prediction(("cat",), 0.6),
        Prediction(("cat",), 0.5),
    ]
    assert dataset.metrics(questions, predictions) == pytest.approx(
        {"accuracy": 50, "top3": 75, "calibration_error": 100 * (0.9 + 0.2 + 0.4) / 4}
    )
    assert dataset.metrics(questions[4:], predictions[4:]) == {}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"questions": [', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ({"questions": [{"question": "What?"}]}, "'image_filename' is missing"),
        ({"questions": []}, "no questions"),
    ],
    ids=["cut short", "too deep", "a key missing", "empty"],
)
def test_a_damaged_file_is_named(write, content, message):
    with pytest.raises(KbvqaError, match=message):
        list(open_dataset(f"clevr:{write({'CLEVR_val_questions.json': content})}").questions("val"))


def test_a_missing_split_shows_what_is_there(write):
    with pytest.raises(KbvqaError, match=r"no CLEVR_val_questions.json. It holds CLEVR_train_questions.json"):
        list(open_dataset(f"clevr:{write({'CLEVR_train_questions.json': {}})}").questions("val"))


KEYS = st.sampled_from(["questions", "question", "images", "image_id", "imageId", "image_filename", "answer", "fact"])
DOCUMENTS = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("kind", "file"),
    [
        ("fvqa", "all_qs_dict_release.json"),
        ("vqa", "v2_OpenEnded_mscoco_test2015_questions.json"),
        ("aokvqa", "aokvqa_v1p0_test.json"),
        ("gqa", "test_balanced_questions.json"),
        ("clevr", "CLEVR_test_questions.json"),
        ("visual7w", "dataset_v7w_telling.json"),
    ],
)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(document=DOCUMENTS)
def test_any_json_gives_questions_or_a_message(write, kind, file, document):
    folder = write({file: json.dumps(document), "test_list_0.txt": "a.jpg"})
    try:
        questions = list(open_dataset(f"{kind}:{folder}").questions("test"))
    except KbvqaError as error:
        assert str(folder) in str(error)
    else:
        assert all(isinstance(question.text, str) for question in questions)


@pytest.mark.parametrize(
    ("kind", "folder", "count"),
    [
        ("fvqa", "fvqa", 379),
        ("vqa", "vqa-v2", 859),
        ("table", "vqa-single", 3877),
        ("okvqa", "okvqa", 493),
        ("aokvqa", "aokvqa", 280),
        ("gqa", "gqa", 2385),
        ("visual7w", "visual7w", 767),
        ("clevr", "clevr", 1000),
    ],
)
def test_real_data(data, kind, folder, count):
    dataset = open_dataset(f"{kind}:{data / folder}", annotated=kind == "clevr")
    questions = list(dataset.questions(dataset.default_split))
    assert len({question.id for question in questions}) == count
    assert all(question.scene or question.image.is_file() for question in questions)
    commonest = [Prediction((max(question.answers, key=question.answers.count),), 1.0) for question in questions]
    assert dataset.metrics(questions, commonest)["accuracy"] > 95
