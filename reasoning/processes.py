"""Sharing work among several processes, on one machine or more."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import torch.distributed

from reasoning.data import Question

T = TypeVar("T")


def share(questions: Iterable[Question], rank: int, size: int) -> Iterator[tuple[int, Question]]:
    """One process's questions, with their places. An image's questions stay together, so it is looked at once."""
    owners: dict[str, int] = {}
    for place, question in enumerate(questions):
        if size == 1 or owners.setdefault(question.image_key, len(owners) % size) == rank:
            yield place, question


class Team:
    """This process and its peers, which Lightning starts by running the same command again."""

    def __init__(self, devices: int = 1, nodes: int = 1) -> None:
        self.rank, self.size = 0, devices * nodes
        if self.size > 1:
            from lightning import Fabric

            from reasoning.distributed import Evaluating, plan_meeting

            plan_meeting(nodes)
            fabric = Fabric(devices=devices, num_nodes=nodes, strategy=Evaluating())
            fabric.launch()
            self.rank = fabric.global_rank

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def share(self, questions: Iterable[Question]) -> Iterator[tuple[int, Question]]:
        return share(questions, self.rank, self.size)

    def gather(self, value: T) -> list[T]:
        """Every process's value."""
        values = [value] * self.size
        if self.size > 1:
            torch.distributed.all_gather_object(values, value)
        return values
