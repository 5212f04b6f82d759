"""From a question and an image to an answer: features, models, training and evaluation."""
