import gzip
import random

import pytest
import torch

from reasoning.language.compact import CompactModel
from reasoning.language.parser import Parser
from reasoning.language.trees import LABEL_IDS, Arc
from scripts import train_parser
from scripts.treebank import Sentence, attachment_scores
from scripts.visual_questions import visual_question


def test_a_wrong_split_head_or_label_each_costs():
    gold = Sentence(
        "cats eat fish", ["cats", "eat", "fish"], [Arc(1, "nsubj", True), Arc(-1, "root", False), Arc(1, "obj", True)]
    )
    wrong = [Arc(2, "nsubj", True), Arc(-1, "root", False), Arc(1, "obl", True)]
    assert attachment_scores(lambda _: [wrong], [gold]) == pytest.approx({"uas": 200 / 3, "las": 100 / 3})
    hyphened = Sentence(
        "t-shirt", ["t", "-", "shirt"], [Arc(2, "compound", True), Arc(2, "punct", False), Arc(-1, "root", True)]
    )
    assert attachment_scores(lambda _: [[Arc(-1, "root", True)]], [hyphened])["uas"] == 0


def test_the_grammar_writes_whole_trees():
    rng = random.Random(0)
    for sentence in (visual_question(rng) for _ in range(500)):
        assert sentence.text == sentence.text.lower()
        assert [arc.label for arc in sentence.arcs if arc.head < 0] == ["root"]
        assert all(arc.label in LABEL_IDS for arc in sentence.arcs)


def test_training_learns_and_saves_a_parser(tmp_path, monkeypatch):
    rng = random.Random(0)
    sentences = [s for s in (visual_question(rng) for _ in range(600)) if len(s.tokens) == 7]
    conllu = "".join(
        f"# text = {sentence.text}\n"
        + "".join(
            f"{position}\t{token}\t_\t{'NOUN' if arc.noun else 'X'}\t_\t_\t{arc.head + 1}\t{arc.label}\n"
            for position, (token, arc) in enumerate(zip(sentence.tokens, sentence.arcs, strict=True), 1)
        )
        + "\n"
        for sentence in sentences
    )
    for name in ("ewt", "atis"):
        (tmp_path / f"en_{name}-ud-train.conllu.gz").write_bytes(gzip.compress(conllu.encode()))
    monkeypatch.setattr(train_parser, "word_vectors", lambda: ([], torch.zeros(4, 2)))
    monkeypatch.setattr(train_parser, "SETTINGS", train_parser.SETTINGS | {"num_layers": 1, "hidden_dim": 32})
    monkeypatch.setattr(train_parser, "VISUAL_QUESTIONS", 1)
    train_parser.train(tmp_path, tmp_path / "parser", epochs=20, seed=0)
    assert attachment_scores(CompactModel.load(tmp_path / "parser"), sentences)["uas"] > 60


def test_the_shipped_parser_reaches_its_target(data):
    assert train_parser.measure(data / "ud", Parser().attach)["uas"] >= 80
