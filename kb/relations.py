"""The one table of relations: their names, their directions and their wording."""

import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote

WORDING = {
    "Antonym": "opposite of",
    "AtLocation": "found at",
    "CapableOf": "capable of",
    "Causes": "causes",
    "CausesDesire": "makes you want",
    "CreatedBy": "created by",
    "DefinedAs": "defined as",
    "DerivedFrom": "derived from",
    "Desires": "wants",
    "DistinctFrom": "distinct from",
    "Entails": "entails",
    "EtymologicallyDerivedFrom": "etymologically derived from",
    "EtymologicallyRelatedTo": "etymologically related to",
    "FormOf": "form of",
    "HasA": "has",
    "HasContext": "used in the context of",
    "HasFirstSubevent": "begins with",
    "HasLastSubevent": "ends with",
    "HasPrerequisite": "requires",
    "HasProperty": "has the property",
    "HasSubevent": "involves",
    "InCategory": "belongs to the category",
    "InstanceOf": "instance of",
    "IsA": "is a",
    "LocatedNear": "found near",
    "MadeOf": "made of",
    "MannerOf": "a way to",
    "MotivatedByGoal": "motivated by",
    "NotCapableOf": "not capable of",
    "NotDesires": "does not want",
    "NotHasA": "does not have",
    "NotHasProperty": "does not have the property",
    "NotIsA": "is not a",
    "NotMadeOf": "not made of",
    "NotUsedFor": "not used for",
    "ObstructedBy": "obstructed by",
    "PartOf": "part of",
    "ReceivesAction": "can be",
    "RelatedTo": "related to",
    "SimilarTo": "similar to",
    "SymbolOf": "symbol of",
    "Synonym": "means the same as",
    "UsedFor": "used for",
}
SYMMETRIC = frozenset(
    {"Antonym", "DistinctFrom", "EtymologicallyRelatedTo", "LocatedNear", "RelatedTo", "SimilarTo", "Synonym"}
)
TAXA = ("kingdom", "phylum", "class", "order", "family", "genus")
OTHER_NAMES = {
    "IsA": ("is an", "rdf:type", "rdfs:subClassOf", "subClassOf", *(f"animal_{rank}" for rank in TAXA)),
    "InCategory": ("dcterms:subject", "dct:subject", "skos:subject", "skos:broader", "transnbhd"),
    "MadeOf": ("hasSubstance", "is made of"),
    "PartOf": ("is part of",),
    "UsedFor": ("is used for",),
    # ConceptNet's copies of DBpedia's properties. conceptnet-lite spells them in snake case.
    "influencedBy": ("dbpedia/influencedBy",),
    "knownFor": ("dbpedia/knownFor",),
}
REVERSED_NAMES = {"PartOf": ("hasPart", "hasMember")}
NAMESPACES = {
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#": "rdf:",
    "http://www.w3.org/2000/01/rdf-schema#": "rdfs:",
    "http://www.w3.org/2004/02/skos/core#": "skos:",
    "http://purl.org/dc/terms/": "dcterms:",
}
IRREGULAR_COMPARATIVES = {"good": "better", "well": "better", "bad": "worse", "far": "farther", "loyal": "more loyal"}


def _key(spelling: str) -> str:
    return re.sub(r"[\s_.-]", "", unicodedata.normalize("NFKC", spelling)).lower()


_TABLE = {
    **{_key(spelling): (name, False) for name, words in WORDING.items() for spelling in (name, words)},
    **{_key(spelling): (name, False) for name, spellings in OTHER_NAMES.items() for spelling in spellings},
    **{_key(spelling): (name, True) for name, spellings in REVERSED_NAMES.items() for spelling in spellings},
}


@lru_cache(maxsize=4096)
def canonical_relation(spelling: str) -> tuple[str, bool]:
    """A relation's name in the graph, and whether this spelling runs from target to subject.

    >>> canonical_relation("/r/IsA"), canonical_relation("hasPart"), canonical_relation("big#f")
    (('IsA', False), ('PartOf', True), ('BiggerThan', False))
    """
    spelling = " ".join(spelling.split())
    for namespace, prefix in NAMESPACES.items():
        spelling = spelling.replace(namespace, prefix)
    if tagged := re.fullmatch(r"([\w -]+)#([fr])", spelling):
        return _comparison(_comparative(tagged[1].lower())), tagged[2] == "r"

    spelling = re.sub(r"^/r/(.+?)/?$", r"\1", spelling)
    if re.match(r"\w+://|urn:", spelling):
        name = unquote(re.split(r"[/#:]", spelling.rstrip("/#"))[-1])
    else:
        name = re.sub(r"^(dbpedia/|(dbo|dbp|rdfs?|skos|dcterms):)", "", spelling)
    if known := _TABLE.get(_key(spelling)) or _TABLE.get(_key(name)):
        return known
    if compared := re.fullmatch(r"(?:is |are |be )?(less )?(.+) than", _words(name)):
        return (_comparison(_comparative(compared[2])), True) if compared[1] else (_comparison(compared[2]), False)
    return name, False


def relation_words(relation: str) -> str:
    """A relation as it reads between its subject and its target: `AtLocation` is "found at"."""
    return WORDING.get(relation) or _words(relation)


def is_symmetric(relation: str) -> bool:
    return relation in SYMMETRIC


def is_comparative(relation: str) -> bool:
    return relation.endswith("Than")


def is_listed(relation: str) -> bool:
    """Whether the table knows a canonical name, as against one that a user made up."""
    return relation in WORDING or is_comparative(relation)


def _words(name: str) -> str:
    return " ".join(re.sub(r"[_/-]|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).lower().split())


def _comparison(comparative: str) -> str:
    return "".join(word.capitalize() for word in _words(comparative).split()) + "Than"


def _comparative(adjective: str) -> str:
    """English gives -er to adjectives of one syllable, and of two that end in y."""
    if adjective in IRREGULAR_COMPARATIVES:
        return IRREGULAR_COMPARATIVES[adjective]
    syllables = len(re.findall(r"[aeiouy]+", adjective.removesuffix("e")))
    if syllables <= 2 and re.search(r"[^aeiou]y$", adjective):
        return adjective[:-1] + "ier"
    if syllables > 1 or re.search(r"[^aeiou]le$", adjective):
        return f"more {adjective}"
    if re.search(r"(^|[^aeiou])[aeiou][bdgmnpt]$", adjective):
        return adjective + adjective[-1] + "er"
    return adjective.removesuffix("e") + "er"
