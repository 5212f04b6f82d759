"""The answers that a model can give, numbered as the answer head's slots."""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence

from reasoning.data import answer_key, normalise_answer
from reasoning.models.head import UNKNOWN

NO_ANSWERS = frozenset({"something", "someone", "somebody", "thing", "things", "it", "he", "she", "they", "you"})
"""ConceptNet says that "something" can bark."""


@functools.lru_cache(maxsize=200_000)
def spellings(answer: str) -> tuple[str, str]:
    """An answer normalised, and its stem, which "a dog" and "Dogs" share."""
    plain = normalise_answer(answer) or answer.lower()
    return plain, answer_key(plain) or plain


class Vocabulary:
    """The answers that the classifier knows, commonest first after the empty `UNKNOWN` and `ABSENT`.

    `wordings` has what people say for a concept whose own name they avoid, such as "cow" for "cattle".
    """

    def __init__(self, answers: Sequence[str] = ("", ""), wordings: Mapping[str, str] | None = None) -> None:
        self.answers, self.wordings = list(answers), dict(wordings or {})
        self._exact = {answer: slot for slot, answer in enumerate(answers)}
        self._by_stem = {spellings(answer)[1]: slot for slot, answer in reversed(list(enumerate(answers)))}

    def __len__(self) -> int:
        return len(self.answers)

    def extended(self, counts: Counter[str], size: int, wordings: Mapping[str, str]) -> "Vocabulary":
        """With those of the `size` commonest answers that it lacks. Its own keep their slots."""
        ranked = sorted(counts, key=lambda answer: (-counts[answer], answer))[:size]
        new = (answer for answer in ranked if answer not in self._exact)
        return Vocabulary([*self.answers, *new], {**self.wordings, **wordings})

    def slot(self, answer: str) -> int:
        plain, stem = spellings(answer)
        return self._exact.get(plain) or self._by_stem.get(stem, UNKNOWN)


class Slots:
    """One question's answers: the vocabulary's, then its own. With choices, only those can answer."""

    def __init__(self, vocabulary: Vocabulary, choices: Sequence[str] = ()) -> None:
        self._vocabulary, self.closed = vocabulary, bool(choices)
        self._own: list[str] = []
        self._exact_own: dict[str, int] = {}
        self._own_by_stem: dict[str, int] = {}
        for choice in choices:
            self._add(choice)

    def find(self, answer: str) -> int:
        """The slot of an answer or, failing that, of one with the same stem, or else `UNKNOWN`."""
        plain, stem = spellings(answer)
        if self.closed or plain in self._exact_own:
            return self._exact_own.get(plain) or self._own_by_stem.get(stem, UNKNOWN)
        return self._vocabulary.slot(answer) or self._own_by_stem.get(stem, UNKNOWN)

    def offer(self, answer: str, exactly: bool = False) -> int:
        """The slot of a further answer, which is made if need be, or -1 if it is not among the choices.

        With `exactly`, "skiing" does not settle for the slot of "skis".
        """
        slot = self.find(answer)
        if self.closed:
            return slot or -1
        if slot and not (exactly and spellings(self[slot])[0] != spellings(answer)[0]):
            return slot
        return self._add(answer)

    def offer_concept(self, name: str) -> int:
        """The slot of a fact's end, as people word it, unless a choice has the concept's own name."""
        if name in NO_ANSWERS:
            return -1
        wording = self._vocabulary.wordings.get(name, name)
        return (self.closed and self.find(name)) or self.offer(wording)

    def _add(self, answer: str) -> int:
        slot, (plain, stem) = len(self), spellings(answer)
        self._own.append(answer)
        self._exact_own.setdefault(plain, slot)
        self._own_by_stem.setdefault(stem, slot)
        return slot

    def __len__(self) -> int:
        return len(self._vocabulary) + len(self._own)

    def __getitem__(self, slot: int) -> str:
        known = self._vocabulary.answers
        return known[slot] if slot < len(known) else self._own[slot - len(known)]
