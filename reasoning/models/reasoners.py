"""From settings to a reasoner."""

from reasoning.models.baselines import Blind, Flat
from reasoning.models.ctgr import CTGR
from reasoning.models.qgtskb import QGTSKB
from reasoning.models.settings import ReasonerSettings

Reasoner = QGTSKB | CTGR | Blind
"""A module with `out_channels` and `forward(batch, trace=False) -> Reasoning`."""


def build_reasoner(settings: ReasonerSettings, text_channels: int, region_channels: int, grid: bool) -> Reasoner:
    """An untrained reasoner.

    Args:
        settings: Which one, and its sizes.
        text_channels: The width of the batch's `text` table.
        region_channels: The width of a region's features, 0 for annotated scenes.
        grid: Whether the regions are a square grid, or the objects of a scene graph.
    """
    if settings.kind == "qgtskb":
        return QGTSKB(settings, text_channels, region_channels, grid)
    if settings.kind == "ctgr":
        if grid:
            raise ValueError("CTGR reasons over the objects of a scene graph, not over a grid")
        return CTGR(settings, text_channels, region_channels)
    if settings.kind == "flat":
        return Flat(settings, text_channels, region_channels, grid)
    return Blind(settings, text_channels)
