"""The sizes and switches of the reasoners. Importing this does not import torch."""

from dataclasses import dataclass

KINDS = ("qgtskb", "ctgr", "flat", "blind")
CORE_FEATURES = ("refined", "coarse", "none")


@dataclass(frozen=True)
class ReasonerSettings:
    """Everything that shapes a reasoner. The defaults are small enough to train on a CPU."""

    kind: str = "qgtskb"
    """One of `KINDS`: the two models, the same inputs with no graph layers, or the question alone."""
    facts: bool = True
    """Whether the reasoner reads the retrieved facts."""
    shortcuts: bool = True
    """Whether words point at the regions that they name, and each QGTSKB node also reports straight to the answer."""
    word_channels: int = 128
    """The width of a projected word, name or fact, and of a tree node's word."""
    gru_channels: int = 64
    """The width of each direction of the question's GRU."""
    bidirectional: bool = True
    channels: int = 64
    """The width of QGTSKB's regions and their states, and of each direction of CTGR's BiTreeLSTMs."""
    fusion_channels: int = 128
    """The width of QGTSKB's z, and CTGR's d_tau, d_lk and d_gc."""
    out_channels: int = 256
    glimpses: int = 2
    """How many attentions a QGTSKB node has, and how many follow one another at each level of CTGR."""
    dropout: float = 0.2

    # QGTSKB
    attention_channels: int = 128
    """The width of c_v and c_w."""
    relation_kinds: int = 12
    """The width of a scene graph's edges."""
    sweeps: int = 1
    """How many times the tree is run. Later sweeps add learned links between nodes, which help on long questions."""

    # CTGR
    core_features: str = "refined"
    """One of `CORE_FEATURES`: the scene graph with its BiTreeLSTM branches, its labels alone, or only the regions."""
    filter_text: bool = True
    filter_image: bool = True
    """Whether core features are aligned and cut to the top K, and regions filtered by them."""
    bilinear: bool = True
    """Whether each word attends, or only their mean."""
    hierarchical: bool = True
    """Whether a core level guides a global one, or one level sees everything."""
    top_k_factor: float = 6.0
    """Lambda of eq. 6."""
    mean_core_words: float = 4.0
    """The mean number of core words in a question, of eq. 6."""
    branch_loss: float = 0.0
    """The weight of the loss that teaches the three branches a scene graph's labels from the regions."""

    def __post_init__(self) -> None:
        for name, allowed in (("kind", KINDS), ("core_features", CORE_FEATURES)):
            if getattr(self, name) not in allowed:
                raise ValueError(f"{name} is {getattr(self, name)!r}, not one of {', '.join(allowed)}")
        for name, value in vars(self).items():
            if name.endswith(("channels", "glimpses", "kinds", "sweeps", "factor", "words")) and value <= 0:
                raise ValueError(f"{name} is {value}, and must be above 0")
        if not 0 <= self.dropout < 1:
            raise ValueError(f"dropout is {self.dropout}, and must be at least 0 and below 1")

    @property
    def top_k(self) -> int:
        """K of CTGR's eq. 6."""
        return max(round(self.top_k_factor * self.mean_core_words), 1)


PAPER_SETTINGS = {
    "qgtskb": ReasonerSettings(
        kind="qgtskb",
        shortcuts=False,
        word_channels=300,
        gru_channels=512,
        channels=128,
        fusion_channels=128,
        attention_channels=2048,
        out_channels=1024,
        glimpses=1,
        dropout=0.0,
    ),
    "ctgr": ReasonerSettings(
        kind="ctgr",
        facts=False,
        shortcuts=False,
        word_channels=300,
        gru_channels=768,
        bidirectional=False,
        channels=512,
        fusion_channels=768,
        out_channels=768,
        glimpses=1,
        dropout=0.0,
        branch_loss=1.0,
    ),
}
"""Each paper's sizes. Those that a paper leaves out are listed in docs/models.md."""
