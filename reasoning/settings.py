"""Everything that decides a run, and the presets. Importing this does not import torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from kb.errors import KbvqaError
from reasoning.models.settings import KINDS, PAPER_SETTINGS, ReasonerSettings

GRIDS = {"siglip": 768, "resnet101": 1024, "resnet50": 1024}
DETECTORS = {"detr": 768, "maskrcnn": 1024, "maskrcnn-untrained": 1024}
"""The kinds of region features, with their widths."""

_CHOICES = {
    "regions": (*GRIDS, *DETECTORS),
    "scenes": ("predicted", "annotated"),
    "parser": ("compact", "stanford"),
    "schedule": ("cosine", "constant"),
    "precision": ("auto", "32-true", "bf16-mixed", "16-mixed"),
}


@dataclass(frozen=True)
class Settings:
    """What a model reads, and how it is trained."""

    reasoner: ReasonerSettings = field(default_factory=ReasonerSettings)
    regions: str = "siglip"
    """A key of `GRIDS`, or of `DETECTORS` for a scene graph."""
    scenes: str = "predicted"
    """With "annotated" the model learns from a data set's scene graphs, and never sees pixels."""
    parser: str = "compact"
    words: str = "minilm"
    """The word vectors: "minilm", or the path of a GloVe file."""
    answers: int = 2500
    """The size of the answer vocabulary."""
    open_pool: bool = True
    """False gives the papers' classifier: no fact's end can answer, and the head reads the reasoner alone."""

    epochs: int = 8
    batch_size: int = 64
    learning_rate: float = 1.2e-3
    weight_decay: float = 0.05
    schedule: str = "cosine"
    precision: str = "auto"
    """"auto" is mixed precision on a GPU and float32 on a CPU."""
    seed: int = 0
    held_out: float = 0.05
    """The share of the training images on which the best weights are chosen."""
    limit: int = 0
    """For a short trial, how many training questions to take from each data set. 0 takes all."""
    curriculum: bool = False
    """Begin with the shortest questions."""
    swap_colours: bool = False
    """Permute colour names in an annotated scene and its question together."""
    imagined: int = 1
    """How many times a question with a supporting fact is also asked of an imagined photo."""
    drills: int = 0
    """How many practice questions to write from the store's own facts."""
    inventions: int = 0
    """How many facts to make up, to practise answering from a new one."""

    def __post_init__(self) -> None:
        for name, allowed in _CHOICES.items():
            if getattr(self, name) not in allowed:
                raise ValueError(f"{name} is {getattr(self, name)!r}, not one of {', '.join(allowed)}")
        for name in ("answers", "epochs", "batch_size", "learning_rate"):
            if not getattr(self, name) > 0:
                raise ValueError(f"{name} must be above 0")
        counts = self.weight_decay, self.seed, self.limit, self.imagined, self.drills, self.inventions
        if not 0 <= self.held_out < 1 or min(counts) < 0:
            raise ValueError("held_out must be from 0 to below 1, and no setting can be negative")
        if self.regions in GRIDS and (self.annotated or self.reasoner.kind == "ctgr"):
            raise ValueError(f"a scene graph needs regions from one of {', '.join(DETECTORS)}")
        if self.swap_colours and not self.annotated:
            raise ValueError("colours can be swapped only in annotated scenes")

    @property
    def annotated(self) -> bool:
        return self.scenes == "annotated"

    @property
    def region_channels(self) -> int:
        return 0 if self.annotated or self.blind else (GRIDS | DETECTORS)[self.regions]

    @property
    def shares_space_with_words(self) -> bool:
        """Whether the regions are SigLIP's, so that the lexicon can say how visible a word is in each."""
        return self.regions in ("siglip", "detr") and self.words == "minilm" and self.region_channels > 0

    @property
    def blind(self) -> bool:
        return self.reasoner.kind == "blind"

    @property
    def facts(self) -> bool:
        return self.reasoner.facts and not self.blind

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """A copy with some settings, its own or the reasoner's, changed. Values may be text from a command line."""
        own = {part.name: getattr(self, part.name) for part in fields(self) if part.name != "reasoner"}
        current = own | vars(self.reasoner)
        if unknown := sorted(changes.keys() - current.keys()):
            raise KbvqaError(f"There is no setting {unknown[0]!r}. The settings are: {', '.join(sorted(current))}.")
        try:
            values = {name: _convert(name, value, type(current[name])) for name, value in changes.items()}
            reasoner = replace(self.reasoner, **{name: value for name, value in values.items() if name not in own})
            return replace(self, reasoner=reasoner, **{name: value for name, value in values.items() if name in own})
        except ValueError as error:
            raise KbvqaError(f"Bad setting: {error}.") from error

    def flat(self) -> dict[str, Any]:
        """Every setting by name, as `changed` takes them."""
        return vars(self.reasoner) | {name: value for name, value in vars(self).items() if name != "reasoner"}


def _convert(name: str, value: Any, kind: type) -> Any:
    try:
        return {"true": True, "false": False}[str(value).lower()] if kind is bool else kind(value)
    except (KeyError, ValueError):
        raise ValueError(f"{name} takes {'true or false' if kind is bool else kind.__name__}, not {value!r}") from None


def preset(model: str, name: str = "default") -> Settings:
    """The default settings of a model or, with the name "paper", those of its paper."""
    if model not in KINDS:
        raise KbvqaError(f"There is no model {model!r} to train. Choose one of {', '.join(KINDS)}.")
    if name == "default":
        return Settings(ReasonerSettings(kind=model), regions="detr" if model == "ctgr" else "siglip")
    if name != "paper" or model not in PAPER_SETTINGS:
        raise KbvqaError(f"There is no preset {name!r} for {model}. qgtskb and ctgr have 'default' and 'paper'.")
    paper = Settings(words="glove.6B.300d.txt", answers=3000, open_pool=False, imagined=0, epochs=12)
    paper = replace(paper, schedule="constant", weight_decay=0.0)
    if model == "qgtskb":
        return replace(paper, reasoner=PAPER_SETTINGS[model], regions="resnet101", batch_size=128, learning_rate=1e-4)
    return replace(paper, reasoner=PAPER_SETTINGS[model], regions="maskrcnn", batch_size=32, learning_rate=1e-3)
