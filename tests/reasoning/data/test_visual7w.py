import pytest

from kb.errors import KbvqaError
from reasoning.data import Prediction, open_dataset


@pytest.fixture
def folder(write):
    pair = {
        "question": "Who?",
        "answer": "A man.",
        "multiple_choices": ["The man.", "A boy.", "Nobody."],
        "type": "who",
    }
    images = [
        {"image_id": 5, "split": "val", "qa_pairs": [{**pair, "qa_id": number} for number in range(40)]},
        {"image_id": 6, "split": "train", "qa_pairs": [{**pair, "qa_id": 40}]},
    ]
    return write({"v7w/dataset_v7w_telling.json": {"images": images}, "v7w/images/v7w_5.jpg": ""}) / "v7w"


def test_choices_are_shuffled_and_only_they_are_scored(folder):
    dataset = open_dataset(f"visual7w:{folder}")
    questions = list(dataset.questions("val"))
    assert {question.choices.index("A man.") for question in questions} == {0, 1, 2, 3}
    assert questions[0].image.name == "v7w_5.jpg"
    predictions = [
        Prediction(("dog",), 1.0, "A man."),
        Prediction(("man", "cow", "The man.", "A man."), 1.0, "The man."),
    ]
    metrics = dataset.metrics(questions[:2], predictions)
    assert (metrics["accuracy"], metrics["top3"], metrics["by_type"]) == (50, 100, {"who": 50})


def test_annotated_scenes_come_from_visual_genome(folder, write):
    with pytest.raises(KbvqaError, match="Visual Genome"):
        next(open_dataset(f"visual7w:{folder}", annotated=True).questions("val"))

    man = {"object_id": 1, "names": ["man"], "x": 0, "y": 0, "w": 5, "h": 5}
    hat = {"object_id": 2, "name": "hat", "x": 0, "y": 0, "w": 1, "h": 1}
    files = {
        "image_data": {"width": 10, "height": 10},
        "objects": {"objects": [man]},
        "attributes": {"attributes": [{**man, "attributes": ["tall "]}]},
        "relationships": {"relationships": [{"subject": man, "predicate": "WEARS", "object": hat}] * 2},
    }
    write({f"visual-genome/{name}.json": [{"image_id": 5, **content}] for name, content in files.items()})
    scene = next(open_dataset(f"visual7w:{folder}", annotated=True).questions("val")).scene
    assert (scene.names, scene.attributes, scene.relations) == (("man", "hat"), (("tall",), ()), ((0, "wears", 1),))
