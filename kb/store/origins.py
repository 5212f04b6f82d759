"""Which loads gave a fact or an alias.

A fact's `origins` is text such as `3fa9c2e17b04=2.5 user=1.0`: each load's id with the weight it gave. Its `weight`
and `sources` follow from that, so they are right again when a load is taken back. A concept's `alias_origins` holds
`load=alias` items between tabs. Both are text because Ladybug loads text twice as fast as lists.
"""

from collections.abc import Mapping

import polars as pl

from kb.store.schema import NODES

Sources = Mapping[str, str]
"""The source of each load that counts, by the load's id."""

TYPES: dict[str, pl.DataType] = {
    "STRING": pl.String(),
    "STRING[]": pl.List(pl.String),
    "DOUBLE": pl.Float64(),
    "INT64": pl.Int64(),
    "BOOL": pl.Boolean(),
}


def schema_of(label: str, *names: str) -> pl.Schema:
    """The types of some properties of a label, or of all."""
    return pl.Schema({name: TYPES[NODES[label][name]] for name in names or NODES[label]})


def settle(facts: pl.DataFrame, sources: Sources) -> pl.DataFrame:
    """Keep in `origins` each counting load once, and derive `weight` and `sources`. With none left it is empty."""

    def derive(origins: str) -> tuple[str, str, float, list[str]]:
        weights: dict[str, float] = {}
        for load, weight in (item.split("=") for item in origins.split()):
            if load in sources:
                weights[load] = max(float(weight), weights.get(load, float("-inf")))
        kept = " ".join(f"{load}={weight}" for load, weight in sorted(weights.items()))
        return origins, kept, max(weights.values(), default=0.0), sorted({sources[load] for load in weights})

    # Millions of facts share a few thousand distinct values.
    schema = pl.Schema({"before": pl.String(), **schema_of("Fact", "origins", "weight", "sources")})
    derived = pl.DataFrame([derive(origins) for origins in facts["origins"].unique()], schema, orient="row")
    return facts.rename({"origins": "before"}).join(derived, on="before", maintain_order="left").drop("before")


def alias_items(concepts: pl.DataFrame, sources: Sources) -> pl.DataFrame:
    """A row (name, load, alias) for each item of `alias_origins` whose load counts."""
    items = concepts.select("name", item=pl.col("alias_origins").str.split("\t")).explode("item")
    parts = pl.col("item").str.splitn("=", 2).struct.rename_fields(["load", "alias"])
    return items.select("name", parts).unnest("item").filter(pl.col("load").is_in(list(sources)))


def gather_aliases(names: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    """The `aliases` and `alias_origins` that some items give each of `names`."""
    gathered = items.group_by("name").agg(
        aliases=pl.col("alias").unique().sort(),
        alias_origins=pl.concat_str("load", "alias", separator="=").unique().sort().str.join("\t"),
    )
    return names.join(gathered, on="name", how="left").with_columns(
        pl.col("aliases").fill_null([]), pl.col("alias_origins").fill_null("")
    )
