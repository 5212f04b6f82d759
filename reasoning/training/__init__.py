"""Training a model on any mix of data sets."""

from reasoning.training.run import train

__all__ = ["train"]
