"""BLIP-VQA, a black box that can be consulted for what no fact settles."""

import functools
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from kb.pretrained import device, load_model, load_tokenizer
from reasoning.vision.backbones import to_tensor
from reasoning.vision.images import Photo

BLIP = "Salesforce/blip-vqa-base"
MEAN, STD = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
LONGEST_QUESTION, LONGEST_ANSWER = 128, 10


@dataclass(frozen=True)
class Opinion:
    answer: str
    probability: float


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
    """Loads at its first question, and remembers the last image."""

    def __init__(self) -> None:
        self._last: tuple[str, Tensor] | None = None

    @torch.no_grad()
    def __call__(self, photo: Photo, question: str) -> Opinion:
        """BLIP's own greedy answer, with the probability that it gives it."""
        tokenizer, model = _load()
        if self._last is None or self._last[0] != photo.sha256:
            self._last = photo.sha256, model.vision_model(to_tensor(photo.pixels, 384, MEAN, STD))[0]
        tokens = torch.tensor([tokenizer.encode(question).ids], device=device())
        asked = model.text_encoder(input_ids=tokens, encoder_hidden_states=self._last[1])[0]
        config = model.config.text_config
        output = model.text_decoder.generate(
            input_ids=tokens.new_full((1, 1), config.bos_token_id),
            encoder_hidden_states=asked,
            eos_token_id=config.sep_token_id,
            pad_token_id=config.pad_token_id,
            max_new_tokens=LONGEST_ANSWER,
            return_dict_in_generate=True,
            output_logits=True,
        )
        answer = output.sequences[0, 1:]
        probability = torch.cat(output.logits).float().softmax(dim=-1).gather(1, answer[:, None]).prod()
        return Opinion(tokenizer.decode(answer.tolist()), float(probability))
