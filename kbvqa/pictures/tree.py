"""QGTSKB's panel: the question's tree, each node with its attention over the image and its facts."""

import math
from statistics import fmean

import numpy as np
from matplotlib import colormaps
from PIL import Image

from kb.facts import relation_words
from kbvqa.answers import Answer
from kbvqa.pictures.canvas import (
    DPI,
    INK,
    KNOWN,
    MARGIN,
    MUTED,
    PANEL,
    RULE,
    SEEN,
    WIDTH,
    Canvas,
    fitted,
    line_height,
    shorten,
    text_width,
    wrap,
)
from reasoning.answering import Trace
from reasoning.language.trees import Tree

MOST_NODES, MOST_LEVELS, FACTS_A_NODE = 12, 7, 2
NARROWEST, WIDEST, GAP, PAD, HEADER = 1.9, 4.3, 0.5, 0.12, 0.58
FACT_SIZE, SHARE_WIDTH = 8.5, 0.42


def width_for(tree: Tree) -> float:
    levels = 1 + max(_depths(tree).values())
    return max(WIDTH, 2 * MARGIN + levels * (NARROWEST + GAP) - GAP)


def draw_tree(canvas: Canvas, image: Image.Image, trace: Trace, answer: Answer) -> None:
    """The leaves stand on the left and the root on the right, which is the order of reasoning."""
    tree = trace.case.tree
    depths = _depths(tree)
    rows, levels = _rows(tree, depths), 1 + max(depths.values())
    width = min(WIDEST, (canvas.inner + GAP) / levels - GAP)
    image = fitted(image, width - 2 * PAD, 2.75 if max(rows.values()) < 1 else 1.7)
    facts = {node: _facts_of(node, trace, answer) for node in depths}
    heights = {node: _card_height(image, width, facts[node]) for node in depths}
    step = max(heights.values()) + 0.18

    canvas.heading("Its tree, from the leaves to the root")
    corners = {
        node: (MARGIN + (levels - 1 - depth) * (width + GAP), canvas.y + rows[node] * step)
        for node, depth in depths.items()
    }
    middle = HEADER + image.height / DPI / 2
    for node, (x, y) in corners.items():
        canvas.box(x, y, width, heights[node], PANEL, RULE)
        _draw_words(canvas, x + PAD, y + 0.08, width - 2 * PAD, trace, node)
        _draw_attention(canvas, x + (width - image.width / DPI) / 2, y + HEADER, image, trace, node)
        _draw_facts(canvas, x + PAD, y + HEADER + image.height / DPI + PAD, width - 2 * PAD, facts[node])
        if parent := corners.get(tree.parents[node]):
            canvas.arrow((x + width, y + middle), (parent[0], parent[1] + middle))

    legend = (
        "Each node's attention runs from dark to yellow at its peak, whose ratio to the mean is in orange. "
        "Below it are the facts that it read most. Those in green support the answer."
    )
    if hidden := len(tree.parents) - len(depths):
        legend += f" Nodes too far from the root to draw: {hidden}."
    bottom = max(y + heights[node] for node, (_, y) in corners.items())
    canvas.y = canvas.paragraph(MARGIN, bottom + 0.1, legend, canvas.inner, 8.5, MUTED)


def _depths(tree: Tree) -> dict[int, int]:
    """The nodes that are drawn, which are those nearest the root, with their distance from it."""
    found = [(tree.parents.index(-1), 0)]
    for node, depth in found:
        found += [(child, depth + 1) for child, parent in enumerate(tree.parents) if parent == node]
    return {node: depth for node, depth in found[:MOST_NODES] if depth < MOST_LEVELS}


def _rows(tree: Tree, depths: dict[int, int]) -> dict[int, float]:
    """Each leaf has a row of its own, and a parent stands midway between its children."""
    rows: dict[int, float] = {}
    free = iter(range(len(depths)))

    def place(node: int) -> float:
        children = [place(child) for child in depths if tree.parents[child] == node]
        rows[node] = fmean(children) if children else next(free)
        return rows[node]

    place(tree.parents.index(-1))
    return rows


