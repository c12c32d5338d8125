"""Starts checking a list or an essay, with all that the file itself says about its quotes."""

import argparse
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

from fuzzy_client import Client, Quote
from fuzzy_client.cli.options import (
    note_left_out,
)
from fuzzy_formats.findings import Finding, Review
from fuzzy_formats.inputs import count_lines, open_document, open_rows, shown_name
from fuzzy_protos.methods import Stream

# What is known before checking; the findings to come, if there are any; and about how many.
Opened = tuple[Review, Stream[Finding] | None, int | None]


def open_list(client: Client, arguments: argparse.Namespace) -> Opened:
    rows = open_rows(arguments.file, arguments.encoding)
    review = Review(shown_name(arguments.file), (), strict=arguments.strict)
    total = count_lines(arguments.file) if sys.stderr.isatty() else None
    findings = _check(client, rows, arguments, _itself(client, arguments)) if rows else None
    return review, findings, total


def open_essay(client: Client, arguments: argparse.Namespace) -> Opened:
    from fuzzy_client.cli.drafts import find_drafts
    from fuzzy_formats.citations import read_citations
    from fuzzy_formats.essays import read_essay

    document = open_document(arguments.file, arguments.encoding)
    quotes, set_apart, unchecked = read_essay(document)
    review = Review(shown_name(arguments.file), (), set_apart, unchecked, arguments.strict)
    if not quotes:
        return review, None, 0
    itself = _itself(client, arguments)
    drafts = set(find_drafts(client, document.text, quotes, arguments.source)) - set(itself)
    own = drafts.union(itself)  # no citation means these, though they may share its title
    citations = read_citations(
        document,
        quotes,
        lambda: (
            each
            for each in client.documents(source=arguments.source, where=arguments.where)
            if each.source not in own
        ),
    )
    cited = [
        quote._replace(source=each.source, pages=each.pages * bool(each.source), citation=each.text)
        if each
        else quote
        for quote, each in zip(quotes, citations, strict=True)
    ]
    findings = _check(client, cited, arguments, itself, sorted(drafts))
    pairs = zip(findings, citations, strict=True)
    return review, (finding._replace(citation=each) for finding, each in pairs), len(quotes)


def _itself(client: Client, arguments: argparse.Namespace) -> list[str]:
    itself = client.copies_of(arguments.file, encoding=arguments.encoding)
    note_left_out(itself)
    return itself


def _check(
    client: Client,
    quotes: Iterable[Quote],
    arguments: argparse.Namespace,
    itself: Sequence[str],
    drafts: Sequence[str] = (),
) -> Stream[Finding]:
    sent: deque[Quote] = deque()

    def remembered() -> Iterator[Quote]:
        for quote in quotes:
            sent.append(quote)
            yield quote

    answers = client.verify(
        remembered(),
        source=arguments.source,
        where=arguments.where,
        max_gap=arguments.max_gap,
        without=itself,
        drafts=drafts,
        strict=arguments.strict,
    )
    with closing(answers):
        yield from (Finding(sent.popleft(), answer) for answer in answers)
