"""TEI, and XML of other vocabularies."""

import pytest

from fuzzy_documents.readers import read_content
from tests.harness.views import asides_of, body_of, document_of, items, outline_of


def read(markup):
    return document_of(markup, "a.xml")


def words(document):
    return body_of(document).replace("\u00ad", "")


def tei(body):
    header = "<fileDesc><titleStmt><title>Log</title><author>Hale</author></titleStmt></fileDesc>"
    text = f"<teiHeader>{header}</teiHeader><text><body>{body}</body></text>"
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0">{text}</TEI>'


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<p>the break\n <lb break="no"/>\n wa<hi>ter</hi> held</p>', "the breakwater held"),
        ("<p>the break-<lb/>\nwater<lb/>held</p>", "the breakwater held"),
        (
            "<l>one</l><l>two</l><table><row><cell>1</cell><cell>2</cell></row></table>",
            "one two 1 2",
        ),
        ("<p>l<choice> <sic>e</sic> <corr>a</corr> </choice>mp</p>", "lamp"),
        ("<p>l<subst> <del>i</del> <add>a</add> </subst>mp <del>oil</del></p>", "lamp"),
        ("<p>a <app><rdg>dim</rdg><lem>red</lem></app> <app><rdg>fox</rdg></app></p>", "a red fox"),
        ('<p>10<hi rend="superscript">6</hi> H<hi rendition="#sub">2</hi>O</p>', "10⁶ H2O"),
        ("<s><w>a</w><w>fox</w><pc>,</pc><w>red</w></s>", "a fox, red"),
        ("<p>the lamp<note><p>Of <note>brass</note>.</p></note>, lit</p>", "the lamp, lit"),
        ("<p>" + "<hi>" * 3000 + "deep" + "</hi>" * 3000 + "</p>", "deep"),
    ],
    ids=lambda value: value[:20],
)
def test_tei_text(body, expected):
    document = read(tei(body))
    assert (words(document), document.title) == (expected, "Log")


def test_a_tei_word_runs_over_the_turn_of_a_page():
    document = read(
        tei(
            '<pb n="iv"/><p>the break-<lb/><fw type="catch">water</fw> <pb/>'
            '<fw type="pageNum">5</fw><fw type="header">The Log</fw><lb/>water held</p>'
        )
    )
    assert words(document) == "the breakwater held"
    assert [label for _, label, _ in asides_of(document, "page")] == ["iv", "5"]
    assert [text for *_, text in asides_of(document, "head")] == ["water", "The Log"]


def test_tei_notes_headings_and_quotes():
    document = read(
        tei(
            '<head>Log</head><p>a <quote>lamp</quote><ref target="#n">2</ref> burnt</p>'
            '<quote><l>Oil</l></quote><note xml:id="n">Brass.</note>'
        )
    )
    assert words(document) == "Log a lamp burnt Oil"
    assert asides_of(document, "marker", "note") == [("marker", "2", "2"), ("note", "2", "Brass.")]
    assert outline_of(document) == [("heading", "Log"), ("quote", "Oil")]


def test_a_tei_corpus_is_a_document_for_each_text():
    documents = items(f"<teiCorpus>{tei('<p>one</p>')}{tei('<p>two</p>')}</teiCorpus>", "a.xml")
    assert [(each.source, each.text) for each in documents] == [
        ("a.xml#1", "one"),
        ("a.xml#2", "two"),
    ]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<a><row><id>1</id><n>2</n></row><row><n>red fox</n></row></a>", "1\n2\nred fox"),
        ("<p>l<x>an</x>tern, 10<sup>6</sup><break/>lit</p>", "lantern, 10⁶\nlit"),
        ("<p><italic>CO</italic><sub>2</sub></p>", "CO2"),
        ("<p>by <name><surname>Hale</surname><given>J</given></name>.</p>", "by Hale J."),
        ("<para>a<indexterm><primary>x</primary></indexterm> fox</para>", "a fox"),
        ("<a><screen>b\n  c</screen></a>", "b\n  c"),
        ('<!DOCTYPE a SYSTEM "a.dtd"><a m:b="&eacute;">caf&eacute;&nbsp;&lt;</a>', "café\xa0<"),
        ("<a><![CDATA[&eacute; <b>]]> R&D</a>", "&eacute; <b> R&D"),
        ("<rss><item><description>&lt;p&gt;a &lt;b&gt;fox</description></item></rss>", "a fox"),
        ('\n<?xml version="1.0"?><!-- a --><html><p>a<br>b</html>', "a\nb"),
    ],
    ids=lambda value: value[:20],
)
def test_other_xml(markup, text):
    assert read(markup).text == text


def test_jats():
    document = read(
        "<article><front><article-title>Log</article-title></front><body><sec><title>Oil</title>"
        '<p>the lamp<xref ref-type="fn" rid="f">a</xref> of <xref ref-type="fig">2</xref></p>'
        '<disp-quote><p>lit</p></disp-quote></sec></body><fn id="f"><p>Brass.</p></fn></article>'
    )
    assert (document.title, words(document)) == ("Log", "Log Oil the lamp of 2 lit")
    assert asides_of(document, "marker", "note") == [("marker", "a", "a"), ("note", "a", "Brass.")]
    assert outline_of(document) == [("heading", "Oil"), ("quote", "lit")]


def test_no_entity_is_expanded_or_fetched(tmp_path):
    (tmp_path / "b").write_text("outside")
    entities = f'<!ENTITY mine "inside"><!ENTITY file SYSTEM "{(tmp_path / "b").as_uri()}">'
    document = read(f"<!DOCTYPE a [{entities}]><a>red &mine; &file; fox</a>")
    assert document.text == "red &mine; &file; fox"
    assert "not expanded" in document.notice


@pytest.mark.parametrize(
    ("text", "encoding"), [("灯台", "Shift_JIS"), ("маяк", "koi8-r"), ("é", "UTF-16")]
)
def test_the_declared_encoding(text, encoding):
    assert (
        read(f'<?xml version="1.0" encoding="{encoding}"?><a>{text}</a>'.encode(encoding)).text
        == text
    )


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        ("<a>\n<b></a>", "damaged: not a valid XML file: mismatched tag at line 2"),
        ("<a/>", "no text"),
    ],
)
def test_the_reason_names_the_cause(markup, reason):
    [skipped] = items(markup, "a.xml")
    assert skipped.reason.startswith(reason)


def test_a_dump_that_is_not_well_formed_keeps_its_words():
    text = '<doc id="1">\nred & 3 < 4\n</doc>\n<doc id="2">\n<fox>\n</doc>\n'
    document = document_of(text, "wiki_00")
    assert (document.text, body_of(document)) == (text, "red & 3 < 4 <fox>")


@pytest.mark.parametrize(
    ("opening", "word"),
    [("", "да"), ("<!-- encoding -->", "да"), ('<?xml version="1.0" encoding="cp1252"?>', "äà")],
)
def test_a_given_encoding_yields_only_to_a_declared_one(opening, word):
    [document] = read_content(f"{opening}<p>да</p>".encode("cp1251"), "a.xml", encoding="cp1251")
    assert body_of(document) == word


@pytest.mark.parametrize("name", ["a.html", "a.xml"])
def test_a_formula_keeps_its_fraction_and_its_power(name):
    half, million = "<mfrac><mn>1</mn><mn>2</mn></mfrac>", "<msup><mn>10</mn><mn>6</mn></msup>"
    document = document_of(f"<p>a <math>{half}<mo>×</mo>{million}</math> b</p>", name)
    assert body_of(document) == "a 1/2 × 10⁶ b"
