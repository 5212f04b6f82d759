"""Results on a terminal."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table

from kb.console import out
from kbvqa.tables import cell_text

GAP = 3


def say(text: str, style: str | None = None) -> None:
    out.print(_printable(text), style=style, soft_wrap=True)


def print_rows(rows: Sequence[Mapping[str, Any]]) -> None:
    """A table or, if the terminal is too narrow for one, a block for each row. No word, and so no id, is cut."""
    names = [_printable(name) for name in rows[0]]
    lines = [[_printable(cell_text(value)) for value in row.values()] for row in rows]
    least = [max(map(cell_len, " ".join(cells).split()), default=1) for cells in zip(names, *lines, strict=True)]
    if out.is_terminal and sum(least) + GAP * len(least) > out.width:
        indent = max(map(cell_len, names))
        blocks = (
            "\n".join(f"{name:<{indent}}  {cell}" for name, cell in zip(names, line, strict=True)) for line in lines
        )
        out.print("\n\n".join(blocks), soft_wrap=True)
        return
    columns = [
        Column(name, min_width=width, no_wrap=not any(" " in line[at] for line in lines))
        for at, (name, width) in enumerate(zip(names, least, strict=True))
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for line in lines:
        table.add_row(*line)
    # In a pipe a row stays on one line, however long, for grep.
    (out if out.is_terminal else Console(width=sys.maxsize, markup=False, emoji=False, highlight=False)).print(table)


def _printable(text: str) -> str:
    """Other people's questions and facts must not send escape codes to the terminal."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)
