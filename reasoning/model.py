"""A model with all that it needs to answer, and the run folder that holds it."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from kb.errors import KbvqaError
from kb.retrieval import encoder
from kb.retrieval.index import View
from kb.retrieval.ranking import END_FEATURES, FACT_FEATURES
from reasoning.calibration import Calibration
from reasoning.inputs.batching import Batcher
from reasoning.inputs.encoding import Encoder
from reasoning.inputs.strings import Embed, Glove, StringTable
from reasoning.inputs.vocabulary import Vocabulary
from reasoning.models.head import FIRST_ANSWER, AnswerHead
from reasoning.models.network import Network
from reasoning.models.reasoners import build_reasoner
from reasoning.settings import GRIDS, Settings
from reasoning.vision.backbones import SIGLIP_CHANNELS
from reasoning.vision.lexicon import shipped_lexicon

FORMAT = 1
SHIPPED = {name: Path(__file__).parent / "weights" / name for name in ("qgtskb", "ctgr")}
CONFIG, WEIGHTS, GLOVE = "config.json", "weights.safetensors", "glove.safetensors"


@dataclass
class Model:
    """A network, its settings and its vocabulary."""

    settings: Settings
    vocabulary: Vocabulary
    network: Network
    glove: Glove | None = None
    calibration: Calibration = field(default_factory=Calibration)
    training: dict[str, Any] = field(default_factory=dict)
    """What it was trained on, and how it did."""
    name: str = ""
    weights_sha256: str = ""

    @classmethod
    def untrained(cls, settings: Settings, vocabulary: Vocabulary, glove: Glove | None) -> "Model":
        words = (glove or encoder.embed)(vocabulary.answers).float()
        words[:FIRST_ANSWER] = 0
        return cls(settings, vocabulary, _network(settings, words), glove)

    @classmethod
    def load(cls, name: str | Path) -> "Model":
        """The shipped "qgtskb" or "ctgr", or a run folder."""
        folder = SHIPPED.get(name, Path(name)) if isinstance(name, str) else name
        if not (folder / CONFIG).is_file():
            raise KbvqaError(f"There is no model {str(name)!r}: give {', '.join(SHIPPED)} or a folder with {CONFIG}.")
        try:
            config, content = json.loads((folder / CONFIG).read_bytes()), (folder / WEIGHTS).read_bytes()
            if config["format"] != FORMAT:
                raise KbvqaError(f"{folder} has format {config['format']}, and this kbvqa reads format {FORMAT}.")
            settings, weights = Settings().changed(config["settings"]), load(content)
            network = _network(settings, weights["head.words"].float())
            network.load_state_dict(weights)
            glove = None if settings.words == "minilm" else Glove.load(folder / GLOVE)
            vocabulary = Vocabulary(config["answers"], config["wordings"])
            parts = vocabulary, network.eval(), glove, Calibration(**config["calibration"]), config["training"]
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            raise KbvqaError(f"The run in {folder} is damaged: {str(error).splitlines()[0]}") from error
        return cls(settings, *parts, str(name), hashlib.sha256(content).hexdigest())

    def save(self, folder: Path) -> None:
        """Write the run folder. Each file is replaced whole, so a killed run leaves a model that loads."""
        config = {
            "format": FORMAT,
            "settings": self.settings.flat(),
            "calibration": vars(self.calibration),
            "training": self.training,
            "answers": self.vocabulary.answers,
            "wordings": self.vocabulary.wordings,
        }
        weights = {name: value.cpu().half().contiguous() for name, value in self.network.state_dict().items()}
        folder.mkdir(parents=True, exist_ok=True)
        if self.glove and not (folder / GLOVE).exists():
            self.glove.save(folder / "partial")
            (folder / "partial").replace(folder / GLOVE)
        for name, content in ((WEIGHTS, save(weights)), (CONFIG, json.dumps(config, indent=1).encode())):
            (folder / "partial").write_bytes(content)
            (folder / "partial").replace(folder / name)

    def inputs(self, view: View | None) -> tuple[Encoder, Batcher]:
        """An encoder and a batcher that share a new table of strings."""
        embed: Embed = self.glove or (view.embed if view else encoder.embed)
        table = StringTable(embed)
        return Encoder(self.settings, self.vocabulary, table), Batcher(self.settings, self._visual_answers, table)

    @cached_property
    def _visual_answers(self) -> Tensor:
        answers = self.vocabulary.answers
        embeddings = encoder.embed(answers) if self.glove else self.network.head.words.cpu()
        return shipped_lexicon().visual(answers, embeddings)


def _network(settings: Settings, words: Tensor) -> Network:
    reasoner = build_reasoner(settings.reasoner, words.size(1), settings.region_channels, settings.regions in GRIDS)
    sizes = reasoner.out_channels, encoder.CHANNELS, SIGLIP_CHANNELS
    head = AnswerHead(*sizes, words, len(END_FEATURES), len(FACT_FEATURES), settings.reasoner.dropout)
    return Network(reasoner, head)


@torch.no_grad()
def inherit(model: Model, parent: Model) -> None:
    """Copy a parent's weights into a model whose vocabulary extends the parent's."""
    own = model.network.state_dict()
    for name, value in parent.network.state_dict().items():
        grown = name.startswith(("head.lin_word", "head.words"))
        if name not in own or (own[name][: len(value)] if grown else own[name]).shape != value.shape:
            raise KbvqaError(
                f"These settings change the shape of {name}, so {parent.name} cannot be fine-tuned with them."
            )
        (own[name][: len(value)] if grown else own[name]).copy_(value)
