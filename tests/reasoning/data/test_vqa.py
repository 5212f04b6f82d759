import pytest

from reasoning.data import Prediction, Question, open_dataset

ASKED = {"question_id": 7, "image_id": 42, "question": "What is it?"}


@pytest.mark.parametrize(
    ("kind", "answers", "answer", "credit"),
    [
        ("vqa", ["black"] * 10, "Black.", 1),
        ("vqa", ["yes"] * 8 + ["no"] * 2, "yes", 1),
        ("vqa", ["yes"] * 8 + ["no"] * 2, "no", 0.6),
        ("vqa", ["0"] + ["1"] * 9, "none", 0.3),
        ("vqa", ["surfing"] * 10, "surf", 0),
        ("okvqa", ["surfing"] * 10, "surf", 1),
        ("aokvqa", ["yes"] * 8 + ["no"] * 2, "no", 2 / 3),
    ],
)
def test_credit(tmp_path, kind, answers, answer, credit):
    question = Question("1", "What?", None, "x", tuple(answers))
    assert open_dataset(f"{kind}:{tmp_path}").credit(question, answer) == pytest.approx(credit)


def test_a_test_split_gives_the_servers_file(write):
    image = "Images/mscoco/test2015/COCO_test2015_000000000042.jpg"
    folder = write({"Questions/v2_OpenEnded_mscoco_test-dev2015_questions.json": {"questions": [ASKED]}, image: ""})
    dataset = open_dataset(f"vqa:{folder}")
    questions = list(dataset.questions("test-dev"))
    assert questions == [Question("7", "What is it?", folder / image, "coco:42")]
    assert dataset.submission(questions, [Prediction(("cat", "dog"), 0.5)]) == [{"question_id": 7, "answer": "cat"}]


def test_okvqa_gives_unstemmed_answers_and_takes_a_folder_of_images(write):
    answers = [{"answer": "poni", "raw_answer": "ponies"}] * 10
    folder = write(
        {
            "ok/OpenEnded_mscoco_val2014_questions.json": {"questions": [ASKED]},
            "ok/mscoco_val2014_annotations.json.gz": {"annotations": [{"question_id": 7, "answers": answers}]},
            "elsewhere/val2017/000000000042.jpg": "",
        }
    )
    [question] = open_dataset(f"okvqa:{folder / 'ok'}", images=folder / "elsewhere").questions("val")
    assert (question.answers, question.image.name) == (("ponies",) * 10, "000000000042.jpg")


def test_aokvqa_scores_choices_on_all_questions_and_direct_answers_on_the_easy(write):
    known = {**ASKED, "choices": ["cat", "dog"], "correct_choice_idx": 1, "direct_answers": ["dog"] * 10}
    records = [{**known, "question_id": name, "difficult_direct_answer": name == "hard"} for name in ("easy", "hard")]
    dataset = open_dataset(f"aokvqa:{write({'aokvqa_v1p0_val.json': records})}")
    questions = list(dataset.questions("val"))
    predictions = [Prediction(("dog",), 1.0, "dog"), Prediction(("cow",), 1.0, "cat")]
    metrics = dataset.metrics(questions, predictions)
    assert (metrics["accuracy"], metrics["multiple_choice"]) == (100, 50)
    assert dataset.submission(questions, predictions)["hard"] == {"multiple_choice": "cat", "direct_answer": "cow"}
