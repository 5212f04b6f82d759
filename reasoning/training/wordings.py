"""Learning what people call the concepts that answer their questions."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from kb.retrieval.encoder import embed
from reasoning.data import Question
from reasoning.inputs.encoding import answering_end
from reasoning.inputs.vocabulary import spellings

SYNONYM, INFLECTION = 0.55, 0.85
"""How similar a wording must be to the name if two facts bear it out, and if only one does."""


def usual_wordings(questions: Iterable[Question]) -> dict[str, str]:
    """For each fact's end that is mostly answered in other words, those words: "donut" for "doughnut"."""
    said = defaultdict[str, Counter[str]](Counter)
    for fact, (answer, stem) in dict.fromkeys((one.fact, spellings(one.answers[0])) for one in questions if one.fact):
        name = fact[2 * answering_end(fact, answer)]
        said[name][name if stem == spellings(name)[1] else answer] += 1
    wordings = {}
    for name, counts in said.items():
        answer, facts = counts.most_common(1)[0]
        if facts > counts[name]:
            own, theirs = embed([name, answer]).float()
            if own @ theirs >= (SYNONYM if facts > 1 else INFLECTION):
                wordings[name] = answer
    return wordings
