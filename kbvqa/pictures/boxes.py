"""CTGR's panels: the weight of each word, and a scene graph as boxes beside triples."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from kb.facts import relation_words
from kbvqa.answers import Answer
from kbvqa.pictures.canvas import (
    DPI,
    INK,
    KNOWN,
    MARGIN,
    MUTED,
    RULE,
    SEEN,
    WHITE,
    Canvas,
    fitted,
    shorten,
    text_width,
)
from reasoning.answering import Trace
from reasoning.inputs.encoding import REASONER_FACTS, relation_seen_as

MOST_BOXES, MOST_TRIPLES = 8, 10
IMAGE_WIDTH, IMAGE_HEIGHT, GAP = 4.7, 4.2, 0.4
BOX_COLOURS = ("#d9640d", "#2563eb", "#c0267c", "#7c3aed", "#0e7490", "#b91c1c", "#8a6d00", "#4d7c0f")
LABEL_HEIGHT = 0.21


class Box(NamedTuple):
    name: str
    edges: Sequence[float]
    weight: float


class Line(NamedTuple):
    subject: str
    predicate: str
    target: str
    score: float
    boxes: Sequence[int]
    """The positions of the boxes that it is about. A fact from the store has none."""
    bold: bool = False


def draw_words(canvas: Canvas, trace: Trace) -> None:
    tree, weights = trace.case.tree, trace.weights["word_weight"].tolist()
    canvas.heading("Weight of each word (stop words in grey)")
    x = MARGIN
    for word, core, weight in zip(tree.words, tree.core, weights, strict=True):
        word = shorten(word, 3, 12, core)
        width = max(text_width(word, 12, core), 0.25) + 0.22
        if x + width > canvas.width - MARGIN:
            x, canvas.y = MARGIN, canvas.y + 0.64
        canvas.box(x, canvas.y, width, 0.36, (SEEN, 0.55 * weight / max(weights)), RULE)
        canvas.text(x + width / 2, canvas.y + 0.06, word, 12, INK if core else MUTED, bold=core, align="center")
        canvas.text(x + width / 2, canvas.y + 0.39, f"{weight:.0%}", 8.5, MUTED, align="center")
        x += width + 0.07
    canvas.y += 0.55


def draw_kept(canvas: Canvas, image: Image.Image, trace: Trace, answer: Answer) -> None:
    case, weights = trace.case, trace.weights
    names = case.scene.names if case.scene else ()
    boxes = list(map(Box, names, trace.boxes.tolist(), weights["region_weight"].tolist()))
    # The model knows some relations by another's words. The picture shows the store's own.
    read = case.hits.facts[:REASONER_FACTS] if case.hits else []
    facts = {(fact.subject, relation_seen_as(fact.relation), fact.target): fact for fact in read}
    supporting = {fact.id for fact in answer.facts}

    lines = []
    kept = (weights[name][0].tolist() for name in ("triple_score", "triple_text_id", "triple_region"))
    for score, ids, regions in zip(*kept, strict=True):
        subject, predicate, target = (trace.strings[id] if id else "" for id in ids)
        line = Line(subject, predicate or ("is" if target else ""), target, score, [at for at in regions if at >= 0])
        if not line.boxes and (fact := facts.get((subject, predicate, target))):
            line = line._replace(predicate=relation_words(fact.relation), bold=fact.id in supporting)
        lines.append(line)
    lines = [line for line in lines if line.score > 0]
    title = f"The best {MOST_TRIPLES} of the {len(lines)} triples kept" if lines[MOST_TRIPLES:] else "Triples kept"
    draw_graph(canvas, image, boxes, lines[:MOST_TRIPLES], ("Boxes and their share of attention", title))
    legend = (
        "Green triples are facts, bold if they support the answer. The others were seen in the box of their colour."
    )
    canvas.y = canvas.paragraph(MARGIN, canvas.y + 0.1, legend, canvas.inner, 8.5, MUTED)


def draw_graph(
    canvas: Canvas, image: Image.Image, boxes: list[Box], lines: list[Line], titles: tuple[str, str]
) -> None:
    """The first box is the whole image. The boxes that the triples name are drawn first, then the weightiest."""
    image = fitted(image, IMAGE_WIDTH, IMAGE_HEIGHT)
    left = MARGIN + max(image.width / DPI, 3.0) + GAP
    canvas.heading(titles[0], (left, titles[1]))
    named = [at for line in lines for at in line.boxes]
    by_weight = sorted(range(len(boxes)), key=lambda at: -boxes[at].weight)
    shown = [at for at in dict.fromkeys(named + by_weight) if at > 0][:MOST_BOXES]
    colours = dict(zip(shown, BOX_COLOURS, strict=False))
    bottom = _draw_boxes(canvas, image, {colours[at]: boxes[at] for at in shown})
    if 0 in named:
        bottom = canvas.paragraph(MARGIN, bottom + 0.06, f"The whole image: {boxes[0].name}", left - 0.6, 8.5, MUTED)
    canvas.y = max(bottom, _draw_lines(canvas, left, lines, colours))


def _draw_boxes(canvas: Canvas, image: Image.Image, boxes: dict[str, Box]) -> float:
    width, height = image.width / DPI, image.height / DPI
    canvas.image(MARGIN, canvas.y, width, height, image)
    labels: list[tuple[float, float, float, str, str]] = []
    for colour, box in boxes.items():
        left, top, right, bottom = (edge * side for edge, side in zip(box.edges, (width, height) * 2, strict=True))
        for edge, thickness in ((WHITE, 3.2), (colour, 1.8)):
            canvas.box(MARGIN + left, canvas.y + top, right - left, bottom - top, "none", edge, 0.03, thickness)
        text = f"{box.name} {box.weight:.2f}"
        length = text_width(text, 8.5, bold=True) + 0.12
        x, y = max(0, min(left, width - length)), min(top, height - LABEL_HEIGHT)
        while any(x < u + other and u < x + length and abs(y - v) < LABEL_HEIGHT for u, v, other, _, _ in labels):
            y += 0.05 if top < height / 2 else -0.05
        labels.append((x, y, length, text, colour))
    for x, y, length, text, colour in labels:
        canvas.box(MARGIN + x, canvas.y + y, length, LABEL_HEIGHT, colour, radius=0.03)
        canvas.text(MARGIN + x + 0.06, canvas.y + y + 0.02, text, 8.5, WHITE, bold=True)
    return canvas.y + height


def _draw_lines(canvas: Canvas, x: float, lines: list[Line], colours: dict[int, str]) -> float:
    y, right, highest = canvas.y, canvas.width - MARGIN, max((line.score for line in lines), default=1)
    for line in lines:
        for place, colour in enumerate([colours.get(at, MUTED) for at in line.boxes] or [KNOWN]):
            canvas.box(x + 0.13 * place, y + 0.05, 0.1, 0.1, colour, radius=0.02 if line.boxes else 0.05)
        canvas.bar(right - 0.95, y + 0.07, 0.55, line.score / highest, SEEN if line.boxes else KNOWN)
        canvas.text(right, y + 0.02, f"{line.score:.2f}", 8.5, MUTED, align="right")
        text = " → ".join(filter(None, line[:3]))
        y = canvas.paragraph(x + 0.32, y, text, right - x - 1.4, 10, INK if line.boxes else KNOWN, line.bold) + 0.11
    return y - 0.11
