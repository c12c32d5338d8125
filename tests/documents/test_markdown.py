import pytest

from fuzzy_client import Client
from tests.harness.views import asides_of, body_of, document_of, outline_of

BODIES = {
    'the [café](http://x/a_(b) "t") is ![open](p.png)': "the café is open",
    "the [pier][1] is [long]\n\n[1]: http://x\n[long]: y": "the pier is long",
    "---\ntitle: Log\n---\nfox": "fox",
    "a\n\n---\nkept: too\n---\nb": "a kept: too b",
    '<div class="a>b">\nred <!-- x --> fox\n</div>\n\n<style>p {}</style>': "red fox",
    "a <span id=x>red</span> **fox**": "a red fox",
    "1. red\n2. fox in 1984. Then": "red fox in 1984. Then",
    "`[a](b)`\n\n```py\n1. <x>\n```": "[a](b) 1. <x>",
    "see <http://x.org>": "see http://x.org",
    "a&nbsp;b &amp; c &bogus;": "a b & c &bogus;",
    "a List<String> if a<b and c>d<br>e": "a List<String> if a<b and c>d e",
    "<Note: red fox>\n\n<!-- open\n\nrest": "<Note: red fox> <!-- open rest",
    "1984. A year": "1984. A year",
    "---\nNote: red\n\nThe fox ran.\n\n---\nb": "Note: red The fox ran. b",
    "10^6^ é failed<sup>1</sup> in": "10^6 é failed in",
    "> red\n> fox": "red fox",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("source", BODIES)
def test_the_body_flows_over_markup(source, line_end):
    text = source.replace("\n", line_end)
    document = document_of(text, "a.md")
    assert (document.text, body_of(document)) == (text, BODIES[source])


def test_notes_and_outline():
    document = document_of("# Été\n\nred[^2] fox\n\n> quoted\n\n[^2]: a [note](x)\n", "a.md")
    assert body_of(document) == "Été red fox quoted"
    assert asides_of(document, "marker", "note") == [
        ("marker", "2", "[^2]"),
        ("note", "2", "[^2]: a [note](x)"),
    ]
    assert outline_of(document) == [("heading", "# Été"), ("quote", "> quoted")]


@pytest.mark.parametrize(
    ("written", "true", "false"),
    [
        ("50 &micro;g", "50 µg", "50 g"),
        ("caf&eacute; cr&#232;me", "café crème", "caf cr me"),
        ("&minus;20", "−20", "20"),
        ("&#45;20", "-20", "20"),
        ("5&ndash;13", "5–13", "5 13"),
        ("20&deg;", "20°", "20"),
        ("10^6^", "10⁶", "106"),
        ("10<sup>6</sup>", "10⁶", "10"),
    ],
)
def test_what_is_spelt_in_ascii_is_quoted_as_it_is_shown(written, true, false, tmp_path):
    sentence = "the gauge on the old pump showed {} when the engineer came".format
    text = sentence(written)
    (tmp_path / "a.md").write_text(text)
    with Client.local(tmp_path / "a.md", data_dir=tmp_path / "data") as client:
        verdicts = [each.verdict for each in client.verify([sentence(true), sentence(false)])]
        [match] = client.search("when the engineer came", threshold=1)
    assert verdicts == ["verbatim", "altered"]
    assert text[match.start : match.end] == "when the engineer came"


def test_front_matter_stays_searchable():
    front = "---\ntitle: Log\ntags:\n- red\nabstract: |\n  A fox.\n\n  It ran.\n---"
    document = document_of(front + "\nbody", "a.md")
    assert (document.title, asides_of(document, "head")) == ("Log", [("head", "", front)])


def test_a_long_list_after_a_lone_rule_is_body():
    lines = "---\nred: fox\n" + '"a": 1\n' * 100 + "It ran."
    assert body_of(document_of(lines, "a.md")).startswith("red: fox")
