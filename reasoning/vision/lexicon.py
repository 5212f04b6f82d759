"""Names with their SigLIP text vectors, which say how visible any concept is without running SigLIP's text tower."""

import functools
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from kb.pretrained import fast_dtype
from kb.retrieval import Sight

PATH = Path(__file__).parent.parent / "weights" / "lexicon.safetensors"
FORMAT = "1"
SPREAD = 0.02
"""The usual standard deviation, over photos, of the similarity of a name to a photo."""


class Lexicon:
    """The common names have real vectors. A linear map from MiniLM's embedding estimates that of any other."""

    def __init__(self, path: Path = PATH) -> None:
        with safe_open(path, "pt") as file:
            self.names = tuple(json.loads(file.metadata()["names"]))
            self.vectors = file.get_tensor("vectors") * file.get_tensor("scale") / SPREAD
            self.from_text = file.get_tensor("from_text").float() / SPREAD
            self.usual_whole, self.usual_region = file.get_tensor("usual_look")
            self.usual_best_region = file.get_tensor("usual_best_region") / SPREAD
        self._fast_vectors = self.vectors.to(fast_dtype())
        self.rows = {name: row for row, name in enumerate(self.names)}

    @functools.cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.usual_best_region.numpy().tobytes()).hexdigest()

    def sight(self, look: Tensor) -> Sight:
        """How visible every concept is, from the (1 + regions, 768) SigLIP vectors of an image and its regions."""
        whole = look[0] - self.usual_whole
        scores = self._fast_vectors @ torch.cat([whole[None], look[1:] - self.usual_region]).T.to(self._fast_vectors)
        best_region = scores[:, 1:].float().amax(dim=1) - self.usual_best_region
        return Sight(self.names, torch.stack([scores[:, 0], best_region], dim=1).numpy(), self.from_text @ whole)

    def visual(self, names: Sequence[str], embeddings: Tensor) -> Tensor:
        """(names, 768): vectors whose product with a centred look is visibility, given the names' MiniLM embeddings."""
        rows = torch.tensor([self.rows.get(name, -1) for name in names], dtype=torch.long)
        return torch.where(rows[:, None] >= 0, self.vectors[rows], embeddings.float() @ self.from_text)


@functools.cache
def shipped_lexicon() -> Lexicon:
    return Lexicon()


def write_lexicon(path: Path, names: Sequence[str], siglip: Tensor, minilm: Tensor, looks: Tensor) -> None:
    """Write a lexicon from names' vectors in both spaces, and typical photos' looks (photos, 1 + regions, 768)."""
    vectors = siglip - siglip.mean(dim=0)
    scale = vectors.abs().amax(dim=1, keepdim=True) / 127
    usual = torch.stack([looks[:, 0].mean(dim=0), looks[:, 1:].mean(dim=(0, 1))])
    best_region = torch.stack([((look[1:] - usual[1]) @ vectors.T).amax(dim=0) for look in looks])
    ridge = minilm.T @ minilm + torch.eye(minilm.size(1))
    tensors = {
        "vectors": (vectors / scale).round().to(torch.int8),
        "scale": scale,
        "from_text": torch.linalg.solve(ridge, minilm.T @ vectors).half().contiguous(),
        "usual_look": usual,
        "usual_best_region": best_region.mean(dim=0),
    }
    save_file(tensors, path, metadata={"format": FORMAT, "names": json.dumps(list(names))})
