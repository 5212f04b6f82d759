"""From questions to the tensors that a model reads."""
