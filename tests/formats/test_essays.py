import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzy_client import extract_quotes
from fuzzy_formats.essays import unclosed_lines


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
    assert [(quote.id, *quote.place[:3]) for quote in quotes] == [
        ("2", 4, 7, 2),
        ("2.2", 15, 18, 2),
        ("3", 22, 32, 3),
    ]


@given(st.text("\"'“”„‘’«»「」>`\n\r as1.—", max_size=60))
def test_places_are_in_order_and_never_overlap(essay):
    edges = [edge for quote in extract_quotes(essay) for edge in quote.place[:2]]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(essay) for edge in edges)


def test_a_quotation_that_is_never_closed_is_noticed():
    essay = 'She said "go" of the 5" nail.\n\nHe said “come back.\n\n`"code` \'tis "all".'
    assert unclosed_lines(essay, extract_quotes(essay)) == [3]
