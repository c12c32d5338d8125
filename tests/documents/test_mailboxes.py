"""The lines that part the messages of a mailbox."""

import pytest

from fuzzy_documents.readers import read_content


@pytest.mark.parametrize("name", ["a.mbox", "Inbox"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("first", ["From ", "From - Mon Jan  4 10:00:00 2021"])
def test_a_thunderbird_mailbox_gives_every_message(name, newline, first):
    bodies = ["one", "two\nFrom \nhttps://example.org/\nFrom \nhere on", "three"]
    box = "".join(
        f"{envelope}\nX-Mozilla-Status: 0001\nFrom: a@example.org\nSubject: s\n\n{body}\n\n"
        for envelope, body in zip([first, "From ", "From "], bodies, strict=True)
    )
    found = read_content(box.replace("\n", newline).encode(), name)
    assert {each.source: each.text.strip() for each in found} == {
        f"{name}#{number}": body for number, body in enumerate(bodies, 1)
    }
