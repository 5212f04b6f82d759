"""Loading pretrained models, on the device and in the precision that suit this machine."""

import functools
import os
from collections.abc import Callable
from typing import Any, TypeVar

import torch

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


def load_model(architecture: Any, name: str) -> Any:
    """A frozen `transformers` model, ready to run."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    model = from_hub(architecture.from_pretrained, name, dtype=fast_dtype(), use_safetensors=True)
    return model.to(device()).eval().requires_grad_(False)
