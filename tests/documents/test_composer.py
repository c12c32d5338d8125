import pytest

from fuzzy_core.asides import blanked, closed_up
from fuzzy_documents.composer import Composer
from fuzzy_documents.furniture import plain_text_asides


def body(text, asides):
    return " ".join(closed_up(blanked(text, asides)).split()).replace("\u00ad", "~")


def read(composer):
    document = composer.document("")
    return body(document.text, document.asides)


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (["the har-", "bour, at dusk"], "the har~bour, at dusk"),
        (["der Leucht⸗", "turm", "stand"], "der Leucht~turm stand"),
        (["an Anglo-", "Saxon CON-", "TRACT"], "an Anglo-Saxon CON~TRACT"),
        (["from 5-", "13 and -", "so on"], "from 5- 13 and - so on"),
        (["well-known and well-", "known"], "well-known and well-known"),
        (["in-", "compre-", "hensible"], "in~compre~hensible"),
    ],
)
def test_a_word_broken_at_a_line_end_is_one_word(lines, wanted):
    composer = Composer()
    for line in lines:
        composer.write(line)
        composer.end_line()
    assert read(composer) == wanted


def test_a_word_is_mended_across_a_footnote_and_a_page():
    composer = Composer()
    composer.start_page("7")
    composer.write("the har-")
    composer.end_line()
    with composer.within("note"):
        composer.write("See below.")
        composer.end_line()
    composer.start_page("8")
    composer.aside("head", "TIDES\n")
    composer.write("bour light")
    assert read(composer) == "the har~bour light"


@pytest.mark.parametrize(
    ("before", "raised", "wanted"),
    [
        ("about 10", "6", "about 10⁶"),
        ("5 km", "2", "5 km²"),
        ("5 inch", "2", "5 inch²"),
        ("9 m/sec", "2", "9 m/sec²"),
        ("some 2", "n", "some 2^n"),
        ("let x", "2", "let x²"),
        ("per mol", "-1", "per mol⁻¹"),
        ("(a+1)", "2", "(a+1)²"),
        ("dated by ", "14", "dated by ¹⁴"),
        ("the danger", "12", "the danger"),
        ("in 1902.", "3", "in 1902."),
        ("built in 1850", "3", "built in 1850"),
        ("on September 11, 2001", "4,5", "on September 11, 2001"),
        ("from 2010 to 2015", "2", "from 2010 to 2015"),
        ("with COVID-19", "12", "with COVID-19"),
        ("a grid of 2000", "2", "a grid of 2000²"),
        ("in 2048", "2", "in 2048²"),
        ("N-10", "2", "N-10²"),
        ("as shown", "[4]", "as shown"),
        ("the angle", "0", "the angle0"),
        ("the 4", "th", "the 4th"),
    ],
)
def test_raised_type_is_a_marker_only_after_a_word(before, raised, wanted):
    composer = Composer()
    composer.write(before)
    composer.raised(raised)
    assert read(composer) == wanted


def test_plain_text_has_furniture_only_where_it_recurs():
    lines = ["paid 4", "owed 9", "kept 6"]
    text = "".join(f"THE TIDES\n{line}\n- {11 + n} -\n\f" for n, line in enumerate(lines))
    asides = plain_text_asides(text)
    assert body(text, asides) == "paid 4 owed 9 kept 6"
    assert [each.label for each in asides if each.kind == "page"] == ["11", "12", "13"]
    assert plain_text_asides("It cost\n12\n\fpounds, or\n40\n\fshillings; 3 *12 is 36") == []
