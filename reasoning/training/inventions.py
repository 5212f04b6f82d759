"""Practice at answering from a fact that was added a moment ago.

Such a fact is unlike a data set's: its words may be new, its relation may be any verb, and the question often gives
only one word of it. These facts are made up from the store's own words, and are never written to the store.
"""

from collections.abc import Iterator
from random import Random

import polars as pl

from kb.facts import Fact, make_fact
from reasoning.data import Question
from reasoning.training.practice import NOUNS, kinds_of_things

_BY_VERB = (
    *("What does {this} {verb}?", "What can {this} {verb}?", "What might {this} {verb}?", "What will {this} {verb}?"),
    *("What is {this} meant to {verb}?", "What is {this} used to {verb}?", "What is {this} capable of {verbing}?"),
    *("What is {this} {verbing}?", "Which {noun} does {this} {verb}?", "{this} is able to {verb} what?"),
)
_DOES = (
    "Which {kind} here {verb}s {rest}?",
    "What in this picture can {verb} {rest}?",
    "What is for {verbing} {rest}?",
)
# A relation, its target, ways to ask for the subject, and ways to ask for the target.
FORMS = (
    ("UsedFor", "{verbing} {rest}", _DOES, _BY_VERB),
    ("CapableOf", "{verb} {rest}", _DOES, _BY_VERB),
    ("{verb}s", "{rest}", _DOES, _BY_VERB),
    (
        "AtLocation",
        "{rest}",
        ("Which {kind} here is found in {rest}?", "What in the image belongs in {rest}?"),
        ("In what {noun} is {this} found?", "Which {noun} is {this} stored in?", "Near which {noun} does {this} live?"),
    ),
    (
        "IsA",
        "{rest}",
        ("Which {kind} here is {rest}?",),
        ("What kind of {noun} is {this}?", "Which {noun} is {this}?"),
    ),
    (
        "HasA",
        "{rest}",
        ("Which {kind} here has {rest}?",),
        ("Which {noun} does {this} have?", "What {noun} has {this}?"),
    ),
    ("MadeOf", "{rest}", ("What here is made of {rest}?",), ("What sort of {noun} is {this} made from?",)),
)


def inventions(facts: pl.DataFrame, count: int, seed: int) -> Iterator[tuple[Fact, list[Question]]]:
    """New facts about things, each with a question for its target and, sometimes, one for its subject."""

    def words(relation: str, pattern: str) -> list[str]:
        found = facts.filter(pl.col("relation") == relation)["target"].str.extract(pattern)
        return found.drop_nulls().unique().sort().to_list()

    random, kinds = Random(seed), kinds_of_things(facts)
    things, verbs, nouns = sorted(kinds), words("CapableOf", r"^([a-z]{4,}) "), words("AtLocation", r"([a-z]{3,})$")
    for number in range(count if things and verbs and nouns else 0):
        thing, verb, noun = map(random.choice, (things, verbs, nouns))
        gibberish = "".join(random.choice(letters) for letters in ["bcdfgjklmnprstvwz", "aeiou", "lnrstx"] * 2)
        kind = kinds[thing] if kinds[thing] and random.random() < 0.5 else random.choice(NOUNS)
        parts = {
            "verb": verb,
            "verbing": f"{verb.removesuffix('e')}ing",
            "noun": noun,
            "rest": f"{random.choice(['the ', 'a ', ''])}{random.choice([gibberish, random.choice(nouns)])} {noun}",
            "kind": kind,
            "this": random.choice([f"this {kind}", f"the {kind} in the photo", "this", "it"]),
        }
        relation, target, for_subject, for_target = random.choice(FORMS[:3] + FORMS)
        fact = make_fact(thing, relation.format(**parts), target.format(**parts))
        triple, tags = (fact.subject, fact.relation, fact.target), {"drill": True, "visible": thing}
        asking = [(for_target, fact.target), (for_subject, thing)][: 1 + (random.random() < 0.3)]
        texts = [(random.choice(ways).format(**parts), (answer,)) for ways, answer in asking]
        yield fact, [Question(f"new {number}", text, None, "", right, fact=triple, tags=tags) for text, right in texts]
