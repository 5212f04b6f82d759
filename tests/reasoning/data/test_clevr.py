from reasoning.data import Prediction, open_dataset

KINDS = {
    "count": "count",
    "exist": "exist",
    "equal_integer": "compare numbers",
    "equal_color": "compare attribute",
    "query_size": "query attribute",
}


def test_kinds_scenes_and_the_generators_answers(write):
    def thing(shape, x):
        return {"shape": shape, "color": "red", "size": "large", "material": "metal", "pixel_coords": [x, 160, 10]}

    steps = [[{"function": "scene", "inputs": []}, {"function": last, "inputs": [0]}] for last in KINDS]
    asked = [
        {"image_filename": "CLEVR_val_000000.png", "question": "Is it?", "answer": True, "program": s} for s in steps
    ]
    scene = {
        "image_filename": "CLEVR_val_000000.png",
        "objects": [thing("cube", 100), thing("sphere", 300)],
        "relationships": {"left": [[], [0]], "right": [[1], []], "front": [[], []], "behind": [[], []]},
    }
    folder = write({"questions/CLEVR_val_questions.json": {"questions": asked}})
    assert next(open_dataset(f"clevr:{folder}").questions("val")).scene is None

    write({"scenes/CLEVR_val_scenes.json.gz": {"scenes": [scene]}})
    dataset = open_dataset(f"clevr:{folder}", annotated=True)
    questions = list(dataset.questions("val"))
    graph = questions[0].scene
    assert graph is questions[1].scene
    assert (graph.names, graph.attributes[0]) == (("cube", "sphere"), ("red", "large", "metal"))
    assert graph.relations == ((0, "left of", 1), (1, "right of", 0))
    assert 0 < graph.boxes[0][0] < 100 / 480 < graph.boxes[0][2] < graph.boxes[1][0]
    assert dataset.metrics(questions, [Prediction(("yes",), 1.0)] * 5)["by_kind"] == dict.fromkeys(KINDS.values(), 100)
