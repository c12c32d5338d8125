"""EPUB: the spine, notes in other chapters, and books with parts missing."""

import pytest

from tests.harness import samples
from tests.harness.samples import epub
from tests.harness.views import asides_of, body_of, document_of, items


def book(manifest, spine, files):
    entries = "".join(f'<itemref idref="{name}"/>' for name in spine)
    package = f"<package><manifest>{manifest}</manifest><spine>{entries}</spine></package>"
    root = '<container><rootfile full-path="book.opf"/></container>'
    return samples.zipped({"META-INF/container.xml": root, "book.opf": package, **files})


def test_it_follows_its_spine_and_allows_obfuscated_fonts():
    data = epub("<p>one</p>", "<p>twö</p>", "three", title="Log", encrypted="book/font.otf")
    document = document_of(data, "a")
    assert (document.text, document.title, document.notice) == ("one\ntwö\nthree", "Log", "")


def test_names_are_utf8_even_if_the_zip_file_does_not_say_so():
    files = {"m??re.xhtml": "<p>red fox</p>", "caf?.png": samples.PNG}
    data = book('<item id="a" href="mère.xhtml"/>', "a", files)
    data = data.replace(b"m??re", "mère".encode()).replace(b"caf?", b"caf\xe9")
    assert document_of(data, "a").text == "red fox"


def test_missing_parts_and_pictures_leave_the_rest():
    manifest = (
        '<item id="a" href="a.png" media-type="image/png" fallback="b"/>'
        '<item id="b" href="b.html"/><item id="c" href="lost.html"/><item id="d" href="d.html"/>'
        '<item id="e" href="a.png" media-type="image/png" fallback="e"/>'
    )
    files = {"a.png": samples.PNG, "b.html": "one", "d.html": "two"}
    document = document_of(book(manifest, "axcde", files), "a")
    assert document.text == "one\ntwo"
    assert "2 of the 5" in document.notice


def test_a_note_in_a_later_chapter():
    text = '<p>the lamp<a href="part%201.xhtml#n"><sup>7</sup></a> burnt</p><p id="n">on</p>'
    document = document_of(epub(text, '<p id="n">Whale oil.</p>'), "a")
    assert body_of(document) == "the lamp burnt on"
    assert asides_of(document, "marker", "note") == [
        ("marker", "7", "7"),
        ("note", "7", "Whale oil."),
    ]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (epub("a", encrypted="book/text/part%200.xhtml"), "encrypted"),
        (epub('<img src="a.png"/>'), "no text"),
        (book("", "a", {}), "damaged"),
    ],
    ids=["DRM", "pictures", "no parts"],
)
def test_the_reason_names_the_cause(data, reason):
    [skipped] = items(data, "a.epub")
    assert skipped.reason.startswith(reason)
