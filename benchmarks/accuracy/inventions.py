"""Whether a fact added today is the answer today: model-written facts that no model can know, about real photos."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import fmean

from kb.console import track
from reasoning.answering import Answerer
from reasoning.data import Question, answer_key

SYLLABLES = ("zor", "blat", "quim", "vex", "dro", "nak", "plo", "thur", "gim", "wib", "sna", "krel", "mun", "yol")
VERBS = ("guard", "repair", "summon", "inspect", "haunt", "unlock", "defend", "govern", "enchant")
NOUNS = ("archive", "beacon", "engine", "ledger", "orchard", "portal", "relic", "tower", "vault", "festival")
FORMS = (
    ("UsedFor", "{verb}ing the {name} {noun}", "Which one here {verb}s the {name} {noun}?", "What does this {verb}?"),
    (
        "CapableOf",
        "{verb} a {name} {noun}",
        "What here is able to {verb} a {name} {noun}?",
        "What is it able to {verb}?",
    ),
    ("AtLocation", "{name} {noun}", "What in the photo is kept at the {name} {noun}?", "At which {noun} is this kept?"),
    ("{verb}s", "{name} {noun}", "Which thing shown {verb}s the {name} {noun}?", "What does the thing shown {verb}?"),
)
"""A relation, its target, a question for the subject and one for the target."""


@dataclass(frozen=True)
class Invention:
    image: Path
    fact: tuple[str, str, str]
    for_subject: str
    for_target: str
    names_of_subject: tuple[str, ...]
    name: str


def invent(questions: Iterable[Question], count: int) -> Iterator[Invention]:
    """One fact for each of some photos, about the thing that answers an FVQA question like "Which object here ...?"."""
    things = {
        question.image: (question.fact[0], question.answers[0])
        for question in questions
        if question.image and question.fact and "object" in question.text
        if answer_key(question.fact[0]) == answer_key(question.answers[0])
    }
    random, photos = Random(0), list(things)
    for number in range(count):
        image = photos[number % len(photos)]
        words = {
            "verb": random.choice(VERBS),
            "noun": random.choice(NOUNS),
            "name": "".join(random.sample(SYLLABLES, 2)),
        }
        relation, target, *asking = (text.format(**words) for text in random.choice(FORMS))
        yield Invention(image, (things[image][0], relation, target), asking[0], asking[1], things[image], words["name"])


def measure(answerer: Answerer, questions: Iterable[Question], count: int = 100) -> dict[str, float]:
    """The percentage of answers that are right and cite the new fact. The store is edited, so it should be a copy."""
    store, subjects, targets = answerer.index.store, [], []
    for one in track(invent(questions, count), "Inventing", count):
        fact = store.add_fact(*one.fact)
        subject, target = answerer.ask([(one.image, one.for_subject), (one.image, one.for_target)], record=False)
        store.remove_fact(fact.id)
        cites = [fact.id in [cited.id for cited in answer.facts] for answer in (subject, target)]
        names = [*one.names_of_subject, answerer.model.vocabulary.wordings.get(fact.subject, fact.subject)]
        subjects.append(cites[0] and answer_key(subject.answer) in map(answer_key, names))
        targets.append(cites[1] and one.name in target.answer)
    return {"facts": count, "subject": 100 * fmean(subjects), "target": 100 * fmean(targets)}
