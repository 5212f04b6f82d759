"""Whole pictures, put together from their panels."""

import io
from dataclasses import dataclass, field
from pathlib import Path

from matplotlib.figure import Figure

from kbvqa.answers import Answer
from kbvqa.pictures import boxes, tree
from kbvqa.pictures.canvas import DPI, MARGIN, Canvas, fitted
from kbvqa.pictures.verdict import draw_verdict
from kbvqa.scenes import Scene
from reasoning.answering import Trace
from reasoning.vision.images import Photo


@dataclass(frozen=True)
class Drawing:
    figure: Figure = field(repr=False)

    def save(self, path: str | Path) -> None:
        """Write the format that the name ends in, such as .png, .svg or .pdf."""
        self.figure.savefig(path, dpi="figure")

    def png(self) -> bytes:
        file = io.BytesIO()
        self.figure.savefig(file, format="png", dpi="figure", pil_kwargs={"compress_level": 2})
        return file.getvalue()

    def close(self) -> None:
        """Free the picture's megabytes now. They lie in cycles, which Python seldom collects once torch is loaded."""
        self.figure.clear()

    def _repr_png_(self) -> bytes:
        return self.png()


@dataclass(frozen=True)
class Explanation(Drawing):
    """An answer, and the picture of how it was reached."""

    answer: Answer


def draw_explanation(photo: Photo, answer: Answer, trace: Trace) -> Explanation:
    canvas = Canvas(tree.width_for(trace.case.tree)) if trace.kind == "qgtskb" else Canvas()
    _draw_question(canvas, photo, answer.question, trace.kind)
    if trace.kind == "qgtskb":
        tree.draw_tree(canvas, photo.pixels, trace, answer)
    elif trace.kind == "ctgr":
        boxes.draw_words(canvas, trace)
        boxes.draw_kept(canvas, photo.pixels, trace, answer)
    draw_verdict(canvas, answer)
    return Explanation(canvas.finish(), answer)


def _draw_question(canvas: Canvas, photo: Photo, question: str, kind: str) -> None:
    """The photo stands beside the question, except for CTGR, which shows it in its own colours below."""
    x, bottom = MARGIN, 0.0
    if kind != "ctgr":
        image = fitted(photo.pixels, 2.0, 1.25)
        canvas.image(MARGIN, canvas.y + 0.3, image.width / DPI, image.height / DPI, image)
        x, bottom = MARGIN + image.width / DPI + 0.3, canvas.y + 0.3 + image.height / DPI
    canvas.heading((x, f"Question to {kind}"))
    below = canvas.paragraph(x, canvas.y, question, canvas.width - MARGIN - x, size=19, bold=True, most_lines=3)
    canvas.y = max(bottom, below)


def draw_scene(scene: Scene) -> Drawing:
    canvas = Canvas()
    found = [boxes.Box(own.name, own.box, own.score) for own in scene.objects]
    triples = [boxes.Line(own.subject, own.predicate, own.target, own.score, own.objects) for own in scene.triples]
    boxes.draw_graph(canvas, scene.photo.pixels, found, triples, ("Objects and their scores", "Best triples"))
    return Drawing(canvas.finish())
