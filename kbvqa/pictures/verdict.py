"""The panel that every explanation ends in: the answer, and the facts with their effects."""

from kb.facts import relation_words
from kbvqa.answers import Answer
from kbvqa.pictures.canvas import (
    INK,
    KNOWN,
    KNOWN_TINT,
    MARGIN,
    MUTED,
    PANEL,
    WARNING,
    Canvas,
    line_height,
    shorten,
    wrap,
)

ANSWER_WIDTH, PAD, GAP = 3.0, 0.2, 0.4
MOST_ALTERNATIVES = 4


def draw_verdict(canvas: Canvas, answer: Answer) -> None:
    left = MARGIN + ANSWER_WIDTH + GAP
    canvas.heading("Answer", (left, "Supporting facts"))
    canvas.y = max(_draw_answer(canvas, answer), _draw_facts(canvas, answer, left))


def _draw_answer(canvas: Canvas, answer: Answer) -> float:
    x, width, others = MARGIN + PAD, ANSWER_WIDTH - 2 * PAD, answer.alternatives[:MOST_ALTERNATIVES]
    size = 24 if len(answer.answer) <= 12 else 15
    lines = wrap(answer.answer, width, size, bold=True, most_lines=4)
    height = 2 * PAD + len(lines) * line_height(size) + 0.36 + 0.24 * len(others)
    canvas.box(MARGIN, canvas.y, ANSWER_WIDTH, height, KNOWN_TINT if answer.facts and not answer.unsure else PANEL)

    colour = WARNING if answer.unsure else KNOWN
    y = canvas.paragraph(x, canvas.y + PAD - 0.07, answer.answer, width, size, INK, bold=True, most_lines=4)
    canvas.text(x, y, f"{answer.confidence:.0%} confidence" + ", unsure" * answer.unsure, 10.5, colour, bold=True)
    canvas.bar(x, y + 0.26, width, answer.confidence, colour)
    for place, other in enumerate(others):
        canvas.text(x, y + 0.46 + 0.24 * place, shorten(other.answer, width - 0.5, 10), 10, MUTED)
        canvas.text(x + width, y + 0.46 + 0.24 * place, f"{other.confidence:.0%}", 10, MUTED, align="right")
    return canvas.y + height


def _draw_facts(canvas: Canvas, answer: Answer, x: float) -> float:
    y, right = canvas.y, canvas.width - MARGIN
    width = right - x - 1.75
    for fact in answer.facts:
        canvas.text(right, y + 0.02, f"effect {fact.effect:.2f}", 10, KNOWN, bold=True, align="right")
        canvas.bar(right - 1.5, y + 0.28, 1.5, fact.effect, KNOWN)
        y = canvas.paragraph(x, y, f"{fact.subject} → {relation_words(fact.relation)} → {fact.target}", width, 11.5)
        details = f"weight {fact.weight:.2f} · {', '.join(fact.sources)} · {fact.id}"
        y = canvas.paragraph(x, y + 0.02, details, width, 8.5, MUTED) + 0.16
    if answer.facts:
        y = (
            canvas.paragraph(x, y, "Effect: how far the confidence falls without the fact.", right - x, 8.5, MUTED)
            + 0.1
        )
    for note in answer.notes:
        y = canvas.paragraph(x, y, note, right - x, 11, WARNING) + 0.1
    return y - 0.1
