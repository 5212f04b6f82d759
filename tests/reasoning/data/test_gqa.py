import pytest

from kb.errors import KbvqaError
from reasoning.data import Prediction, SceneGraph, open_dataset


def record(answer="yes", structural="verify", **more):
    types = {"structural": structural, "semantic": "attr", "detailed": "some"}
    return {"question": "Is it?", "imageId": "9", "answer": answer, "types": types, **more}


def metrics(dataset, split, answers):
    questions = list(dataset.questions(split))
    return dataset.metrics(questions, [Prediction((answers[question.id],), 1.0) for question in questions])


def test_official_metrics(write):
    colours = {"valid": ["red", "blue"], "plausible": ["red"]}
    folder = write(
        {
            "val_all_questions.json": {
                "1": record(entailed=["1", "4", "5", "absent"]),
                "2": record("red", "query", groups={"global": "color"}, entailed=["4"]),
                "3": record("red", "query", groups={"global": "color"}),
                "4": record(isBalanced=False),
                "5": record(isBalanced=False),
            },
            "eval/val_choices.json": {"2": colours, "3": colours},
        }
    )
    found = metrics(open_dataset(f"gqa:{folder}"), "val", {"1": "Yes", "2": "blue", "3": "red", "4": "yes", "5": "no"})
    assert found.pop("by_structural_type") == {"query": 50, "verify": 100}
    assert found.pop("by_semantic_type") == {"attr": pytest.approx(200 / 3)}
    assert found == pytest.approx(
        {"accuracy": 200 / 3, "top3": 200 / 3, "calibration_error": 100 / 3, "binary": 100, "open": 50}
        | {"consistency": 50, "validity": 100, "plausibility": 50, "distribution": (1 - 2) ** 2 / 2 / 100}
    )


def test_many_files_are_read_one_at_a_time(write):
    parts = "train_all_questions/train_all_questions"
    folder = write({f"{parts}_0.json": {"1": record()}, f"{parts}_1.json.gz": {"2": record()}, f"{parts}_2.json": "{"})
    questions = open_dataset(f"gqa:{folder}").questions("train")
    assert [next(questions).id, next(questions).id] == ["1", "2"]
    with pytest.raises(KbvqaError, match=r"questions_2\.json"):
        next(questions)


def test_balanced_questions_come_first_and_a_submission_needs_no_answers(write):
    asked = {"question": "Is it?", "imageId": "n1"}
    folder = write(
        {"test_balanced_questions.json": {"01": asked}, "test_all_questions.json": {"01": asked, "2": asked}}
    )
    dataset = open_dataset(f"gqa:{folder}")
    assert len(list(dataset.questions("test_all"))) == 2
    submission = dataset.submission(list(dataset.questions("test")), [Prediction(("no",), 0.5)])
    assert submission == [{"questionId": "01", "prediction": "no"}]


def test_annotated_scenes(write):
    box = {"x": 10, "y": 0, "w": 200, "h": 25}
    objects = {
        "a": {"name": "cat", "attributes": ["Black"], "relations": [{"name": "on", "object": "b"}], **box},
        "b": {"name": "mat", "attributes": [], "relations": [], **box},
    }
    folder = write(
        {
            "val_balanced_questions.json": {"1": record(), "2": record(imageId="10")},
            "val_sceneGraphs.json": {"9": {"width": 100, "height": 50, "objects": objects}, "10": {"objects": {}}},
        }
    )
    scene = SceneGraph(("cat", "mat"), (("black",), ()), ((0.1, 0, 1, 0.5),) * 2, ((0, "on", 1),))
    assert [question.scene for question in open_dataset(f"gqa:{folder}", annotated=True).questions("val")] == [
        scene,
        None,
    ]


def test_reasoning_consistency(write):
    right = {"1": 1, "1_0": 1, "2": 1, "2_0": 1, "2_1": 0, "3": 0, "3_0": 1, "4": 1, "4_0": 1, "4_1": 1, "5": 1}
    answers = {key: "yes" if is_right else "no" for key, is_right in right.items()}
    folder = write({"val_sub_balanced_questions.json": {key: record() for key in right if "_" in key}})
    alone = metrics(open_dataset(f"gqa-sub:{folder}"), "val", answers)
    assert alone["accuracy"] == alone["accuracy_sub"] == pytest.approx(500 / 6)
    assert "rc1" not in alone

    write({"val_balanced_questions.json": {key: record() for key in right if "_" not in key}})
    found = metrics(open_dataset(f"gqa-sub:{folder}"), "val", answers)
    assert (found["accuracy"], found["rc1"], found["rc2"]) == pytest.approx((80, 200 / 3, 50))
    assert "rc3" not in found
