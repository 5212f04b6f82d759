"""BLIP-VQA, a black box that can be consulted for what no fact settles."""

import functools
import re
from typing import Any

import torch
from torch import Tensor, nn

from kb.pretrained import device, load_model, load_tokenizer
from reasoning.vision.backbones import to_tensor
from reasoning.vision.images import Photo

BLIP = "Salesforce/blip-vqa-base"
MEAN, STD = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
LONGEST_QUESTION, LONGEST_ANSWER = 128, 10
REMEMBERED_IMAGES = 100
CANDIDATES, LEAST_PROBABILITY = 6, 0.01

Opinion = dict[str, float]
"""Answers with their probabilities. The first is the one that BLIP would give by itself."""


class _OncePerImage(nn.Module):
    """A projection of the image's patches, which is most of the cost of a further question about that image."""

    def __init__(self, projection: nn.Module) -> None:
        super().__init__()
        self.projection = projection
        self._last: tuple[Tensor, Tensor] | None = None

    def forward(self, patches: Tensor) -> Tensor:
        last = self._last
        if last is None or last[0] is not patches:
            last = self._last = patches, self.projection(patches)
        return last[1]


@functools.cache
def _load() -> tuple[Any, Any]:
    from transformers import BlipForQuestionAnswering

    model = load_model(BlipForQuestionAnswering, BLIP)
    for layer in model.text_encoder.encoder.layer:
        attention = layer.crossattention.self
        attention.key, attention.value = _OncePerImage(attention.key), _OncePerImage(attention.value)
    return load_tokenizer(BLIP, LONGEST_QUESTION), model


class Blip:
    """Loads at its first question, and remembers the latest images."""

    def __init__(self) -> None:
        self._seen: dict[str, Tensor] = {}

    @torch.no_grad()
    def __call__(self, photo: Photo, question: str) -> Opinion:
        """BLIP's likeliest first words, each finished greedily."""
        tokenizer, model = _load()
        if photo.sha256 not in self._seen:
            self._seen[photo.sha256] = model.vision_model(to_tensor(photo.pixels, 384, MEAN, STD))[0]
            if len(self._seen) > REMEMBERED_IMAGES:
                del self._seen[next(iter(self._seen))]
        tokens = torch.tensor([tokenizer.encode(question).ids], device=device())
        asked = model.text_encoder(input_ids=tokens, encoder_hidden_states=self._seen[photo.sha256])[0]
        config = model.config.text_config

        def next_word(answers: Tensor) -> Tensor:
            decoder, context = model.text_decoder, asked.expand(len(answers), -1, -1)
            states = decoder.bert(answers, encoder_hidden_states=context, is_decoder=True, use_cache=False)[0]
            return decoder.cls(states[:, -1]).float().softmax(dim=-1)

        first, words = next_word(tokens.new_full((1, 1), config.bos_token_id))[0].topk(CANDIDATES)
        kept = max(int((first >= LEAST_PROBABILITY).sum()), 1)
        answers, chances = [[config.bos_token_id, word] for word in words[:kept].tolist()], first[:kept].tolist()
        for _ in range(LONGEST_ANSWER - 1):
            if not (going := [row for row, answer in enumerate(answers) if answer[-1] != config.sep_token_id]):
                break
            best = next_word(tokens.new_tensor([answers[row] for row in going])).max(dim=-1)
            for row, chance, word in zip(going, best.values.tolist(), best.indices.tolist(), strict=True):
                answers[row].append(word)
                chances[row] *= chance
        # WordPiece decodes "10:30" as "10 : 30".
        texts = (re.sub(r" ([-':/]) ", r"\1", tokenizer.decode(answer[1:])) for answer in answers)
        return dict(zip(texts, chances, strict=True))
