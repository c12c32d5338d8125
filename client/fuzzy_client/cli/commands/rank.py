"""List the documents that are most about WORDS, best first, each with a snippet."""

import argparse
import logging
import os
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from fuzzy_client import ranking
from fuzzy_client.cli.options import FORMATS, add_reading_options, matches_no_source, open_client
from fuzzy_client.cli.output.hits import HitWriter
from fuzzy_client.cli.output.styles import Painter
from fuzzy_formats.terminal import ProgressBar
from fuzzy_protos.errors import InvalidInputError
from fuzzy_protos.queries import DEFAULT_RANKED, SCORERS, Query, RankRequest

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s (WORDS... | --queries FILE) [options]"
    add = parser.add_argument
    add("words", nargs="*", metavar="WORDS", help="a document needs only one of them")
    add("--queries", metavar="FILE", help="many queries: text lines, CSV or JSON Lines; - is stdin")
    add("--scorer", choices=SCORERS, default=SCORERS[0], help="default: %(default)s")
    add("--prefix", action="store_true", help="match every word that starts with a query word")
    add("--top", type=int, metavar="N", help=f"how many documents (default: {DEFAULT_RANKED})")
    add("--no-snippets", action="store_true", help="give no text, which is much faster")
    add = parser.add_argument_group("for bm25").add_argument
    add("--k1", type=float, help="how much repeats of a word count (default: 1.2)")
    add("--b", type=float, help="how much length counts against a document (default: 0.75)")
    add("--no-stemming", action="store_true", help="match words only as they are spelt")
    add("--keep-stop-words", action="store_true", help="also score words such as 'the'")
    add_reading_options(parser, (*FORMATS, "trec"))


def run(arguments: argparse.Namespace) -> int:
    many = arguments.queries is not None
    if many == bool(arguments.words):
        raise InvalidInputError("give either WORDS or --queries FILE")
    if not arguments.dir and len(arguments.words) > 1 and os.path.isdir(arguments.words[0]):  # noqa: PTH112 - never raises
        log.warning("%s is taken as a word; to rank that folder, use --dir", arguments.words[0])
    template = RankRequest(
        (),
        arguments.scorer,
        arguments.top,
        arguments.prefix,
        arguments.k1,
        arguments.b,
        arguments.no_stemming,
        arguments.keep_stop_words,
        snippets=not arguments.no_snippets and arguments.format != "trec",
        source=arguments.source,
    )
    return (_rank_many if many else _rank_one)(template, arguments)


def _rank_one(template: RankRequest, arguments: argparse.Namespace) -> int:
    with open_client(arguments) as client:
        hits, suggestions = client._rank(" ".join(arguments.words), replace(template, suggest=True))
        _writer(arguments).write("1", hits)
        missed = not hits and matches_no_source(client, arguments)
    notes = [
        f"No document has “{word}”." + f" Did you mean “{nearest}”?" * bool(nearest)
        for word, nearest in suggestions
    ]
    if not (hits or notes or missed) and arguments.format == "pretty":
        hint = " For words such as “the”, add `--keep-stop-words`."
        notes = [
            "Nothing found." + hint * (template.scorer == "bm25" and not template.keep_stop_words)
        ]
    for note in notes:
        Painter(sys.stderr).note(note)
    return 0 if hits else 1


def _rank_many(template: RankRequest, arguments: argparse.Namespace) -> int:
    from fuzzy_client.batches import as_they_come
    from fuzzy_formats.inputs import count_lines, open_rows, shown_name

    if (rows := open_rows(arguments.queries)) is None:
        log.warning("there is no query in %s", shown_name(arguments.queries))
        return 1
    total = count_lines(arguments.queries) if sys.stderr.isatty() else None
    # A pipe's writer may be waiting for an answer; a file's rows can fill whole calls.
    piped = arguments.queries == "-" or not Path(arguments.queries).is_file()
    groups = (
        map(ranking.as_group, as_they_come(rows, Query("-"))) if piped else ranking.in_groups(rows)
    )
    found = bad = 0
    with open_client(arguments) as client:
        writer, answers = _writer(arguments), client._rank_groups(groups, template)
        with closing(answers), ProgressBar("Ranking") as progress:
            for number, (name, hits, error) in enumerate(answers):
                if sys.stdout.isatty():  # the hits show progress, and the bar would cut in
                    progress.close()
                progress("Ranking", number, total)
                if error:
                    bad += 1
                    log.error("query %s: %s", name, error)
                    continue
                found += len(hits)
                writer.write(name, hits)
                if piped:
                    sys.stdout.flush()
        if not found:
            matches_no_source(client, arguments)
    return 2 if bad else 0 if found else 1


def _writer(arguments: argparse.Namespace) -> HitWriter:
    many = arguments.queries is not None
    return HitWriter(arguments.format, many, f"fuzzygrid-{arguments.scorer}")
