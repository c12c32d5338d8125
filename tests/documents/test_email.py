from email.message import EmailMessage

import pytest

from tests.harness.views import body_of, document_of, items


@pytest.mark.parametrize("transfer", ["quoted-printable", "base64", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
def test_encodings_and_quoting(transfer, charset):
    message = EmailMessage()
    message["Subject"] = "Clés"
    message.set_content("> the keys are\n> > at the café\n", charset=charset, cte=transfer)
    document = document_of(bytes(message), "a.eml")
    assert (document.title, body_of(document)) == ("Clés", "the keys are at the café")


def test_alternatives_are_read_once_and_attachments_listed():
    message = EmailMessage()
    message.set_content("a red fox")
    message.add_alternative("<p>a <b>red</b> fox", subtype="html")
    message.add_attachment(b"\0", "image", "png", filename="map.png")
    document, skipped = items(bytes(message), "a.eml")
    assert (body_of(document), skipped.source) == ("a red fox", "a.eml/map.png")


def test_a_flowed_line_may_end_in_a_word():
    message = "Content-Type: text/plain; format=flowed; delsp=yes\r\n\r\nlan \r\ntern  \r\noil"
    assert body_of(document_of(message, "a.eml")) == "lantern oil"


def test_a_mailbox_has_a_document_for_each_message():
    envelope = "From a@example.org Mon Jan  4 10:00:00 2021\n"
    box = f"{envelope}Subject: é\n\n>From here\n\nFrom there\n\n{envelope}Subject: b\n\nfox\n"
    assert [(each.source, each.title, body_of(each)) for each in items(box, "a.mbox")] == [
        ("a.mbox#1", "é", "From here From there"),
        ("a.mbox#2", "b", "fox"),
    ]


def test_a_message_needs_no_ending_and_a_bound_is_no_quoting():
    header = "From: a@b.org\nMIME-Version: 1.0\nContent-Transfer-Encoding: quoted-printable\n"
    assert body_of(document_of(header + "\n> a do=\nse of\n>5 mg\n", "1.")) == "a dose of >5 mg"
