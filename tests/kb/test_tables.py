import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.errors import KbvqaError
from kb.tables import SEPARATORS, read_table

COLUMNS = {"question": (), "answer": ("label",)}
CELLS = st.text("aé猫0,;|\t\"'\n {", min_size=1, max_size=8).filter(lambda cell: cell.strip() and " \n" not in cell)
ROWS = st.lists(st.tuples(CELLS, CELLS), max_size=5)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "table"


def cells(path):
    return read_table(path, COLUMNS).drop("line").rows()


@given(ROWS, st.sampled_from(SEPARATORS), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_what_a_csv_writer_wrote_comes_back(path, rows, separator, quoting):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows([("Question", "Label"), *rows])
    assert cells(path) == [(question.strip(), answer.strip()) for question, answer in rows]


@given(st.lists(st.tuples(CELLS, st.integers()), min_size=1))
def test_json_numbers_come_back_as_typed(path, rows):
    path.write_text("\n".join(json.dumps({"answer": answer, "question": question}) for question, answer in rows))
    assert cells(path) == [(question.strip(), str(answer)) for question, answer in rows]


@given(st.binary(max_size=60), st.sampled_from([b"", b"question,answer\n", b'{"question": 1, "answer": 2}\n']))
def test_any_bytes_give_rows_or_a_message(path, noise, start):
    path.write_bytes(start + noise)
    try:
        assert all(len(row) == 2 for row in cells(path))
    except KbvqaError as error:
        assert str(path) in str(error)


def test_a_bad_row_is_named_by_its_line_in_the_file(path):
    path.write_text('question,answer\n"two\nlines",yes\nshort\n')
    with pytest.raises(KbvqaError, match="line 4: too few columns"):
        cells(path)
