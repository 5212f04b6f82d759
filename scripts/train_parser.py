"""Train the compact question parser with Stanza's trainer, or measure one: python -m scripts.train_parser --help."""

import random
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import torch
import typer
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from stanza.models.common.vocab import VOCAB_PREFIX_SIZE
from stanza.models.depparse.trainer import GraphTrainer
from torch import Tensor

from kb.console import note, print_json, run_command
from reasoning.language.compact import CompactModel, Vocabulary, equal_length_batches, stanza_inputs, suffix
from reasoning.language.parser import COMPACT_FOLDER, Attach
from reasoning.language.trees import Arc
from scripts.treebank import Sentence, attachment_scores, read_treebank
from scripts.visual_questions import visual_question

SETTINGS: dict[str, Any] = {
    "word_emb_dim": 32,
    "tag_emb_dim": 0,
    "char": False,
    "pretrain": True,
    "transformed_dim": 112,
    "hidden_dim": 128,
    "num_layers": 3,
    "deep_biaff_hidden_dim": 80,
    "linearization": False,
    "distance": False,
    "dropout": 0.25,
    "rec_dropout": 0,
    "word_dropout": 0.05,
    "optim": "adam",
    "lr": 0.003,
    "beta2": 0.95,
    "weight_decay": 0.0,
    "max_grad_norm": 1.0,
}
VECTORS_FROM = "sentence-transformers/all-MiniLM-L6-v2"
VECTOR_SIZE = 128
BATCH_WORDS = 640
LONGEST_SENTENCE = 50
RAREST_WORD = 5
QUESTION_REPEATS = 3
ATIS_SHARE = 0.35
"""Atis is repetitive, so each epoch takes a new sample of it."""
VISUAL_QUESTIONS = 2000
"""How many generated questions join each epoch of the second half."""
LAST_EPOCHS = 3
"""The held-out questions are too few to rank distant epochs, so they choose among these, once the rate has decayed."""


def word_vectors() -> tuple[list[str], Tensor]:
    """MiniLM's input embeddings of whole words, reduced to their main components, after Stanza's reserved rows."""
    pieces = Path(hf_hub_download(VECTORS_FROM, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    table = load_file(hf_hub_download(VECTORS_FROM, "model.safetensors"))["embeddings.word_embeddings.weight"]
    rows = {piece: row for row, piece in enumerate(pieces) if piece.isascii() and (piece.isalnum() or len(piece) == 1)}
    vectors = torch.nn.functional.normalize(table[list(rows.values())])
    vectors -= vectors.mean(0)
    vectors = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[:VECTOR_SIZE].T
    return list(rows), torch.cat([torch.zeros(VOCAB_PREFIX_SIZE, VECTOR_SIZE), vectors / vectors.std()])


def new_model(sentences: list[Sentence]) -> CompactModel:
    def frequent(units: Iterable[Any]) -> list[Any]:
        return [unit for unit, count in Counter(units).most_common() if count >= RAREST_WORD]

    words = [word for sentence in sentences for word in sentence.tokens]
    labels = frequent((arc.label, arc.noun) for sentence in sentences for arc in sentence.arcs)
    known, vectors = word_vectors()
    return CompactModel(SETTINGS, Vocabulary(known, frequent(words), frequent(map(suffix, words)), labels), vectors)


def as_question(sentence: Sentence) -> Sentence:
    """Add the question mark that Atis lacks and that the parser always sees in use."""
    root = [arc.head for arc in sentence.arcs].index(-1)
    return Sentence(f"{sentence.text}?", [*sentence.tokens, "?"], [*sentence.arcs, Arc(root, "punct", False)])


def stanza_batch(sentences: list[Sentence], vocabulary: Vocabulary) -> list[Any]:
    label_ids = {label: row for row, label in enumerate(vocabulary.labels, VOCAB_PREFIX_SIZE)}
    ignored = VOCAB_PREFIX_SIZE - 1
    rows = torch.tensor([vocabulary.encode(sentence.tokens) for sentence in sentences])
    heads = torch.tensor([[arc.head + 1 for arc in sentence.arcs] for sentence in sentences])
    labels = torch.tensor([[label_ids.get(arc[1:], ignored) for arc in sentence.arcs] for sentence in sentences])
    batch = list(stanza_inputs(rows, heads, labels).values())
    batch.insert(11, None)  # Where Stanza's trainer looks for the sentences' order before sorting.
    return batch


def train(treebanks: Path, out: Path, epochs: int, seed: int) -> None:
    rng = random.Random(seed)
    torch.manual_seed(seed)
    ewt = [s for s in read_treebank(treebanks / "en_ewt-ud-train.conllu.gz") if len(s.tokens) <= LONGEST_SENTENCE]
    atis = [as_question(sentence) for sentence in read_treebank(treebanks / "en_atis-ud-train.conllu.gz")]
    questions = [sentence for sentence in ewt if sentence.is_question]
    held_out = questions[::6]
    ewt = [sentence for sentence in ewt + questions * (QUESTION_REPEATS - 1) if sentence not in held_out]

    model = new_model(ewt + atis)
    trainer = GraphTrainer(args=SETTINGS, model=model.network)
    best = 0.0
    for epoch in range(epochs):
        sentences = ewt + rng.sample(atis, int(ATIS_SHARE * len(atis)))
        if epoch >= epochs // 2:
            sentences += [visual_question(rng) for _ in range(VISUAL_QUESTIONS)]
        rng.shuffle(sentences)
        batches = list(equal_length_batches([len(sentence.tokens) for sentence in sentences], BATCH_WORDS))
        rng.shuffle(batches)
        for step, batch in enumerate(batches):
            done = (epoch + step / len(batches)) / epochs
            for optimizer in trainer.optimizer.values():
                optimizer.param_groups[0]["lr"] = SETTINGS["lr"] * min(100 * done, 1, 1.5 * (1 - done))
            with torch.autocast("cpu", enabled=torch.cpu.get_capabilities().get("avx512_bf16", False)):
                trainer.update(stanza_batch([sentences[position] for position in batch], model.vocabulary))
        model.network.eval()
        uas = attachment_scores(model, held_out)["uas"]
        note(f"Epoch {epoch + 1}: UAS {uas:.1f} on {len(held_out)} held-out questions")
        if epoch >= epochs - LAST_EPOCHS and uas >= best:
            best = uas
            model.save(out)


def measure(treebanks: Path, model: Attach) -> dict[str, float]:
    sentences = [s for part in ("dev", "test") for s in read_treebank(treebanks / f"en_ewt-ud-{part}.conllu.gz")]
    questions = [sentence for sentence in sentences if sentence.is_question]
    return {"questions": len(questions), **attachment_scores(model, questions)}


def main(
    treebanks: Annotated[Path, typer.Argument(help="A folder of UD English EWT and Atis files, as .conllu.gz.")],
    folder: Annotated[Path, typer.Option(help="The parser's folder.")] = COMPACT_FOLDER,
    only_measure: Annotated[bool, typer.Option("--measure", help="Score the parser there, and do not train.")] = False,
    epochs: int = 40,
    seed: int = 0,
) -> None:
    """Train the compact parser, then score it from raw text on the questions of EWT's dev and test files."""
    if not only_measure:
        train(treebanks, folder, epochs, seed)
    print_json(measure(treebanks, CompactModel.load(folder)))


if __name__ == "__main__":
    run_command(main)
