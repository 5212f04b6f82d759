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

# "... shown in this picture" and "this place" point at the image and describe nothing in the graph.
_POINTING = re.compile(
    r"\b(?:(?:in|on|at) the )?(?:left|right|middle|cent(?:er|re)|top|bottom|front|back)(?: hand)?(?: side| part)?"
    r"(?= (?:of|in) th(?:is|e) (?:image|picture|photo))"
    r"|\b(?:(?:presented?|visible|appearing|described) )?(?:in|on|of|from) (?:this|the|that) "
    r"(?:image|picture|photo|photograph|scene)\b"
    r"|\b(?:this|the) place\b|\b(?:shown|seen|pictured|depicted)\b|^tell me(?: the name of)?"
)

# How questions ask for a relation, beyond its own wording: plainly, and perhaps.
_KIND = r"categor\w+|belong\w*|class|family|order of|is an?|kind of|type of", r"kind|type|sort|considered|what is"
_PART = r"parts?|has|have|having|contains?", r"with|made"
_CUES = {
    "AtLocation": (r"where|found|find|located?|encounter", r"place|location|lives?|kept|stored"),
    "CapableOf": (r"capable|able|ability|(?:can|could|might) (?!be|you|we|i\b)\w+", r"can|could|might|do|does"),
    "CreatedBy": (r"created?", r"made|makes?"),
    "Desires": (r"wants?|likes|desires?|loves?|enjoys?", r"like"),
    "HasA": _PART,
    "HasProperty": (r"property|properties|characteristic|feature|describe|is \w+$", r"how|colou?r|is|are"),
    "InCategory": _KIND,
    "IsA": _KIND,
    "MadeOf": (r"made|material|substance", r"consists?|makes?"),
    "PartOf": _PART,
    "ReceivesAction": (r"be (?!used)\w+(?:ed|en)", r"(?:is|are) \w+(?:ed|en)"),
    "RelatedTo": (r"related?|associated|relation", r"related?"),
    "UsedFor": (r"used?|uses|purpose|function|useful|for$", r"for|do"),
}
PERHAPS = 0.4
_DOUBLED = tuple(2 * letter for letter in "bdfgmnprt")
"""The stemmer takes "purring" to "pur", but leaves "purr"."""

FRAME_STEMS = frozenset(
    {"use", "found", "find", "relat", "belong", "categori", "capabl", "properti", "like", "kind", "type", "part"}
)
"""Stems that mostly name the relation that is asked for, and so say little about a concept."""


def describing_words(text: str) -> list[str]:
    """The words of a question that may describe a fact."""
    return [word for word in re.findall(WORD, _POINTING.sub(" ", text.lower())) if word not in FUNCTION_WORDS]


def stems(words: list[str]) -> list[str]:
    found = Stemmer.Stemmer("english", 0).stemWords(words)  # A stemmer cannot be shared between threads.
    return [stem[:-1] if stem.endswith(_DOUBLED) else stem for stem in found]


@functools.cache
def relation_stems(relation: str) -> frozenset[str]:
    """The stems by which a relation such as `BiggerThan` or `guards` can match a question's own words."""
    return frozenset() if relation in _CUES else frozenset(stems(describing_words(relation_words(relation))))


def content_words(text: str) -> list[str]:
    """The describing words, less those that only frame the question."""
    words = describing_words(text)
    return [word for word, stem in zip(words, stems(words), strict=True) if stem not in FRAME_STEMS]


def asks_for(relation: str, question: str, question_stems: frozenset[str]) -> float:
    """From 0 to 1, how much a lower-case question is worded as if it were about this relation."""
    if relation in _CUES:
        plainly, perhaps = (re.search(rf"\b(?:{cue})\b", question) is not None for cue in _CUES[relation])
        return max(plainly, PERHAPS * perhaps)
    if is_comparative(relation):
        return " than " in question
    return bool(relation_stems(relation)) and relation_stems(relation) <= question_stems
