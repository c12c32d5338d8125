"""JSON Lines written by columns are those written a record at a time."""

import io
import json
from contextlib import redirect_stdout
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from fuzzy_client.cli.output import records

TEXT = st.text('a", \n\\\0\x7f\x85\u2028\u202eé😀%', max_size=5)
ROW = st.fixed_dictionaries(
    {
        "text": TEXT,
        "word": st.integers(0, 2),
        "score": st.sampled_from([1.0, 2 / 3, 0.0]),
        "partial": st.booleans(),
        "fields": st.dictionaries(TEXT, TEXT, max_size=2),
    }
)


@given(st.lists(ROW, min_size=1, max_size=8))
def test_columns_are_written_as_their_records_are(rows):
    names = list(rows[0])
    with redirect_stdout(io.StringIO()) as out, patch.object(records, "_ROWS_AT_ONCE", 3):
        records.columns_writer("jsonl", names)([[row[name] for row in rows] for name in names])
    lines = out.getvalue().splitlines()
    assert list(map(json.loads, lines)) == rows
    assert all(map(str.isprintable, lines))
