import textwrap

import pytest

from fuzzy_documents.documents import Document
from fuzzy_quotes.essays import is_essay, read_essay

FILLER = "The commissioners met twice that winter and settled nothing at either meeting. "
FRAMED = "The clerk wrote that “the lamp was out before the storm” and left. "


def kind(text):
    document = Document("", text)
    return "essay" if is_essay(document, read_essay(document)) else "list"


@pytest.mark.parametrize(
    "text",
    [
        FRAMED,
        "“The lamp was out before the storm,” the clerk wrote to his brother.",
        "The clerk wrote “the lamp was out before the storm",
        f"{FILLER * 5}\n\n{FRAMED}\n\n{FILLER * 6}",
        textwrap.fill(FILLER * 9 + FRAMED + FILLER * 9, 72),
        f"{FILLER}\n\n> the lamp was out before the storm\n\n{FILLER}",
        f"- {FRAMED}\n- {FRAMED}",
    ],
)
def test_quotations_in_prose_make_an_essay(text):
    assert kind(text) == "essay"


@pytest.mark.parametrize(
    "text",
    [
        "the lamp was out\nthe boat came in late",
        FILLER * 9,
        "1. “the lamp was out before the storm” (Hale, Letters, p. 7)\n2. “it came in late”",
        "“the lamp was out before the storm” — Thomas Hale, Letters of a Clerk",
        f"{FILLER}\n{FILLER}\n{FRAMED}\n{FILLER}",
        "".join(f"{FILLER * 2:.{size}}s\n" for size in (55, 110, 62, 80, 70)) + FRAMED,
        'id,text\n1,"the lamp was out, before the storm"\n2,"the boat came in late, again"',
        '{"text": "the lamp was out before the storm"}',
    ],
)
def test_rows_make_a_list_even_with_quotation_marks(text):
    assert kind(text) == "list"
