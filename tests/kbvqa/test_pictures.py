import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import kbvqa
from kbvqa.pictures.canvas import text_width, wrap

MODELS = ["qgtskb", "ctgr"]


def texts_of(drawing):
    return drawing.figure.axes[0].texts


def assert_legible(drawing):
    """No text leaves the page or runs into other text."""
    with Image.open(io.BytesIO(drawing.png())) as png:
        width, height = png.size
    boxes = [(text.get_text(), text.get_window_extent().padded(-2)) for text in texts_of(drawing) if text.get_text()]
    for place, (text, box) in enumerate(boxes):
        assert 0 <= box.x0 and box.x1 <= width and 0 <= box.y0 and box.y1 <= height, text  # noqa: SIM300
        assert [other for other, its_box in boxes[:place] if box.overlaps(its_box)] == [], text


@pytest.mark.parametrize("model", MODELS)
def test_a_picture_ends_in_the_answer_and_its_facts(store, cat, lesson, model):
    explanation = kbvqa.explain(cat, lesson.question, store=store, model=model, prior="none")
    answer, texts = explanation.answer, [text.get_text() for text in texts_of(explanation)]
    assert {"animal", answer.answer, f"effect {answer.facts[0].effect:.2f}"} <= set(texts)
    assert all(fact.id in " ".join(texts) for fact in answer.facts)
    assert_legible(explanation)


def test_each_node_of_the_tree_has_its_own_view_of_the_image(store, cat):
    explanation = kbvqa.explain(cat, "What is on the face of the animal?", store=store, prior="none", record=False)
    views = [image.get_array().tobytes() for image in explanation.figure.axes[0].images]
    assert len(set(views)) == len(views) >= 2


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    "question",
    [
        r"Is $x^$ or $\frac$ 100% 猫 🐈?",
        "Is " + "w" * 300 + " here?",
        "What is " + " ".join(f"the {noun} left of" for noun in ["cup", "spoon", "plate", "table"] * 5) + " it?",
    ],
    ids=["symbols", "long word", "deep tree"],
)
def test_odd_questions_stay_text_and_stay_on_the_page(store, model, question):
    options = {"store": store, "model": model, "prior": "none", "record": False, "choices": ["$y^$", "long " * 39]}
    explanation = kbvqa.explain(kbvqa.EXAMPLES["coffee"], question, **options)
    assert_legible(explanation)


@given(st.text(max_size=200), st.floats(0.5, 4))
def test_wrapped_lines_fit(text, width):
    lines = wrap(text, width, 10, most_lines=3)
    assert 1 <= len(lines) <= 3
    assert all(text_width(line, 10) <= width + 0.01 for line in lines)
