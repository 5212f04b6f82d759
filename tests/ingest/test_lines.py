import io
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest import lines
from kb.errors import KbvqaError

LINES = st.lists(st.sampled_from([b"", b" ", b"cat", b"a\tb", "né".encode(), b"\xff", b'"', b"a\x00b", b"x\xc3"]))


@given(LINES, st.sampled_from([b"\n", b"\r\n"]), st.booleans(), st.integers(8, 30))
def test_every_line_keeps_its_number_wherever_blocks_end(rows, ending, last_ending, block_bytes):
    with patch.object(lines, "BLOCK_BYTES", block_bytes):
        blocks = list(lines.line_blocks(io.BytesIO(ending.join(rows) + ending * last_ending)))
    bad = [number for number, row in enumerate(rows, 1) if row in (b"\xff", b"x\xc3")]
    good = [(number, row.decode()) for number, row in enumerate(rows, 1) if row.strip() and number not in bad]
    assert [row for block in blocks for row in block.rows.rows()] == good
    assert [number for block in blocks for number, _ in block.rejected] == bad
    assert sum(block.read for block in blocks) == len(good) + len(bad)


def test_an_endless_line_is_refused():
    with pytest.raises(KbvqaError, match="longer than 8 MiB"):
        list(lines.line_blocks(io.BytesIO(b"x" * 3 * lines.BLOCK_BYTES)))
