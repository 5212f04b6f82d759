"""Loading pretrained models, on the device and in the precision that suit this machine."""

import functools
import os
from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from kb.console import note
from kb.errors import KbvqaError

T = TypeVar("T")


def device() -> torch.device:
    """This process's GPU, or the CPU."""
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("cpu")


@functools.cache
def fast_dtype() -> torch.dtype:
    """bfloat16 where the processor has instructions for it. Emulated, it is slower than float32."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def from_hub(load: Callable[..., T], name: str, **options: Any) -> T:
    """Call a Hugging Face loader. The local cache is tried first, so that only the first run needs a network."""
    try:
        return load(name, local_files_only=True, **options)
    except OSError:
        note(f"Downloading {name}")
    try:
        return load(name, **options)
    except OSError as error:
        raise KbvqaError(f"cannot download {name} from huggingface.co: {str(error).splitlines()[0]}") from error


def load_tokenizer(name: str, most_tokens: int) -> Any:
    """A model's `tokenizers.Tokenizer`, which cuts long texts and does not pad."""
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(from_hub(hf_hub_download, name, filename="tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_tokens)
    return tokenizer


def load_model(architecture: Any, name: str) -> Any:
    """A frozen `transformers` model, ready to run."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    model = from_hub(architecture.from_pretrained, name, dtype=fast_dtype(), use_safetensors=True)
    model = model.to(device()).eval().requires_grad_(False)
    if device().type == "cpu" and fast_dtype() == torch.bfloat16:
        for parent in list(model.modules()):
            for part, child in list(parent.named_children()):
                if type(child) is nn.Linear:
                    setattr(parent, part, PackedLinear(child))
    return model


class PackedLinear(nn.Module):
    """A frozen linear layer with its weights in oneDNN's layout, into which `nn.Linear` copies them at every call."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed, self.bias = torch.ops.mkldnn._reorder_linear_weight(linear.weight), linear.bias

    def forward(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self.packed, self.bias, "none", [], "")
