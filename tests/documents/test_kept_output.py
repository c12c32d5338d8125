"""Results that were printed, logged or reformatted are still known as fuzzygrid's own."""

import json

import pytest

from fuzzy_core.results import Skipped
from fuzzy_documents.readers import read_content
from fuzzy_documents.skips import may_hold_text
from tests.harness import samples

QUOTE = "the walrus danced"
VERDICT = {"id": "1", "verdict": "not_found", "match": None, "changes": [], "quote": QUOTE}
PASSED = {"id": "1", "verdict": "verbatim", "match": {"source": "a.txt"}, "quote": QUOTE}
LOG_ROW = "2024-01-01T10:00\terror\t\t\tdisk failure\t\n"


def is_left_out(content):
    (found,) = read_content(content if isinstance(content, bytes) else content.encode(), "kept")
    return isinstance(found, Skipped) and found.reason.startswith("our own output")


@pytest.mark.parametrize(
    "content",
    [
        samples.pdf(f"Quotes in essay.md\n1 not found 2 set apart\nQuote {QUOTE}"),
        f"\x1b[1;31mNOT FOUND\x1b[0m  \x1b[1m1\x1b[0m\r\n    \x1b[2mquote\x1b[0m       {QUOTE}\r\n",
        f"Mon Jan  4 03:27:30 UTC 2027\nNOT FOUND  1\n    quote       {QUOTE}\n",
        json.dumps(VERDICT, indent=2),
        json.dumps(PASSED, indent=2),
        f"1\terror\t\t\t{QUOTE}\t\n2\tnot_found\t\t\t{QUOTE}\t\n",
    ],
    ids=["printed", "coloured", "dated", "indented", "indented match", "error first"],
)
def test_reformatted_results_are_left_out(content):
    assert is_left_out(content)


@pytest.mark.parametrize(
    "content",
    [
        samples.pdf("Quotes in Hamlet\n3 altered lines are discussed below."),
        f"{LOG_ROW}2024-01-01T10:05\tinfo\t\t\tdisk replaced\t\n",
        "\x1b[31mERROR\x1b[0m  pump 3 failed\n    the tide rose\n",
    ],
    ids=["essay", "log", "coloured log"],
)
def test_a_users_own_file_is_read(content):
    assert not is_left_out(content)


@pytest.mark.parametrize(
    ("source", "reason", "counts"),
    [
        ("drafts/~$essay.docx", "damaged: not a valid DOCX file", False),
        ("Thumbs.db", "binary: an old Office file; save it as DOCX or PDF", False),
        ("drafts/essay.docx", "damaged: not a valid DOCX file", True),
        ("my-thumbs.db", "binary", True),
    ],
)
def test_lock_files_and_thumbnails_do_not_make_an_answer_incomplete(source, reason, counts):
    assert may_hold_text(Skipped(source, reason)) == counts
