"""A page to draw on, measured in inches from its top left corner, that grows downwards."""

from itertools import accumulate

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path
from PIL import Image

WIDTH, MARGIN, DPI = 10.0, 0.45, 140
INK, MUTED, RULE, PANEL, WHITE = "#1c2330", "#626c7d", "#d9dee6", "#f4f6f9", "#ffffff"
SEEN, KNOWN, KNOWN_TINT, WARNING = "#d9640d", "#0f766e", "#e3f4f1", "#9a5b00"
"""Orange is for what the model saw or attended to, and green for what it knew."""

_FONTS = {bold: findfont(FontProperties(family="DejaVu Sans", weight=700 if bold else 400)) for bold in (False, True)}

Point = tuple[float, float]


def line_height(size: float) -> float:
    return 1.4 * size / 72


def text_width(text: str, size: float, bold: bool = False) -> float:
    return sum(_advances(text, size, bold))


def shorten(text: str, width: float, size: float, bold: bool = False) -> str:
    if text_width(text, size, bold) <= width:
        return text
    return text[: _fitting(text, width - size / 72, size, bold)].rstrip() + "…"


def wrap(text: str, width: float, size: float, bold: bool = False, most_lines: int = 2) -> list[str]:
    lines: list[str] = []
    while len(lines) < most_lines - 1 and (fitting := _fitting(text, width, size, bold)) < len(text):
        end = space if (space := text.rfind(" ", 0, fitting + 1)) > 0 else fitting
        lines.append(text[:end])
        text = text[end:].lstrip()
    return [*lines, shorten(text, width, size, bold)]


def _fitting(text: str, width: float, size: float, bold: bool) -> int:
    return sum(reach <= width for reach in accumulate(_advances(text, size, bold)))


def _advances(text: str, size: float, bold: bool) -> list[float]:
    font = get_font(_FONTS[bold])
    font.set_size(size, 72)
    return [font.load_char(ord(letter)).linearHoriAdvance / 65536 / 72 for letter in _drawable(text, bold)]


def _drawable(text: str, bold: bool) -> str:
    """The text with a box for each character that the font lacks."""
    font = get_font(_FONTS[bold])
    return "".join(letter if letter.isprintable() and font.get_char_index(ord(letter)) else "□" for letter in text)


class Canvas:
    """`y` is where the next panel begins. What is drawn later lies on top."""

    def __init__(self, width: float = WIDTH) -> None:
        self.width, self.inner, self.y = width, width - 2 * MARGIN, 0.1
        self._figure = Figure(dpi=DPI, facecolor=WHITE)
        self._figure.set_layout_engine("none")
        self._axes = self._figure.add_axes((0, 0, 1, 1))
        self._axes.set_axis_off()
        self._layers = iter(range(1, 1 << 30))

    def finish(self) -> Figure:
        height = self.y + MARGIN
        self._figure.set_size_inches(self.width, height)
        self._axes.set(xlim=(0, self.width), ylim=(height, 0), aspect="auto")
        return self._figure

    def heading(self, *columns: str | tuple[float, str]) -> None:
        """Begin a panel with one title, or with several, each at its own x."""
        for column in columns:
            x, title = (MARGIN, column) if isinstance(column, str) else column
            self.text(x, self.y + 0.3, title.upper(), 8.5, MUTED, bold=True)
        self.y += 0.58

    def text(
        self, x: float, y: float, text: str, size: float, colour: str = INK, bold: bool = False, align: str = "left"
    ) -> None:
        """One line whose top is at y. It is drawn as typed: dollar signs start no formula."""
        self._axes.text(
            x,
            y + 1.04 * size / 72,
            _drawable(text, bold),
            fontproperties=FontProperties(fname=_FONTS[bold], size=size),
            color=colour,
            ha=align,
            va="baseline",
            parse_math=False,
            usetex=False,
            zorder=next(self._layers),
        )

    def paragraph(
        self,
        x: float,
        y: float,
        text: str,
        width: float,
        size: float,
        colour: str = INK,
        bold: bool = False,
        most_lines: int = 2,
    ) -> float:
        """Wrapped text. Returns the y below it."""
        for line in wrap(text, width, size, bold, most_lines):
            self.text(x, y, line, size, colour, bold)
            y += line_height(size)
        return y

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: str | tuple[str, float] = "none",
        edge: str = "none",
        radius: float = 0.08,
        thickness: float = 1,
    ) -> None:
        shape = f"round,pad=0,rounding_size={min(radius, width / 2, height / 2)}"
        style = {"facecolor": fill, "edgecolor": edge, "linewidth": thickness, "zorder": next(self._layers)}
        self._axes.add_artist(FancyBboxPatch((x, y), width, height, shape, **style))  # type: ignore[arg-type]

    def bar(self, x: float, y: float, width: float, share: float, colour: str) -> None:
        self.box(x, y, width, 0.07, RULE)
        self.box(x, y, width * min(max(share, 0), 1), 0.07, colour)

    def image(self, x: float, y: float, width: float, height: float, image: Image.Image) -> None:
        extent = (x, x + width, y + height, y)
        self._axes.imshow(np.asarray(image), extent=extent, origin="upper", aspect="auto", zorder=next(self._layers))

    def arrow(self, start: Point, end: Point) -> None:
        """A curve that leaves and arrives heading right."""
        middle = (start[0] + end[0]) / 2
        points = [start, (middle, start[1]), (middle - 0.1, end[1]), (end[0] - 0.1, end[1]), end]
        path = Path(points, [Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4, Path.LINETO])
        self._axes.add_artist(
            FancyArrowPatch(
                path=path, arrowstyle="-|>", mutation_scale=13, color=MUTED, linewidth=1.3, zorder=next(self._layers)
            )
        )


def fitted(image: Image.Image, width: float, height: float) -> Image.Image:
    """The image at the size at which it fills a space, in inches. A sliver is stretched until it can be seen."""
    aspect = min(max(image.width / image.height, 0.4), 2.5)
    width = min(width, height * aspect)
    return image.resize((round(width * DPI), round(width / aspect * DPI)))
