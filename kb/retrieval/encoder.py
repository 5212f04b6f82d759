"""Sentence embeddings from sentence-transformers' all-MiniLM-L6-v2."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import normalize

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


@torch.no_grad()
def _embed_into(vectors: Tensor, texts: list[str]) -> None:
    # Texts of one length go together. There is then no padding, and no text's vector depends on its batch mates.
    tokenizer, model = _load()
    tokens = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
    rows_by_length = defaultdict(list)
    for row, ids in enumerate(tokens):
        rows_by_length[len(ids)].append(row)
    for length, rows in rows_by_length.items():
        size = TOKENS_A_BATCH // length
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            x = model.embeddings(torch.tensor([tokens[row] for row in batch], device=device()))
            pooled = model.encoder(x).last_hidden_state.float().mean(dim=1)
            vectors[batch] = normalize(pooled, dim=-1).half().cpu()
