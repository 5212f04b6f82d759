"""The frozen networks that turn pixels into vectors."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import normalize

from kb.errors import KbvqaError
from kb.pretrained import device, fast_dtype, load_model, load_tokenizer

SIGLIP = "google/siglip2-base-patch16-224"
SIGLIP_CHANNELS, SIGLIP_TOKENS = 768, 64
IMAGENET = {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}


def to_tensor(image: Image.Image, size: int, mean: Sequence[float], std: Sequence[float]) -> Tensor:
    """(1, 3, size, size): the image squashed to a square, standardised, and ready for a frozen model."""
    pixels = torch.from_numpy(np.array(image.resize((size, size), Image.Resampling.BILINEAR))) / 255
    pixels = (pixels - torch.tensor(mean)) / torch.tensor(std)
    return pixels[None].permute(0, 3, 1, 2).to(device(), fast_dtype())


def grid_boxes(side: int) -> Tensor:
    """(side * side, 4): the cells of a grid in row order, as left, top, right and bottom from 0 to 1."""
    corner = torch.cartesian_prod(torch.arange(side), torch.arange(side)).flip(1)
    return torch.cat([corner, corner + 1], dim=1) / side


def overlap(boxes: Tensor, others: Tensor) -> Tensor:
    """(boxes, others): the area that each pair has in common."""
    low = torch.maximum(boxes[:, None, :2], others[None, :, :2])
    high = torch.minimum(boxes[:, None, 2:], others[None, :, 2:])
    return (high - low).clamp(min=0).prod(dim=-1)


class Siglip:
    """SigLIP 2's image tower."""

    def __init__(self) -> None:
        from transformers import SiglipVisionModel

        self.model = load_model(SiglipVisionModel, SIGLIP)
        for layer in self.model.encoder.layers:
            # Within 0.0005 of the tanh form that SigLIP was trained with, and several times faster on a CPU.
            layer.mlp.activation_fn = torch.nn.GELU()

    def patches(self, image: Image.Image) -> Tensor:
        """(1, 196, 768): one vector for each 16 x 16 patch."""
        x = self.model.embeddings(to_tensor(image, 224, mean=(0.5,), std=(0.5,)))
        return self.model.post_layernorm(self.model.encoder(x).last_hidden_state)

    def pool(self, patches: Tensor, boxes: Tensor) -> Tensor:
        """(boxes, 768): a unit vector for each box, in the space that SigLIP shares with text.

        SigLIP's own pooling head attends to the patches inside the box alone, so a region costs no second pass
        through the tower. For the box of the whole image this is SigLIP's usual image vector.
        """
        head = self.model.head
        share = overlap(boxes, grid_boxes(14)) * 14**2
        mask = torch.where(share > 0, share.log(), -1e4).to(patches)
        x = head.attention(head.probe.expand(1, len(boxes), -1), patches, patches, attn_mask=mask, need_weights=False)[
            0
        ]
        return normalize((x + head.mlp(head.layernorm(x)))[0].float(), dim=-1).cpu()


def siglip_text(texts: Sequence[str]) -> Tensor:
    """(texts, 768): unit vectors from SigLIP 2's text tower, which only the building of a lexicon needs."""
    from transformers import SiglipTextModel

    from kb.console import track

    tokenizer, model = load_tokenizer(SIGLIP, SIGLIP_TOKENS), load_model(SiglipTextModel, SIGLIP)
    tokenizer.enable_padding(length=SIGLIP_TOKENS)  # SigLIP reads the last position, so it needs all its padding.
    chunks = torch.tensor([text.ids for text in tokenizer.encode_batch(list(texts))], device=device()).split(32)
    vectors = [model(chunk).pooler_output.float().cpu() for chunk in track(chunks, "Embedding names")]
    return normalize(torch.cat(vectors), dim=-1)


class ResnetConv4:
    """The 14 x 14 x 1024 feature map of a ResNet's fourth stage, as in the QGTSKB paper."""

    def __init__(self, name: str) -> None:
        import timm

        try:
            model = timm.create_model(f"{name}.a1_in1k", pretrained=True, features_only=True, out_indices=[3])
        except (OSError, RuntimeError) as error:
            raise KbvqaError(f"cannot load the weights of {name}: {str(error).splitlines()[0]}") from error
        self.model = model.to(device(), fast_dtype()).eval().requires_grad_(False)

    def __call__(self, image: Image.Image) -> Tensor:
        """(196, 1024), in row order."""
        return self.model(to_tensor(image, 224, **IMAGENET))[0][0].flatten(1).T.float().cpu()
