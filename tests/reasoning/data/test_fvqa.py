import pytest

from reasoning.data import Prediction, open_dataset

CLIMB, SMALLER = ("cat", "CapableOf", "climb tree"), ("horse", "BiggerThan", "dog")


def record(image, answer, fact, source):
    return {"question": "Which?", "img_file": image, "answer": answer, "fact": [fact], "kb_source": source}


@pytest.fixture
def folder(write):
    root = write(
        {
            "fvqa/Name_Lists/test_list_0.txt": "COCO_val2014_000000000136.jpg\r\nILSVRC2012_test_1.JPEG\r\n",
            "fvqa/Name_Lists/test_list_3.txt": "ILSVRC2012_test_1.JPEG\n",
            "fvqa/new_dataset_release/all_qs_dict_release.json.gz": {
                "1": record("COCO_val2014_000000000136.jpg", "a cat", "c", "conceptnet"),
                "2": record("ILSVRC2012_test_1.JPEG", "dog", "w", "webchild"),
                "3": record("ILSVRC2012_test_2.JPEG", "dog", "w", "webchild"),
            },
            "fvqa/new_dataset_release/all_fact_triples_release.json": {
                "c": {"e1": "/c/en/cat/n", "r": "/r/CapableOf", "e2": "/c/en/climb_tree"},
                "w": {"e1": "dog", "r": "big#r", "e2": "horse"},
            },
            "coco/train2014/COCO_train2014_000000000136.jpg": "",
        }
    )
    return root / "fvqa"


def test_questions_follow_the_fold_and_name_facts_as_the_store_does(folder):
    first, second = open_dataset(f"fvqa:{folder}").questions("test")
    assert (first.fact, first.image_key, first.image.name) == (CLIMB, "coco:136", "COCO_train2014_000000000136.jpg")
    assert (second.fact, second.image) == (SMALLER, None)
    assert list(open_dataset(f"fvqa:{folder}", fold=3).questions("test")) == [second]


def test_metrics(folder):
    dataset = open_dataset(f"fvqa:{folder}")
    predictions = [
        Prediction(("Cats",), 1.0, retrieved=(SMALLER, CLIMB), support=(CLIMB,)),
        Prediction(("horse", "dog"), 0.0, retrieved=(CLIMB,), support=(CLIMB, SMALLER)),
    ]
    plain = {"accuracy": 50, "top3": 100, "calibration_error": 0, "by_kb_source": {"conceptnet": 100, "webchild": 0}}
    recall = {"fact_recall_at_1": 0, "fact_recall_at_10": 50, "fact_recall_at_100": 50, "fact_first_in_audit": 50}
    assert dataset.metrics(list(dataset.questions("test")), predictions) == plain | recall

    (folder / "new_dataset_release/all_fact_triples_release.json").unlink()
    dataset = open_dataset(f"fvqa:{folder}")
    assert dataset.metrics(list(dataset.questions("test")), predictions) == plain
