"""Pictures of how an answer was reached, after the figures of the two papers."""

from kbvqa.pictures.drawing import Drawing, Explanation, draw_explanation, draw_scene

__all__ = ["Drawing", "Explanation", "draw_explanation", "draw_scene"]
