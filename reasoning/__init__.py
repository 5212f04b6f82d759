"""From a question and an image to an answer: features, models, training and evaluation."""

import warnings

# torch-geometric calls it as it is imported, and users can do nothing about that.
warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated", FutureWarning)
