"""What a reader hands on, and the bulk form of `kb.facts.make_fact`."""

from dataclasses import dataclass, field
from hashlib import sha256

import polars as pl

from kb.facts import ID_DIGITS, MAX_NAME_LENGTH, concept_name
from kb.relations import SYMMETRIC, canonical_relation

TRIPLES = pl.Schema({**dict.fromkeys(["subject", "relation", "target", "text"], pl.String()), "weight": pl.Float64()})
ALIASES = pl.Schema({"name": pl.String(), "alias": pl.String()})

_RESOURCE = "http://dbpedia.org/resource/"
_WORD = r"[A-Za-z0-9\u00c0-\u024f\u0400-\u045f\u2013(),.'&!+-]+"
_PLAIN_SPELLING = rf"^{_WORD}(?:[_ ]{_WORD})*$"


@dataclass
class Batch:
    """Some rows of a file. Those that are neither triples, aliases nor rejected were filtered out."""

    read: int
    triples: pl.DataFrame = field(default_factory=TRIPLES.to_frame)
    """`subject`, `relation` and `target`, and perhaps `weight` and the source's own sentence as `text`."""
    aliases: pl.DataFrame = field(default_factory=ALIASES.to_frame)
    rejected: list[tuple[int, str]] = field(default_factory=list)
    """The line number and the fault of each bad row."""


def concept_names(spellings: pl.Series) -> pl.Series:
    """`concept_name` of each. Only the few spellings that are more than plain words go through Python."""
    bare = spellings.str.strip_prefix(_RESOURCE).str.strip_prefix("Category:")
    names = bare.str.to_lowercase().str.replace_all("_", " ", literal=True)
    unusual = (~bare.str.contains(_PLAIN_SPELLING)).arg_true()
    if len(unusual):
        others = spellings.gather(unusual)
        names = names.scatter(unusual, others.replace({text: concept_name(text) for text in others.unique()}))
    return names


def canonical_facts(triples: pl.DataFrame) -> pl.DataFrame:
    """Canonical names, directions and ids. Drops what says nothing: an unusable name, or one concept at both ends."""
    triples = pl.concat([TRIPLES.to_frame(), triples], how="diagonal_relaxed")
    relations = pl.DataFrame(
        [(spelling, *canonical_relation(spelling)) for spelling in triples["relation"].unique()],
        {"relation": pl.String(), "canonical": pl.String(), "reverse": pl.Boolean()},
        orient="row",
    )
    subject, relation, target = pl.col("subject"), pl.col("canonical"), pl.col("target")
    swap = pl.col("reverse") | (relation.is_in(list(SYMMETRIC)) & (target < subject))
    facts = (
        triples.with_columns(concept_names(triples["subject"]), concept_names(triples["target"]))
        .join(relations, on="relation", maintain_order="left")
        .filter(_usable(subject), _usable(relation), _usable(target), subject != target)
        .select(
            "text",
            pl.col("weight").fill_null(1.0).round_sig_figs(6),
            subject=pl.when(swap).then(target).otherwise(subject),
            relation=relation,
            target=pl.when(swap).then(subject).otherwise(target),
        )
    )
    return facts.with_columns(id=_fact_ids(facts))


def canonical_aliases(aliases: pl.DataFrame) -> pl.DataFrame:
    name, alias = pl.col("name"), pl.col("alias")
    named = aliases.select(concept_names(aliases["name"]), concept_names(aliases["alias"]))
    return named.filter(_usable(name), _usable(alias), name != alias)


def _fact_ids(facts: pl.DataFrame) -> pl.Series:
    """`fact_id` of each. No table library promises a hash that will never change, so this one loop is Python's."""
    keys = facts.select(pl.concat_str("subject", "relation", "target", separator="\t").cast(pl.Binary)).to_series()
    digests = pl.Series([sha256(key).digest() for key in keys.to_list()], dtype=pl.Binary)
    return digests.bin.head(ID_DIGITS // 2).bin.encode("hex")


def _usable(name: pl.Expr) -> pl.Expr:
    return name.str.len_chars().is_between(1, MAX_NAME_LENGTH)
