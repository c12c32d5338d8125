"""HTML as a browser shows it, with the asides that its markup names."""

import pytest

from fuzzy_documents.readers.html import page_text, parse_markup, text_parted_at_tags
from tests.harness.views import asides_of, body_of, document_of, outline_of


def read(markup):
    return document_of(markup, "a.htm")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<head><style>a</style></head>b<script>c</script><template>d</template><!--e-->", "b"),
        ("caf&eacute; &amp; cr&#232;me &lt;b&gt;", "café & crème <b>"),
        ("<b>l</b>an<!-- -->t<span>er</span><wbr>n", "lantern"),
        ("a<div>b</div>c<br>d<ul><li>e<li>f</ul>", "a\nb\nc\nd\ne\nf"),
        ("<table><tr><td>a<td>b<tr><td>c</table>", "a b\nc"),
        ("<p> a\n  <i> b </i>\fc</p><pre>d\n\n  e</pre>", "a b c\nd\n\n  e"),
        ("<ruby>山<rt>やま</rt></ruby>上", "山上"),
        ('<?xml version="1.0"?><html><script src="a"/><p>b <![CDATA[<c>]]></p></html>', "b <c>"),
        ("<span>" * 5000 + "deep", "deep"),
        ('lan<i hidden>x</i>te<b style="color:red; DISPLAY : none">y</b>rn', "lantern"),
        ('<body style="display:none"><p hidden=until-found>a<p style="border:none">b', "a\nb"),
        ("10<sup>6</sup> m<sup>2</sup>, H<sub>2</sub>O, 4<sup>th</sup>", "10⁶ m², H2O, 4th"),
        ("pay <del>5</del><ins>7</ins> and <del>not </del>stay", "pay 7 and stay"),
        ("101<sub>2</sub> and<sup> 14</sup>C", "101₂ and ¹⁴C"),
        ("<math><msup><mn>10</mn><mn>6</mn></msup><annotation>x</annotation></math>", "10⁶"),
    ],
    ids=lambda value: value[:20],
)
def test_text(markup, text):
    document = read(markup)
    assert (document.text, list(document.asides)) == (text, [])


def test_title():
    assert read("<title> A\n&amp; B</title>c").title == "A & B"
    assert read("<svg><title>icon</title></svg>c").title == ""


NOTES = {
    "pandoc": (
        '<a href="#fn1" class="footnote-ref" id="fnref1" role="doc-noteref"><sup>1</sup></a>',
        '<ol><li id="fn1"><p>Or so.<a href="#fnref1" class="footnote-back">↩︎</a></ol>',
    ),
    "Sphinx": (
        ' <a class="footnote-reference brackets" href="#id2" id="id1">1</a>',
        '<dl><dt id="id2"><a class="fn-backref" href="#id1">1</a><dd><p>Or so.</dl>',
    ),
    "docutils": (
        ' <a href="#f" id="id1" role="doc-noteref"><span>[</span>1<span>]</span></a>',
        '<aside id="f"><span>[<a role="doc-backlink" href="#id1">1</a>]</span><p>Or so.',
    ),
    "texinfo": (
        '<a id="DOCF1" href="#FOOT1"><sup>1</sup></a>',
        '<div class="footnote"><h5><a id="FOOT1" href="#DOCF1">(1)</a></h5>\n<p>Or so.</p></div>',
    ),
    "MediaWiki": (
        '<sup id="cite_ref-1" class="reference"><a href="#cite_note-1">[1]</a></sup>',
        '<li id="cite_note-1"><span class="mw-cite-backlink"><a href="#cite_ref-1">^</a>'
        "</span> Or so.",
    ),
    "Word": (
        '<a href="#_ftn1" name="_ftnref1"><span>[1]</span></a>',
        '<div id="ftn1"><p><a href="#_ftnref1" name="_ftn1"><span>[1]</span></a> Or so.</div>',
    ),
    "links both ways": (
        '<a id="r" href="#n"><sup>1</sup></a>',
        '<p><a id="n" href="#r"><sup>1</sup></a> Or so.',
    ),
    "a note that pops up": (
        '<a epub:type="noteref" href="#n">1</a>',
        '<aside epub:type="footnote" id="n" hidden>Or so.</aside>',
    ),
}


@pytest.mark.parametrize(("marker", "note"), NOTES.values(), ids=NOTES)
def test_a_note_and_its_marker(marker, note):
    document = read(f"<p>Lit in 1902{marker} at dusk.</p>{note}")
    assert body_of(document) == "Lit in 1902 at dusk."
    [marked, noted] = asides_of(document, "marker", "note")
    assert (marked[:2], noted[:2]) == (("marker", "1"), ("note", "1"))
    assert "Or so." in noted[2]


def test_a_linked_number_in_the_line_is_body():
    document = read('<p>See note <a href="#fn3">3</a> and <a href="#b">[4]</a>.<p id="fn3">Oil.')
    assert body_of(document) == "See note 3 and [4]. Oil."


@pytest.mark.parametrize(
    ("mark", "labels"),
    [
        ('<span epub:type="pagebreak" title="xii"></span>', ["xii"]),
        ('<span role="doc-pagebreak" aria-label="Page 12">12</span>', ["12"]),
        ('<span class="pagenum"><a id="Page_12">[Pg 12]</a></span>', ["12"]),
        ('<span class="star-pagination">*412</span>', ["411", "412"]),
        ("*412", ["411", "412"]),
    ],
)
def test_page_breaks(mark, labels):
    document = read(f"<p>a duty {mark} of care")
    assert body_of(document) == "a duty of care"
    assert [label for _, label, _ in asides_of(document, "page")] == labels


def test_a_page_break_around_words_keeps_them():
    assert body_of(read('<div epub:type="pagebreak" title="2">of 40 men</div>')) == "of 40 men"


def test_headings_and_block_quotes():
    document = read("<h2>Log</h2>a<blockquote><p>b<p>c</blockquote>d")
    assert document.text == "Log\na\nb\nc\nd"
    assert outline_of(document) == [("heading", "Log"), ("quote", "b\nc")]


def test_the_text_of_a_crawled_page_has_no_markers():
    assert page_text(parse_markup("the lamp<sup>2</sup> burnt")) == "the lamp burnt"


def test_for_the_site_search_every_tag_parts_words():
    tree = parse_markup("<b>array</b>s of 10<sup>6</sup><i hidden>x</i>")
    assert text_parted_at_tags(tree) == "array s of 10 6 x"
