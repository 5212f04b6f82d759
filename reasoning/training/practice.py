"""Practice at matching questions with facts, on photos that are imagined.

Most of the skill is in telling which fact a question describes, given what is visible, and needs no real photo. An
imagined one is a real photo's SigLIP vectors, moved towards the name of the thing that should be in it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from kb.retrieval.encoder import embed
from reasoning.data import Question
from reasoning.inputs.cases import Picture
from reasoning.inputs.encoding import answering_end
from reasoning.vision.features import FeatureCache
from reasoning.vision.lexicon import shipped_lexicon

VISIBILITY, VISIBILITY_SPREAD = 3.2, 1.3
"""How visible the thing that a question is about is in real photos, in the units of `Sight`."""
ABSENT_SHARE = 0.15
"""The share of questions that are also asked of a photo without the thing, where no answer is right."""
NO_ANSWER = ("",)

# {0} is the fact's target, and {1} its first word. The visible subject answers the first kind, the target the second.
ASKING_FOR_THE_THING = {
    "UsedFor": ("Which {noun} here is used for {0}?", "What in this photo is for {0}?", "What would you use to {0}?"),
    "CapableOf": ("Which {noun} here can {0}?", "What in the picture could {0}?", "Which {noun} {0}?"),
    "AtLocation": ("Which {noun} here is found in {0}?", "What would you see at {0}?"),
    "HasA": ("Which {noun} here has {0}?", "What has {0}?"),
    "HasProperty": ("Which {noun} here is {0}?", "What in this photo is {0}?"),
    "IsA": ("Which {noun} here is a {0}?", "What kind of {0} is this?"),
    "MadeOf": ("Which {noun} here is made of {0}?",),
    "Desires": ("Which {noun} here likes {0}?", "Who would want {0}?"),
}
ASKING_FOR_THE_REST = {
    "UsedFor": ("What does this {noun} {1}?", "What is this {noun} used to {1}?", "What is this {noun} for?"),
    "CapableOf": ("What does this {noun} {1}?", "What can this {noun} {1}?", "What can this {noun} do?"),
    "AtLocation": ("Where is this {noun} found?", "Where would you find this?"),
    "MadeOf": ("What is this {noun} made of?", "What is this made from?"),
    "Desires": ("What does this {noun} like?",),
}
NOUNS = ("thing", "object", "item", "one")
KINDS = ["animal", "bird", "vehicle", "food", "fruit", "vegetable", "drink", "tool", "instrument", "device", "plant"]


def kinds_of_things(facts: pl.DataFrame) -> dict[str, str]:
    """The visible concepts that have a use, a place or a kind, each with one of `KINDS` or else ""."""
    named = facts.filter(pl.col("subject").is_in(shipped_lexicon().names)).sort("id")
    things = named.filter(pl.col("relation").is_in(["UsedFor", "AtLocation"]))["subject"]
    kinds = named.filter(pl.col("relation") == "IsA", pl.col("target").is_in(KINDS))["subject", "target"]
    return dict.fromkeys(things, "") | dict(kinds.rows())


def drills(facts: pl.DataFrame, count: int, random: np.random.Generator) -> Iterator[Question]:
    """Questions written from the store's facts about things, whatever their source, over all relations alike."""
    kind_of = kinds_of_things(facts)
    usable = facts.filter(pl.col("subject").is_in(list(kind_of)), pl.col("relation").is_in(list(ASKING_FOR_THE_THING)))
    usable = usable.sort("id")
    if usable.is_empty():
        return
    chance = usable.select(pl.len().over("relation") ** -0.5).to_series().to_numpy()
    rows = random.choice(usable.height, min(count, usable.height), replace=False, p=chance / chance.sum())
    for number, (subject, relation, target) in enumerate(usable[rows]["subject", "relation", "target"].rows()):
        rest = relation in ASKING_FOR_THE_REST and random.random() < 0.4
        templates = (ASKING_FOR_THE_REST if rest else ASKING_FOR_THE_THING)[relation]
        template = str(random.choice([one for one in templates if " " in target or "{1}" not in one]))
        noun = kind_of[subject] if kind_of[subject] and random.random() < 0.7 else random.choice(NOUNS)
        text = template.format(target, target.split()[0], noun=noun)
        answer, fact = target if rest else subject, (subject, relation, target)
        yield Question(
            f"drill {number}", text, None, "", (answer,), fact=fact, tags={"drill": True, "visible": subject}
        )


def imagine(
    questions: Sequence[Question],
    photos: Sequence[str],
    features: FeatureCache,
    random: np.random.Generator,
    absent: float = ABSENT_SHARE,
) -> Iterator[tuple[Question, Picture]]:
    """Ask each question with a supporting fact of one of the photos, by its hash, with the fact's visible end added."""
    lexicon = shipped_lexicon()
    facts = [(question, question.fact) for question in questions if question.fact]
    # The visible end is the one that more questions share: many facts are about cats, and few about purring.
    shared = Counter(end for _, fact in facts for end in fact[::2])
    names = [question.tags.get("visible") or max(fact[::2], key=shared.__getitem__) for question, fact in facts]
    for (question, fact), name, vector in zip(facts, names, lexicon.visual(names, embed(names)), strict=True):
        sha256 = photos[int(random.integers(len(photos)))]
        photo = Picture(sha256, features[sha256])
        already = float(vector @ (photo.look[0] - lexicon.usual_whole))
        more = max(random.normal(VISIBILITY, VISIBILITY_SPREAD) - already, 0)
        yield question, Picture(sha256, photo.features, (vector * more / (vector @ vector)).numpy())
        if already < 0.5 and random.random() < absent and fact[2 * answering_end(fact, question.answers[0])] == name:
            yield replace(question, answers=NO_ANSWER, fact=None), photo
