"""A fact, and the rules that give it the same names and id whichever source spelled it."""

import re
import unicodedata
from dataclasses import dataclass
from hashlib import sha256
from urllib.parse import unquote

from kb.errors import KbvqaError
from kb.files import printable
from kb.relations import canonical_relation, is_comparative, is_symmetric, relation_words

__all__ = ["Fact", "concept_name", "fact_id", "is_comparative", "is_symmetric", "make_fact", "relation_words"]

ID_DIGITS = 16
MAX_NAME_LENGTH = 500
"""In characters. Neo4j cannot index a key of more than about 8 kB."""

_CONCEPTNET_NODE = re.compile(r"/c/[^/]+/([^/]+)")
_DBPEDIA_RESOURCE = re.compile(r"(?:dbr:|dbc:|https?://(?:[\w-]+\.)?dbpedia\.org/resource/)(.+)")
_IRI = re.compile(r"(?:https?|file)://[^/#\s]*(?:[/#]\S*)?[/#]([^/#\s]+)/?|urn:\S*:([^:\s]+)")
_NEXT_WORD = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")  # splits MusicalArtist, but not iPhone or McDonald
_DECORATION = re.compile(r"^(?:category: ?)+|(?: ?#[nvars]#\d+)+(?= |$)")
_SEPARATORS = re.compile(r"[\s_\x00-\x1f\x7f\u200b\ufeff]+")


@dataclass(frozen=True)
class Fact:
    """One statement, such as (cat, IsA, animal), with the highest weight that any of its sources gave it."""

    id: str
    subject: str
    relation: str
    target: str
    weight: float = 1.0
    sources: tuple[str, ...] = ()


def concept_name(text: str) -> str:
    """The lower-case name, with spaces, that a spelling stands for.

    >>> {concept_name(text) for text in ("/c/en/cat/n/wn/animal", "dbr:Cat", "cat#n#1", "Category:Cat")}
    {'cat'}
    """
    text = text.strip()
    if node := _CONCEPTNET_NODE.match(text):
        text = node[1]
    elif resource := _DBPEDIA_RESOURCE.fullmatch(text):
        text = unquote(resource[1])
    elif iri := _IRI.fullmatch(text):
        text = _NEXT_WORD.sub(" ", unquote(iri[1] or iri[2]))
    text = _SEPARATORS.sub(" ", unicodedata.normalize("NFC", text.lower())).strip()
    return _DECORATION.sub("", text).strip()


def fact_id(subject: str, relation: str, target: str) -> str:
    """The first 16 hexadecimal digits of the SHA-256 of the three canonical names, joined by tabs."""
    return sha256(f"{subject}\t{relation}\t{target}".encode()).hexdigest()[:ID_DIGITS]


def make_fact(subject: str, relation: str, target: str) -> Fact:
    """The fact that three raw spellings state, with canonical names, direction and id."""
    relation, reverse = canonical_relation(relation)
    subject, target = concept_name(subject), concept_name(target)
    for part, name in (("subject", subject), ("relation", relation), ("target", target)):
        if not name:
            raise KbvqaError(f"The fact's {part} is empty.")
        if name != printable(name):
            raise KbvqaError(f"The fact's {part} is not valid UTF-8.")
        if len(name) > MAX_NAME_LENGTH:
            raise KbvqaError(f"The fact's {part} is longer than {MAX_NAME_LENGTH} characters.")
    if reverse or (is_symmetric(relation) and target < subject):
        subject, target = target, subject
    return Fact(fact_id(subject, relation, target), subject, relation, target)
