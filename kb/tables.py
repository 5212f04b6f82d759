"""The one reader of users' tables: CSV, TSV, JSON Lines and JSON lists, as people and spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from kb.errors import KbvqaError
from kb.files import decompressed

SEPARATORS = "\t,;|"
HEADER_SEARCH_ROWS = 50
MAX_TABLE_BYTES = 1 << 30

Columns = Mapping[str, Sequence[str]]
Reject = Callable[[int, str], None]
Row = tuple[int, list[str]]

# The `surrogateescape` handler turns each byte that is not UTF-8 into one of these.
_UNDECODED = re.compile("[\ud800-\udfff]")
_NOT_UTF8 = "not valid UTF-8; save the file as UTF-8"
_COMMENT = re.compile(r"\s*(#|//|```)")
_decode_json = json.JSONDecoder(parse_int=str, parse_float=str).decode


def read_table(
    path: Path,
    columns: Columns,
    optional: Collection[str] = (),
    reject: Reject | None = None,
    headerless: Callable[[list[list[str]]], bool] | None = None,
) -> pl.DataFrame:
    """Read the wanted columns as trimmed strings ("" for an empty cell), and each row's number as `line`.

    The separator is whichever one reveals the header. Titles above the header, empty rows, repeats of the header,
    other columns, and the case and punctuation of column names make no difference.

    Args:
        columns: Each column's name, with the other names that a file may give it.
        optional: The columns that a file may lack.
        reject: Takes the line number and the fault of each bad row. By default a bad row is a KbvqaError.
        headerless: Judges from the first rows of a file with no header whether they hold `columns` in order.
    """

    def refuse(line: int, fault: str) -> None:
        raise KbvqaError(f"{path}, line {line}: {fault}.")

    reject = reject or refuse
    lines = _lines(path)
    required = [name for name in columns if name not in optional]
    opening = "".join(islice((line for line in lines if line.strip() and not _COMMENT.match(line)), 3))
    if re.match(r'\s*\[\s*\{\s*"', opening):
        rows = _json_rows(_json_list(path, lines), columns, required, reject)
    elif re.match(r'\s*\{\s*"', opening):
        rows = _json_rows(_json_lines(lines), columns, required, reject)
    else:
        rows = _separated_rows(path, lines, columns, required, reject, headerless)

    kept = []
    for line, cells in rows:
        if _UNDECODED.search("".join(cells)):
            reject(line, _NOT_UTF8)
        else:
            kept.append((*cells, line))
    return pl.DataFrame(kept, schema={**dict.fromkeys(columns, pl.String), "line": pl.Int64}, orient="row")


def _lines(path: Path) -> list[str]:
    with decompressed(path) as stream:
        content = stream.read(MAX_TABLE_BYTES + 1)
    if len(content) > MAX_TABLE_BYTES:
        raise KbvqaError(f"{path} holds more than {MAX_TABLE_BYTES >> 30} GiB. Split it into several files.")
    if b"\0" in content[:4096]:
        raise KbvqaError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.")
    lines = io.StringIO(content.decode("utf-8-sig", "surrogateescape"), newline=None).readlines()
    if not any(line.strip() for line in lines):
        raise KbvqaError(f"{path} is empty.")
    return lines


def _positions(names: Sequence[str], columns: Columns) -> dict[str, int]:
    """Where each wanted column is among `names`. A column's own name beats its other names."""

    def key(name: str) -> str:
        return re.sub(r"[\W_]", "", name).lower()

    keys = [key(name) for name in names]
    found: dict[str, int] = {}
    for column, others in columns.items():
        if present := [key(name) for name in (column, *others) if key(name) in keys]:
            found[column] = keys.index(present[0])
    return found


