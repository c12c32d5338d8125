import pytest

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
    "a&nbsp;b &amp; 5 &micro;g": "a b & 5 &micro;g",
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
