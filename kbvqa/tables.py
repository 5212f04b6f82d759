"""Lists of results that show as tables."""

from collections.abc import Mapping
from dataclasses import asdict
from html import escape
from typing import Any, TypeVar

from kb.exports import export

T = TypeVar("T")

MOST_ROWS_IN_HTML = 100


class Table(list[T]):
    """A list of dictionaries or of dataclasses."""

    def rows(self) -> list[dict[str, Any]]:
        """Each item keyed by column name, as a data frame's constructor takes them."""
        return [dict(item) if isinstance(item, Mapping) else asdict(item) for item in self]  # type: ignore[call-overload]

    def export(self, format: str) -> str:
        """The text of a "csv", "json" or "prov" file. The last is PROV-O in Turtle, for rows of an audit."""
        return export(self.rows(), format)

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Any) -> str:
            return "".join(f'<{tag} style="text-align: left">{escape(cell_text(cell))}</{tag}>' for cell in cells)

        if not (rows := Table(self[:MOST_ROWS_IN_HTML]).rows()):
            return "<p>No rows.</p>"
        body = "".join(f"<tr>{line('td', row.values())}</tr>" for row in rows)
        more = f"<p>The first {len(rows)} of {len(self):,} rows.</p>" if len(self) > len(rows) else ""
        return as_html("table", f"<thead><tr>{line('th', rows[0])}</tr></thead><tbody>{body}</tbody>") + more


def as_html(tag: str, content: str) -> str:
    """An element in which a notebook does not typeset what stands between two dollar signs."""
    return f'<{tag} class="tex2jax_ignore mathjax_ignore">{content}</{tag}>'


def cell_text(value: Any) -> str:
    """A value as people read it in a table."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.2f}"
        case list() | tuple():
            return ", ".join(map(cell_text, value))
        case dict():
            return "(" + ", ".join(f"{key}: {cell_text(item)}" for key, item in value.items()) + ")"
    return str(value)
