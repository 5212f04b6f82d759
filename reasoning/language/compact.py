"""The shipped parser: Stanza's biaffine graph parser, small, and with no tagger or lemmatizer before it.

It reads lower-cased words. Each has a frozen pretrained vector, a learnt one if it is frequent, and a learnt vector of
its last letters, which goes where Stanza would put the lemma. All that pruning needs of a tagger is which words are
nouns, so the arc labels say that too.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from stanza.models.common.chuliu_edmonds import chuliu_edmonds_one_root
from stanza.models.common.vocab import ROOT_ID, UNK_ID, VOCAB_PREFIX, VOCAB_PREFIX_SIZE
from stanza.models.depparse.model import GraphParser
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from kb.errors import KbvqaError
from reasoning.language.trees import Arc
from reasoning.language.words import with_question_mark

FORMAT = 1
_BATCH_WORDS = 1024
_SHORTEST_STEM = 3


def suffix(word: str) -> str:
    return "0" if word[-1].isdigit() else word[-3:]


@dataclass
class Vocabulary:
    """The rows of the model's tables, after Stanza's reserved ones."""

    vectors: list[str]
    words: list[str]
    suffixes: list[str]
    labels: list[tuple[str, bool]]
    """A dependency label, and whether its word is a noun."""

    @cached_property
    def _rows(self) -> list[dict[str, int]]:
        tables = (self.vectors, self.words, self.suffixes)
        return [{unit: row for row, unit in enumerate(table, VOCAB_PREFIX_SIZE)} for table in tables]

    def encode(self, words: Sequence[str]) -> list[tuple[int, int, int]]:
        """The rows of the root and of each word in the three tables."""
        _, frequent, suffixes = self._rows
        rows = [(self._vector_row(w), frequent.get(w, UNK_ID), suffixes.get(suffix(w), UNK_ID)) for w in words]
        return [(ROOT_ID, ROOT_ID, ROOT_ID), *rows]

    def _vector_row(self, word: str) -> int:
        """An unknown word borrows the vector of its longest known start: "cubes" of "cube", "t-shirts" of "shirt"."""
        vectors = self._rows[0]
        if word in vectors:
            return vectors[word]
        last = word.rpartition("-")[2]
        starts = (last[:end] for end in range(len(last), _SHORTEST_STEM - 1, -1))
        return next((vectors[start] for start in starts if start in vectors), UNK_ID)

    def for_stanza(self) -> dict[str, list[Any]]:
        tables: dict[str, list[Any]] = {"word": self.words, "lemma": self.suffixes, "deprel": self.labels}
        return {name: VOCAB_PREFIX + table for name, table in tables.items()}


class _UnpaddedLSTM(nn.Module):
    """Runs one of Stanza's LSTMs on sentences of one length, where PyTorch has a fused kernel that packing forgoes."""

    def __init__(self, lstm: nn.LSTM) -> None:
        super().__init__()
        self.lstm = lstm

    def forward(self, packed: PackedSequence, lengths: list[int], start: Any) -> tuple[PackedSequence, Any]:
        states, last = self.lstm(packed.data.view(lengths[0], len(lengths), -1).transpose(0, 1), start)
        return PackedSequence(states.transpose(0, 1).flatten(0, 1), packed.batch_sizes), last


def equal_length_batches(lengths: Sequence[int], words: int) -> Iterator[list[int]]:
    """Positions of sentences, in batches of one length and about so many words. No batch needs padding."""
    groups = defaultdict(list)
    for position, length in enumerate(lengths):
        groups[length].append(position)
    for length, group in groups.items():
        count = -(-len(group) // max(1, words // length))
        yield from (group[start::count] for start in range(count))


def stanza_inputs(rows: Tensor, heads: Tensor, labels: Tensor | None = None) -> dict[str, Any]:
    """The arguments of Stanza's parser, in order, from rows (sentences, 1 + words, 3) and heads (sentences, words)."""
    vector, word, ending = rows.unbind(2)
    return {
        "word": word,
        "word_mask": torch.zeros_like(word, dtype=torch.bool),
        "wordchars": word.flatten(),  # Only its length is read, to average the loss.
        **dict.fromkeys(["wordchars_mask", "upos", "xpos", "ufeats"]),
        "pretrained": vector,
        "lemma": ending,
        "head": heads,
        "deprel": labels,
        "word_orig_idx": None,
        "sentlens": [word.size(1)] * len(word),
        "wordlens": None,
        "text": None,
    }


class CompactModel:
    """A vocabulary and Stanza's network, whose `settings` are Stanza's own."""

    def __init__(self, settings: dict[str, Any], vocabulary: Vocabulary, vectors: Tensor) -> None:
        self.settings = settings
        self.vocabulary = vocabulary
        self.network = GraphParser(settings, vocabulary.for_stanza(), emb_matrix=vectors).eval()
        stack = self.network.parserlstm
        stack.lstm = nn.ModuleList(_UnpaddedLSTM(layer.lstm) for layer in stack.lstm)

    @classmethod
    def load(cls, folder: Path) -> "CompactModel":
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        if config["format"] != FORMAT:
            raise KbvqaError(f"The parser in {folder} has format {config['format']}, and this version reads {FORMAT}.")
        weights = {name: tensor.float() for name, tensor in load_file(folder / "model.safetensors").items()}
        # Building the network draws random numbers, which must not shift a seeded run.
        with torch.random.fork_rng(devices=[]):
            model = cls(config["settings"], Vocabulary(**config["vocabulary"]), weights["pretrained_emb.weight"])
        model.network.load_state_dict(weights)
        return model

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        config = {"format": FORMAT, "settings": self.settings, "vocabulary": asdict(self.vocabulary)}
        (folder / "config.json").write_text(json.dumps(config, separators=(",", ":")), encoding="utf-8")
        weights = {name: tensor.half() for name, tensor in self.network.state_dict().items()}
        save_file(weights, folder / "model.safetensors")

    @torch.inference_mode()
    @torch.autocast("cpu", enabled=False)
    def __call__(self, questions: Sequence[Sequence[str]]) -> list[list[Arc]]:
        """One arc for each token of each question."""
        encoded = [self.vocabulary.encode(with_question_mark(tokens)) for tokens in questions]
        arcs: list[list[Arc]] = [[] for _ in questions]
        for batch in equal_length_batches([len(rows) for rows in encoded], _BATCH_WORDS):
            rows = torch.tensor([encoded[position] for position in batch])
            arc_scores, label_scores, *_ = self.network.forward_scores(**stanza_inputs(rows, heads=rows[:, 1:, 0]))
            for position, scores, labels in zip(batch, arc_scores.log_softmax(2), label_scores.numpy(), strict=True):
                end = len(questions[position]) + 1  # An added question mark takes no part in the tree.
                heads = chuliu_edmonds_one_root(scores.numpy()[:end, :end])[1:]
                best = labels[range(1, end), heads].argmax(1)
                arcs[position] = [
                    Arc(head - 1, *self.vocabulary.labels[label])
                    for head, label in zip(heads.tolist(), best.tolist(), strict=True)
                ]
        return arcs
