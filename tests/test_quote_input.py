"""Reading lists of quotes, and finding the quotes in an essay."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzy_client import InvalidInputError, extract_quotes, read_rows
from fuzzy_formats import inputs
from fuzzy_formats.essays import unclosed_lines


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
    assert [row[:3] + row[4:] for row in rows(text, name)] == [("red, fox", "7", "a.txt", "")]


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


@pytest.mark.parametrize(
    ("essay", "expected"),
    [
        ('He said "red\nfox" and “blue jay”, or “mixed".', ["red fox", "blue jay", "mixed"]),
        ('**"red fox"** ("jay")—"owl," said:"hen"', ["red fox", "jay", "owl,", "hen"]),
        (
            "It's ‘the keeper’s lamp’, isn't it? 'I don't know.'",
            ["the keeper’s lamp", "I don't know."],
        ),
        ("'Tis the '90s, rock 'n' roll, the dogs' bowls, five o'clock", []),
        ("He said 'the dogs' bowls were empty' twice.", ["the dogs' bowls were empty"]),
        ("The 'red dogs' and the boys' hats", ["red dogs"]),
        ("„rot“ ‚blau‘ « le renard » »grün«", ["rot", "blau", "le renard", "grün"]),
        ("他说“你好”和「再见」", ["你好", "再见"]),
        ("“He said ‘no’ and “never” twice” then", ["He said ‘no’ and “never” twice"]),
        ('"He said "no" twice" then', ['He said "no" twice']),
        (
            'A 12" pipe, a 5\'10" man, "a 3" nail held" and "in 1902" too',
            ['a 3" nail held', "in 1902"],
        ),
        ('He said "never closed. Then "red fox" ran.', ["red fox"]),
        ('He said "never closed.\n\nA 12" pipe.\n\n"Red fox" ran.', ["Red fox"]),
        (
            '"One ends here.\n\n"Two as well.\n\n"Three." So.',
            ["One ends here. Two as well. Three."],
        ),
        ("“One ends here.\n“Two.” So.", ["One ends here. Two."]),
        ("“One stanza\n\nand another” So.", ["One stanza and another"]),
        ('Use `"a"` or\n```\n"b"\n> c\n```\n[d](/e "f") <a href="g">"red fox"</a>', ["red fox"]),
        (
            '> red "fox"\n>> ran\nfar\n>\n> away.\n> — Hale\nSo "jay".',
            ['red "fox" ran far away.', "jay"],
        ),
        ('> "red\n> fox"\n>\n> "jay"\n\n> [!NOTE]\n> Mind.', ["red fox", "jay"]),
        ('"the [red fox](https://example.org/a) ran" and "?!" and ""', ["the red fox ran"]),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_quotes_in_an_essay(essay, expected, line_end):
    quotes = extract_quotes(essay.replace("\n", line_end))
    assert [" ".join(quote.text.split()) for quote in quotes] == expected


def test_a_quote_has_its_place_and_an_id_of_its_own():
    quotes = extract_quotes('😀\r\n"red" and " fox"\r> blue\r> jay\r')
    assert [(quote.id, *quote.place) for quote in quotes] == [
        ("2", 4, 7, 2),
        ("2.2", 15, 18, 2),
        ("3", 22, 32, 3),
    ]


@given(st.text("\"'“”„‘’«»「」>`\n\r as1.—", max_size=60))
def test_places_are_in_order_and_never_overlap(essay):
    edges = [edge for quote in extract_quotes(essay) for edge in quote.place[:2]]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(essay) for edge in edges)


def test_a_numbered_list_loses_only_its_own_numbers():
    found = read_rows("1. one fox\n2) two foxes\n\n410. soundings\n(3) three\n1.5 foxes")
    texts = ["one fox", "two foxes", "410. soundings", "three", "1.5 foxes"]
    assert [row.text for row in found] == texts


def test_a_quotation_that_is_never_closed_is_noticed():
    essay = 'She said "go" of the 5" nail.\n\nHe said “come back.\n\n`"code` \'tis "all".'
    assert unclosed_lines(essay, extract_quotes(essay)) == [3]
