import io

import pytest

from fuzzy_client.exports.spreadsheet import csv_columns_writer, csv_writer


@pytest.mark.parametrize(
    ("cell", "line"),
    [
        ("times;=4+4;x", '1,"times;\'=4+4;x"'),
        ("a\t-SUM(A1)", '1,"a\t\'-SUM(A1)"'),
        ("so;--and; on", '1,"so;--and; on"'),
        ("\u202b=4+4;\u2067=1", "1,\"'=4+4;'=1\""),
        ("\u202bنور\u202c\u200e\u200f\u061c", "1,نور\u200e\u200f\u061c"),
        ("plain", "1,plain"),
    ],
)
def test_no_separator_parts_a_cell_or_starts_a_formula(cell, line):
    by_row, by_column = io.StringIO(), io.StringIO()
    csv_writer(by_row, ["n", "text"])({"n": 1, "text": cell})
    csv_columns_writer(by_column, ["n", "text"])([[1], [cell]])
    assert by_row.getvalue() == by_column.getvalue() == f"n,text\r\n{line}\r\n"
