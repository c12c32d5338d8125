"""What OCR programs write: ALTO, PAGE and hOCR."""

import pytest

from tests.harness.views import asides_of, body_of, document_of, items


def read(markup, name="a.xml"):
    return document_of(markup, name)


def words(document):
    return body_of(document).replace("\u00ad", "")


def labels(document):
    return [label for _, label, _ in asides_of(document, "page")]


def string(text, more=""):
    return f'<String CONTENT="{text}" {more}/>'


def half(text, number, whole):
    return string(text, f'SUBS_TYPE="HypPart{number}" SUBS_CONTENT="{whole}"')


def block(*lines, more=""):
    return (
        f"<TextBlock {more}>{''.join(f'<TextLine>{each}</TextLine>' for each in lines)}</TextBlock>"
    )


def alto(blocks, margins="", page="", order=""):
    space = f"<Page {page}>{margins}<PrintSpace>{blocks}</PrintSpace></Page>"
    return f"<alto>{order}<Layout>{space}</Layout></alto>"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([string("red") + string("fox")], "red fox"),
        ([string("break") + '<HYP CONTENT="175"/>', string("water")], "breakwater"),
        ([string("break¬"), string("water")], "breakwater"),
        ([half("(Zuk", 1, "Zucker") + "<HYP/>", half("ker),", 2, "Zucker")], "(Zucker),"),
        ([half("sea-", 1, "sea-wall"), half("wall", 2, "") + string("held")], "sea-wall held"),
        ([half("water", 2, "breakwater") + string("held")], "water held"),
        ([string("10") + string("6", 'STYLE="superscript"')], "10⁶"),
        (
            [string("lamp") + string("6", 'STYLE="superscript"') + "<SP/>" + string("oil")],
            "lamp oil",
        ),
        ([string("maÃ±ana") + string("SÃO")], "mañana SÃO"),
        ([string("\ueba2\uf502")], "ſich"),
    ],
)
def test_alto_words(lines, expected):
    assert words(read(alto(block(*lines)))) == expected


def test_alto_strings_that_meet_are_one_word_only_in_a_file_that_marks_spaces():
    def at(text, left):
        return string(text, f'HPOS="{left}" WIDTH="30" HEIGHT="20"')

    assert words(read(alto(block(at("a", 0) + at("b", 30) + at("c", 70) + "<SP/>")))) == "ab c"
    assert words(read(alto(block(at("a", 0) + at("b", 30))))) == "a b"


def test_alto_margins_and_printed_page():
    margins = f"<TopMargin>{block(string('Log'))}</TopMargin>"
    margins += f"<BottomMargin>{block(string('12'))}</BottomMargin>"
    document = read(alto(block(string("oil")), margins))
    assert (document.text, words(document), labels(document)) == ("Log\noil\n12\n", "oil", ["12"])
    document = read(alto(block(string("40")), page='PRINTED_IMG_NR="[7]"'))
    assert (words(document), labels(document)) == ("40", ["7"])


def test_alto_reading_order():
    blocks = "".join(
        block(string(name), more=f'ID="{name}" IDNEXT="{after}"')
        for name, after in ("cz", "ab", "bc")
    )
    assert words(read(alto(blocks))) == "a b c"
    order = '<ReadingOrder><OrderedGroup><ElementRef REF="b"/><ElementRef REF="a"/></OrderedGroup>'
    assert words(read(alto(blocks, order=f"{order}</ReadingOrder>"))) == "b a c"


def test_a_blank_page_is_listed():
    [skipped] = items(alto(""), "a.xml")
    assert skipped.reason.startswith("no text")


def equivalent(text, index=0):
    return f'<TextEquiv index="{index}"><Unicode>{text}</Unicode></TextEquiv>'


def region(name, kind, *lines, whole=None):
    parts = "".join(
        f"<TextLine><Word>{equivalent(line)}</Word>"
        f"{equivalent('x', 2)}{equivalent(line)}</TextLine>"
        for line in lines
    )
    whole = equivalent(whole or "\n".join(lines))
    return f'<TextRegion id="{name}" type="{kind}">{parts}{whole}</TextRegion>'


def test_page_xml():
    order = "".join(
        f'<RegionRefIndexed index="{index}" regionRef="{name}"/>'
        for index, name in ((10, "end"), (2, "note"), (1, "start"), (0, "folio"))
    )
    regions = [
        region("end", "paragraph", "held", "water", whole="water\nheld"),
        region("start", "paragraph", "he break⸗"),
        region("note", "footnote", "1) Of stone."),
        region("folio", "page-number", "( 79 )"),
        region("head", "header", "The Log"),
        region("sign", "signature-mark", "B 2"),
        region("catch", "catch-word", "fast"),
        region("cap", "drop-capital", "T"),
        region("extra", "paragraph", whole="for years"),
    ]
    link = '<Relation><RegionRef regionRef="cap"/><RegionRef regionRef="start"/></Relation>'
    document = read(
        f"<pc:PcGts><Page><ReadingOrder><OrderedGroup>{order}</OrderedGroup></ReadingOrder>"
        f"<Relations>{link}</Relations>{''.join(regions)}</Page></pc:PcGts>"
    )
    assert (words(document), labels(document)) == ("The breakwater held for years", ["79"])
    assert asides_of(document, "note") == [("note", "1", "1) Of stone.\n")]


def line(text, kind="ocr_line"):
    spans = "".join(f'<span class="ocrx_word">{word}</span>' for word in text.split())
    return f'<span class="{kind}">{spans}</span>\n'


def hocr(*pages, title=""):
    inside = "".join(f'<div class="ocr_page" title="{title}">{page}</div>' for page in pages)
    return f'<?xml version="1.0"?>\n<html><body>{inside}</body></html>'


@pytest.mark.parametrize("name", ["a.hocr", "a.html", "a.xml"])
def test_hocr_heads_that_recur_are_passed_over(name):
    pages = [
        line("The Log 7") + line("Stone", "ocr_header") + line("the break-"),
        line("The Log 8") + line("water held"),
    ]
    document = read(hocr(*(f'<p class="ocr_par">{page}</p>' for page in pages)), name)
    assert (words(document), labels(document)) == ("Stone the breakwater held", ["7", "8"])


def test_hocr_that_marks_its_furniture_and_has_no_words():
    page = f'<div class="ocr_header">{line("Log")}</div><span class="ocr_line">red\n fox</span>'
    document = read(hocr(page, title="bbox 0 0 9 9; lpageno iv"))
    assert (words(document), labels(document)) == ("red fox", ["iv"])


@pytest.mark.parametrize("name", ["lstm_choices_1_1", "symbol_1_1"])
def test_hocr_alternative_readings_are_left_out(name):
    word = f'<span class="ocrx_word">fox\n <span id="{name}"><span>t</span></span></span>'
    assert words(read(hocr(f'<span class="ocr_line">{word}</span>'))) == "fox"
