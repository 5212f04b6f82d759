"""Writing measured tables into the manual."""

from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table, with one decimal for each float."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in line) + " |"
        for line in lines
    )


def fill(page: str, name: str, text: str) -> None:
    """Replace what a page of docs/ has between `<!-- name -->` and `<!-- end -->`."""
    path, start, end = DOCS / page, f"<!-- {name} -->\n", "<!-- end -->"
    before, rest = path.read_text(encoding="utf-8").split(start)
    path.write_text(f"{before}{start}{text}\n{rest[rest.index(end) :]}", encoding="utf-8")