def _json_lines(lines: list[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip() and not _COMMENT.match(line):
            try:
                yield number, _decode_json(line.rstrip().removesuffix(","))
            except (ValueError, RecursionError):
                yield number, None


def _json_list(path: Path, lines: list[str]) -> Iterator[tuple[int, Any]]:
    """An object's place in the list stands for its line."""
    try:
        return enumerate(_decode_json("".join(lines)), 1)
    except (ValueError, RecursionError) as error:
        raise KbvqaError(f"{path} is not a sound JSON list: {error}.") from None


def _json_rows(
    records: Iterator[tuple[int, Any]], columns: Columns, required: list[str], reject: Reject
) -> Iterator[Row]:
    layouts: dict[tuple[str, ...], dict[str, int]] = {}
    for number, record in records:
        if not isinstance(record, dict):
            reject(number, "not a JSON object on one line")
            continue
        names, values = tuple(record.keys()), list(record.values())
        if names not in layouts:
            layouts[names] = _positions(names, columns)
        found = layouts[names]
        cells = [values[found[column]] if column in found else None for column in columns]
        if missing := [column for column in required if column not in found]:
            reject(number, f"no {' or '.join(missing)}")
        elif any(isinstance(cell, list | dict) for cell in cells):
            reject(number, "a list or an object where text is expected")
        else:
            yield number, ["" if cell is None else str(cell).strip() for cell in cells]


def _split(lines: list[str], separator: str, reject: Reject) -> Iterator[Row]:
    """The rows that hold anything. A stray quote spoils only its own line, not the lines it would swallow."""
    start = 0
    while start < len(lines):
        first = start
        rest = (lines[index].rstrip(" \n") + "\n" for index in range(first, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                cells = [cell.strip() for cell in row]
                if any(cells):
                    yield start + 1, cells
                start = first + reader.line_num
        except csv.Error as error:
            start += 1
            if separator == "\t":  # most programs write TSV with no quoting at all
                yield start, [cell.strip() for cell in lines[start - 1].split("\t")]
            else:
                reject(start, f"a misplaced quote or an overlong cell ({error})")


def _separated_rows(
    path: Path,
    lines: list[str],
    columns: Columns,
    required: list[str],
    reject: Reject,
    headerless: Callable[[list[list[str]]], bool] | None,
) -> Iterator[Row]:
    separator, header_line, header = _layout(path, lines, columns, required, headerless)
    found = _positions(header, columns)
    needed = 1 + max(found[column] for column in required)
    places = [found.get(column, -1) for column in columns]

    def reject_below_header(line: int, fault: str) -> None:
        if line > header_line:
            reject(line, fault)

    for line, cells in _split(lines, separator, reject_below_header):
        if line <= header_line or cells == header or (_COMMENT.match(cells[0]) and len(cells) < needed):
            continue
        if len(cells) < needed:
            reject(line, f"too few columns: {len(cells)} of {needed}")
        elif any(cells[len(header) :]):
            reject(line, f"too many columns: {len(cells)} of {len(header)}; put quotes round text with {separator!r}")
        else:
            yield line, [cells[place] if 0 <= place < len(cells) else "" for place in places]


def _layout(
    path: Path,
    lines: list[str],
    columns: Columns,
    required: list[str],
    headerless: Callable[[list[list[str]]], bool] | None,
) -> tuple[str, int, list[str]]:
    """The separator, the header's line number (0 if it is implied) and the header."""
    heads = {
        separator: list(islice(_split(lines, separator, lambda line, fault: None), HEADER_SEARCH_ROWS))
        for separator in SEPARATORS
    }
    for separator, head in heads.items():
        for line, cells in head:
            found = _positions(cells, columns)
            if all(column in found for column in required):
                if twice := [cells[place] for place in found.values() if cells.count(cells[place]) > 1]:
                    raise KbvqaError(f"{path}, line {line}: two columns are named {twice[0]!r}. Rename one.")
                return separator, line, cells
    for separator, head in heads.items():
        if headerless and headerless([cells for _, cells in head]):
            return separator, 0, list(columns)
    wanted = ", ".join(f"{name} (or {', '.join(columns[name])})" if columns[name] else name for name in required)
    raise KbvqaError(f"{path} has no header row that names these columns: {wanted}.")