FactLine = tuple[str, float, bool]
"""A fact in words, its share of a node's attention, and whether it supports the answer."""


def _facts_of(node: int, trace: Trace, answer: Answer) -> list[FactLine]:
    if "fact_node" not in trace.weights or trace.case.hits is None:
        return []
    owners, shares = trace.weights["fact_node"].tolist(), trace.weights["fact_attention"].tolist()
    supporting = {fact.id for fact in answer.facts}
    lines = [
        (f"{fact.subject} {relation_words(fact.relation)} {fact.target}", share, fact.id in supporting)
        for owner, share, fact in zip(owners, shares, trace.case.hits.facts, strict=False)
        if owner == node
    ]
    return sorted(lines, key=lambda line: (not line[2], -line[1]))[:FACTS_A_NODE]


def _card_height(image: Image.Image, width: float, facts: list[FactLine]) -> float:
    lines = sum(len(wrap(text, width - 2 * PAD - SHARE_WIDTH, FACT_SIZE, bold)) for text, _, bold in facts)
    return HEADER + image.height / DPI + PAD + lines * line_height(FACT_SIZE) + 0.05 * len(facts) + 0.05 * bool(facts)


def _draw_words(canvas: Canvas, x: float, y: float, width: float, trace: Trace, node: int) -> None:
    tree, weights = trace.case.tree, trace.weights["region_attention"][node]
    label, peak = tree.labels[node], f"{weights.max() / weights.mean():.1f}\N{MULTIPLICATION SIGN}"
    word = shorten(tree.words[tree.node_word[node]], width - text_width(label, 8) - 0.1, 13, bold=True)
    canvas.text(x, y, word, 13, INK, bold=True)
    canvas.text(x + width, y + 0.07, label, 8, MUTED, align="right")
    canvas.text(x + width, y + 0.27, peak, 8.5, SEEN, align="right")
    folded = " ".join(word for word, owner in zip(tree.words, tree.word_node, strict=True) if owner == node)
    if folded != word:
        canvas.text(x, y + 0.27, shorten(folded, width - text_width(peak, 8.5) - 0.15, 8.5), 8.5, MUTED)


def _draw_facts(canvas: Canvas, x: float, y: float, width: float, facts: list[FactLine]) -> None:
    for text, share, supports in facts:
        colour = KNOWN if supports else MUTED
        canvas.text(x + width, y, f"{share:.0%}", FACT_SIZE, colour, align="right")
        y = canvas.paragraph(x, y, text, width - SHARE_WIDTH, FACT_SIZE, colour, bold=supports) + 0.05


def _draw_attention(canvas: Canvas, x: float, y: float, image: Image.Image, trace: Trace, node: int) -> None:
    """The colours span the node's own range, so the node's header says how far from even its attention is."""
    weights = trace.weights["region_attention"][node].float().numpy()
    heat = _spread((weights - weights.min()) / max(np.ptp(weights), 1e-9), trace, image.size)
    colours = Image.fromarray(colormaps["inferno"](0.1 + 0.85 * heat, bytes=True)[..., :3])
    width, height = image.width / DPI, image.height / DPI
    canvas.image(x, y, width, height, Image.blend(image.convert("L").convert("RGB"), colours, 0.5))


def _spread(weights: np.ndarray, trace: Trace, size: tuple[int, int]) -> np.ndarray:
    """(height, width): the weights of a grid's cells, or of a scene's boxes, at each pixel."""
    if trace.case.scene is None:
        grid = Image.fromarray(weights.reshape(math.isqrt(len(weights)), -1))
        return np.asarray(grid.resize(size, Image.Resampling.BICUBIC)).clip(0, 1)
    pixels = np.zeros(size[::-1], np.float32)
    for weight, (left, top, right, bottom) in zip(weights, (trace.boxes.numpy() * (size * 2)).astype(int), strict=True):
        pixels[top:bottom, left:right] = np.maximum(pixels[top:bottom, left:right], weight)
    return pixels
