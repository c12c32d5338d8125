import pytest

from tests.harness.views import asides_of, body_of, document_of, items, outline_of

START = (
    r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0 Times;}{\f1\fcharset204 Arial;}"
    r"{\f2\fcharset2{\*\panose 05}Symbol;}{\f3\fcharset128 Mincho;}}{\colortbl;\red0;}"
    r"{\stylesheet{Normal;}{\s1 heading 1;}}{\info{\title Tides}{\author Hale}}"
)
LINES = {
    "café {a}": r"caf\'e9 \{a\}",
    "да é": r"{\f1 \'e4\'e0} \'e9",
    "日本": r"\f3 \'93\'fa\'96\{",
    "ж日😀": r"\u1078?{\uc2\u26085\'93\'fa}\u-10179?\u-8704?",
    "5 µg ±": r"5 {\f2 m}g {\f2\u-3919\'b1}",
    "α": r'{\field{\*\fldinst SYMBOL 97 \\f "Symbol"}{\fldrslt}}',
    "10⁶ H2O": r"10{\super 6} H\sub 2\nosupersub O",
    "lantern": r"lan{\v x}{\deleted y}{\*\unknown z}{\pict\bin2 }}}tern",
    "the pier": r'the {\field{\*\fldinst{HYPERLINK "x"}}{\fldrslt pier}}',
    "ж": r"{\upr{?}{\*\ud{\u1078?}}}",
    "3 1/2": r"3{\mmath{\*\moMath{\mf{\mfPr{\mctrlPr\f0}}{\mnum{\f0{\mr\mscr0 1}}}"
    r"{\mden{\mr 2}}}}{\mmathPict{\pict 00}}}",
    "a b": r"\intbl a\cell b\cell\row",
}


def read(content):
    return document_of(f"{START}{content}}}", "a.rtf")


@pytest.mark.parametrize("shown", LINES)
def test_a_line_reads_as_it_is_shown(shown):
    assert body_of(read(LINES[shown])) == shown


def test_notes_heads_and_outline():
    document = read(
        r"{\header Log\par}\s1 Tides\par\pard a red{\super\chftn{\*\footnote\chftn foot}} fox"
        r"{\super *}{\footnote{\super *}star}{\footnote\ftnalt end}\par\li720 quoted\par"
    )
    assert (document.title, body_of(document)) == ("Tides", "Tides a red fox quoted")
    assert asides_of(document, "note", "head") == [
        ("note", "1", "foot"),
        ("note", "*", "*star"),
        ("note", "i", "end"),
        ("head", "", "Log"),
    ]
    assert outline_of(document) == [("heading", "Tides"), ("quote", "quoted")]


def test_a_file_cut_short_is_damaged():
    [skipped] = items(START + "a red", "a.rtf")
    assert skipped.reason.startswith("damaged")
