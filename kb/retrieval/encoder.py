"""Sentence embeddings from sentence-transformers' all-MiniLM-L6-v2."""

import functools
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import normalize, scaled_dot_product_attention

from kb.console import track
from kb.pretrained import device, load_model, load_tokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
CHANNELS = 384
MAX_TOKENS = 128
TOKENS_A_BATCH = 1024
TEXTS_A_CHUNK = 20_000
REMEMBERED = 20_000

_remembered: dict[str, Tensor] = {}


@functools.cache
def _load() -> tuple[Any, Any]:
    from transformers import BertModel

    return load_tokenizer(MODEL, MAX_TOKENS), load_model(BertModel, MODEL)


def embed(texts: Sequence[str]) -> Tensor:
    """(texts, 384) unit vectors in float16, equal within rounding to `SentenceTransformer.encode`."""
    vectors = torch.empty(len(texts), CHANNELS, dtype=torch.float16)
    starts = range(0, len(texts), TEXTS_A_CHUNK)
    for start in track(starts, "Embedding") if len(starts) > 1 else starts:
        _embed_into(vectors[start : start + TEXTS_A_CHUNK], list(texts[start : start + TEXTS_A_CHUNK]))
    return vectors


def embed_again(texts: Sequence[str]) -> Tensor:
    """`embed` for texts that keep coming, such as "which" or "used for". The latest are remembered."""
    known = {text: vector for text in texts if (vector := _remembered.get(text)) is not None}
    if missing := [text for text in texts if text not in known]:
        known |= zip(missing, embed(missing), strict=True)
        if len(_remembered) > REMEMBERED:
            _remembered.clear()
        _remembered.update(known)
    return torch.stack([known[text] for text in texts]) if texts else embed([])


def _embed_into(vectors: Tensor, texts: list[str]) -> None:
    tokenizer, model = _load()
    tokens = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
    rows = sorted(range(len(texts)), key=lambda row: len(tokens[row]))
    ends = accumulate(len(tokens[row]) for row in rows)
    for _, pairs in groupby(zip(rows, ends, strict=True), lambda pair: pair[1] // TOKENS_A_BATCH):
        batch = [row for row, _ in pairs]
        runs = groupby((tokens[row] for row in batch), len)
        vectors[batch] = _encode(model, [torch.tensor(list(run), device=device()) for _, run in runs]).half().cpu()


@torch.no_grad()
def _encode(model: Any, groups: list[Tensor]) -> Tensor:
    """Mean-pooled BERT of groups (texts, tokens) of equally long texts.

    All tokens lie end to end, and only attention takes the groups apart. There is no padding, so no work is wasted
    and no text's vector depends on its batch mates.
    """

    def by_group(x: Tensor) -> list[Tensor]:
        parts = x.split([group.numel() for group in groups])
        return [part.unflatten(0, group.shape) for part, group in zip(parts, groups, strict=True)]

    positions = torch.cat([torch.arange(group.size(1)).repeat(len(group)) for group in groups]).to(device())
    ids = torch.cat([group.flatten() for group in groups])
    x = model.embeddings(ids[None], torch.zeros_like(ids)[None], positions[None])[0]
    for layer in model.encoder.layer:
        own = layer.attention.self
        heads = (by_group(lin(x).view(len(x), own.num_attention_heads, -1)) for lin in (own.query, own.key, own.value))
        attended = [
            scaled_dot_product_attention(*(part.transpose(1, 2) for part in parts))
            .transpose(1, 2)
            .reshape(-1, CHANNELS)
            for parts in zip(*heads, strict=True)
        ]
        x = layer.attention.output(torch.cat(attended), x)
        x = layer.output(layer.intermediate(x), x)
    return normalize(torch.cat([part.float().mean(dim=1) for part in by_group(x)]), dim=-1)
