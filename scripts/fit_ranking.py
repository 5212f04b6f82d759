"""Fit the weights by which retrieval ranks facts, on training questions that name their supporting fact."""

import json
from typing import Annotated

import numpy as np
import torch
import typer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from kb.console import StoreOption, note, run_command, track
from kb.retrieval import Index, Query
from kb.retrieval.ranking import CONTENT, END_FEATURES, WEIGHTS, WHOLE
from kb.store import open_store
from reasoning.data import open_dataset
from reasoning.inputs.cases import FACTS, CaseMaker
from reasoning.settings import Settings

STEPS, BATCH = 600, 32


def command(data: Annotated[str, typer.Option(help="fvqa:DIR")], store: StoreOption = None) -> None:
    """Raise each question's own fact among its candidates, and write kb/retrieval/ranking.json."""
    maker = CaseMaker(Settings())
    pairs = list(maker.pictures(open_dataset(data).questions("train")))
    texts = [question.text for question, _ in pairs]
    queries = Query.of(texts, [tree.phrases for tree in maker.parser.parse(texts)])
    with open_store(store) as opened:
        view = Index(opened).current()
    ends, facts, gold = [], [], []
    for (question, picture), query in track(list(zip(pairs, queries, strict=True)), "Searching"):
        assert picture
        hits = view.search(query, picture.sight, limit=10_000)
        triples = [(fact.subject, fact.relation, fact.target) for fact in hits.facts]
        if question.fact in triples:
            ends.append(torch.from_numpy(hits.end_features))
            facts.append(torch.from_numpy(hits.fact_features))
            gold.append(triples.index(question.fact))
    weights, rank = fit(ends, facts, torch.tensor(gold))
    rounded = (f"{json.dumps(name)}: {np.round(w.tolist(), 2).tolist()}" for name, w in weights.items())
    WEIGHTS.write_text("{\n" + ",\n".join(rounded) + "\n}\n")
    found = {f"in the first {k}": int((rank < k).sum()) for k in (1, 10, FACTS)}
    note(f"Of {len(pairs)} questions' facts, {len(gold)} are candidates, and {found}")


def fit(ends: list[Tensor], facts: list[Tensor], gold: Tensor) -> tuple[dict[str, Tensor], Tensor]:
    """The weights, and the rank that they give each right fact."""
    torch.manual_seed(0)
    end, fact = pad_sequence(ends, batch_first=True), pad_sequence(facts, batch_first=True)
    padding = torch.arange(end.size(1)) >= torch.tensor([len(own) for own in ends])[:, None]
    content = fact[:, 0, CONTENT]
    mix = torch.stack([1 - content, content], dim=1)
    widths = {"seen end": len(END_FEATURES), "other end": len(END_FEATURES), "fact": CONTENT}
    weights = {name: torch.zeros(2, width) for name, width in widths.items()}
    weights["seen end"][:, WHOLE] = 1  # This tells the two ends apart.
    for part in weights.values():
        part.requires_grad_()

    def scores(rows: Tensor) -> Tensor:
        of_seen, of_other, of_fact = ((mix[rows] @ part)[:, :, None] for part in weights.values())
        seen, other = ((end[rows].flatten(1, 2) @ part).view(len(rows), -1, 2) for part in (of_seen, of_other))
        return (seen + other.flip(2) + fact[rows, :, :CONTENT] @ of_fact).masked_fill(padding[rows, :, None], -1e4)

    optimiser = torch.optim.AdamW(weights.values(), 0.15, weight_decay=0.003)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for _ in range(STEPS):
        rows = torch.randint(len(gold), [BATCH])
        apart = sum(part.diff(dim=0).square().sum() for part in weights.values())  # Few questions have no content.
        (torch.nn.functional.cross_entropy(scores(rows).logsumexp(2), gold[rows]) + 0.002 * apart).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    best = scores(torch.arange(len(gold))).amax(2)
    return weights, (best > best.gather(1, gold[:, None])).sum(1)


if __name__ == "__main__":
    run_command(command)
