"""Reading lists of quotes."""

import csv
import io

import pytest

from fuzzy_client import InvalidInputError, read_rows
from fuzzy_client.files import inputs


def rows(text, name=""):
    return list(read_rows(io.StringIO(text, newline=""), name))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.csv", 'id,text,source\r\n7,"red, fox",a.txt\r\n,,\r\n'),
        ("", 'ID, Quote, Source\n7, "red, fox", a.txt'),
        ("Q.CSV", "sep=;\nQuotes;;\n\nsource;page;query;id\na.txt;3;red, fox;7;;\n"),
        ("q.txt", "id\ttext\tsource\r7\tred, fox\ta.txt\rid\ttext\tsource\r\x1a"),
        ("", '```json\n\n{"id": 7, "text": "red, fox", "source": "a.txt"}\n```\n'),
        ("q.jsonl", '\ufeff{"_id": "7", "text": "red, fox", "source": "a.txt", "more": [1]}'),
    ],
)
def test_every_form_gives_the_same_row(name, text):
    assert [row[:3] + row[4:5] for row in rows(text, name)] == [("red, fox", "7", "a.txt", "")]


@pytest.mark.parametrize(
    "first", ["Text, and more text", '"Go," he said, "now', "[i]t was", "{sic} it was", "text"]
)
def test_text_lines_stay_text(first):
    assert [row[:2] for row in rows(f"{first}\n\nred, fox\n")] == [(first, "1"), ("red, fox", "3")]


def test_cells_may_hold_lines_and_their_own_marks():
    table = 'id\ttext\na\t"red\nfox"\nb\t"Go" (Hale 7)\n\t"open\nd\tlast\n'
    assert [row[:2] for row in rows(table)] == [
        ("red\nfox", "a"),
        ('"Go" (Hale 7)', "b"),
        ('"open', "5"),
        ("last", "d"),
    ]
    assert [row.text for row in rows("text\nred, fox\n", "q.csv")] == ["red, fox"]


@pytest.mark.parametrize(
    ("name", "bad", "cause"),
    [
        ("jsonl", '{"text": "cut', "line 2 is not valid JSON"),
        ("jsonl", "[1]", "not a JSON object"),
        ("jsonl", '{"id": 1}', 'no "text"'),
        ("jsonl", '{"text": ["a"]}', "not a string"),
        ("jsonl", '{"text": "a \\ud800"}', "UTF-8"),
        ("jsonl", '{"text": "a", "id": "\\ud800"}', "UTF-8"),
        ("jsonl", "[" * 100_000, "line 2"),
        ("csv", '1,"never closed', "quotation mark"),
        ("csv", "1,red, fox", "more cells"),
        ("csv", "1,", 'no "text"'),
        ("csv", "1," + "a" * 200_000, "huge"),
        ("txt", "a" * 100_001, "limit"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_row_stops_no_other(name, bad, cause):
    csv.field_size_limit(131_072)  # the default, which reading a corpus raises for the process
    first, last = {"jsonl": ['{"text": "z"}'] * 2, "csv": ["id,text", "2,z"], "txt": "zz"}[name]
    *_, wrong, right = rows(f"{first}\n{bad}\n{last}\n", f"q.{name}")
    assert cause in wrong.error
    assert len((wrong.text + wrong.id).encode()) < 300
    assert (right.text, right.error) == ("z", "")


@pytest.mark.parametrize(
    ("name", "text", "cause"), [("q.csv", "a,b\n1,2\n", "header"), ("", '[{"text": "a"}]', "array")]
)
def test_a_list_that_cannot_be_read_says_why(name, text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        rows(text, name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_blocks_end_with_lines(tmp_path, monkeypatch, encoding, line_end):
    monkeypatch.setattr(inputs, "_BLOCK_BYTES", 37)
    lines = [f"“café crème” {number}" for number in range(1, 40)]
    (tmp_path / "q").write_bytes(line_end.join(lines).encode(encoding))
    found = [row[:2] for row in inputs.open_rows(str(tmp_path / "q"))]
    assert found == [(line, line.split()[-1]) for line in lines]


def test_a_numbered_list_loses_only_its_own_numbers():
    found = read_rows("1. one fox\n2) two foxes\n\n410. soundings\n(3) three\n1.5 foxes")
    texts = ["one fox", "two foxes", "410. soundings", "three", "1.5 foxes"]
    assert [row.text for row in found] == texts


@pytest.mark.parametrize(
    ("marks", "ids"),
    [
        ("1. |2. |4. |5. ", "1 2 4 5"),
        ("21. |22. ", "21 22"),
        ("999. |1000. ", "999 1000"),
        ("a) |(b) |d) ", "a b d"),
        ("A. |B. ", "A B"),
        ("7\t|9.\t|[12] ", "7 9 12"),
        ("iii. |iv. |v. ", "iii iv v"),
        ("- |* |•|•\t", "1 2 3 4"),
    ],
)
def test_marks_are_no_part_of_a_row(marks, ids):
    found = rows("".join(f"{mark}12 red foxes\n" for mark in marks.split("|")))
    assert [row[:2] for row in found] == [("12 red foxes", each) for each in ids.split()]


@pytest.mark.parametrize(
    "line", ["1902. A bad year", "12 foxes", "-5 degrees", "J. Hale went", "* * * and so", "I went"]
)
def test_a_line_keeps_its_own_start(line):
    assert [row.text for row in rows(line)] == [line]


@pytest.mark.parametrize(
    ("text", "pages"),
    [
        ("Quote,Page\nfox, 12-13", "12-13"),
        ("Quote,Page\nfox,12.0", "12"),
        ('{"text": "fox", "page": 12}', "12"),
        ('{"text": "fox", "pages": [12, 14]}', "12, 14"),
    ],
)
def test_a_row_may_claim_pages(text, pages):
    assert [(row.text, row.pages) for row in rows(text)] == [("fox", pages)]
