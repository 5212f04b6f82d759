"""An answer that says in words how far to trust it."""

from dataclasses import dataclass
from html import escape

from kbvqa.tables import Table, as_html
from reasoning import answers

UNSURE = "The model is unsure: take these as guesses."
NO_FACT = {
    "image": "No fact supports this answer: the image and the question give it without one.",
    "prior": "No fact supports this answer: it came from the prior, BLIP, which cannot say why.",
}


@dataclass(frozen=True)
class Answer(answers.Answer):
    """The best answer to a question, the next best, and the facts that it rests on."""

    notes: tuple[str, ...]
    """Sentences that say so if the model is unsure, or if no fact supports the answer."""

    @classmethod
    def of(cls, plain: answers.Answer) -> "Answer":
        notes = UNSURE if plain.unsure else None, NO_FACT.get(plain.basis)
        return cls(**vars(plain), notes=tuple(filter(None, notes)))

    def runners_up(self) -> str:
        return ", ".join(f"{other.answer} ({other.confidence:.0%})" for other in self.alternatives)

    def _repr_html_(self) -> str:
        lines = [
            escape(self.question),
            f'<strong style="font-size: 1.5em">{escape(self.answer)}</strong> with {self.confidence:.0%} confidence',
            self.alternatives and f"Alternatives: {escape(self.runners_up())}",
            *(f"<em>{escape(note)}</em>" for note in self.notes),
            self.id and f"Recorded as <code>{escape(self.id)}</code>",
        ]
        facts = Table(self.facts)._repr_html_() if self.facts else ""
        return as_html("div", "".join(f"<p>{line}</p>" for line in lines if line) + facts)
