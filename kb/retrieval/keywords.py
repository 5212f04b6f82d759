"""The words of questions, concepts and relations that keyword matching compares."""

import functools
import re

import Stemmer

from kb.facts import is_comparative, relation_words

WORD = r"[^\W_]+[+#]*"

FUNCTION_WORDS = frozenset(
    """a about also am an and any are as at be been being both but by can could d did do does for from had has have he
    her here him his how i if in into is it its itself ll m may me might my object objects of often on one or our re s
    shall she should so some someone something sometimes such t than that the their them then there these they thing
    things this those to us usually ve very was we were what when where whether which while who whom whose why will
    with would you your""".split()  # noqa: SIM905
)

# "... shown in this picture" points at the image and describes nothing in the graph.
_POINTING = re.compile(
    r"\b(?:(?:shown|seen|pictured|depicted|presented?|visible|appearing) )?(?:in|on|of|from) (?:this|the|that) "
    r"(?:image|picture|photo|photograph|scene)\b|\b(?:shown|seen|pictured|depicted)\b|^tell me(?: the name of)?"
)

# How questions ask for a relation, beyond its own wording.
_KIND = r"kind|type|sort|categor\w+|belong\w*|class|family|is an?|considered"
_PART = r"parts?|has|have|having|with|contains?"
_CUES = {
    "AtLocation": r"where|found|find|place|located?|location|lives?|kept|stored",
    "CapableOf": r"can|could|might|capable|able|ability|do|does",
    "CreatedBy": r"created?|made|makes?",
    "Desires": r"wants?|likes?|desires?|loves?|enjoys?",
    "HasA": _PART,
    "HasProperty": r"property|properties|characteristic|feature|how|colou?r|is \w+$",
    "InCategory": _KIND,
    "IsA": _KIND,
    "MadeOf": r"made|material|substance|consists?",
    "PartOf": _PART,
    "ReceivesAction": r"be \w+(?:ed|en)",
    "RelatedTo": r"related?|associated|relation",
    "UsedFor": r"used?|uses|for|purpose|function|useful",
}

FRAME_STEMS = frozenset({"use", "found", "find", "relat", "belong", "categori", "capabl", "properti", "like", "kind"})
"""Stems that mostly name the relation that is asked for, and so say little about a concept."""


def describing_words(text: str) -> list[str]:
    """The words of a question that may describe a fact."""
    return [word for word in re.findall(WORD, _POINTING.sub(" ", text.lower())) if word not in FUNCTION_WORDS]


def stems(words: list[str]) -> list[str]:
    return Stemmer.Stemmer("english", 0).stemWords(words)  # A stemmer cannot be shared between threads.


@functools.cache
def relation_stems(relation: str) -> frozenset[str]:
    """The stems by which a relation such as `BiggerThan` or `guards` can match a question's own words."""
    return frozenset() if relation in _CUES else frozenset(stems(describing_words(relation_words(relation))))


def asks_for(relation: str, question: str, question_stems: frozenset[str]) -> bool:
    """Whether a lower-case question is worded as if it were about this relation."""
    if relation in _CUES:
        return re.search(rf"\b(?:{_CUES[relation]})\b", question) is not None
    if is_comparative(relation):
        return " than " in question
    return bool(relation_stems(relation)) and relation_stems(relation) <= question_stems
