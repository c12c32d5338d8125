"""Give each quote its source passage and a verdict. Exits 0 only if every quote is verbatim."""

import argparse
import logging
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import closing

from fuzzy_client.cli.options import (
    add_reading_options,
    matches_no_source,
    note_left_out,
    open_client,
)
from fuzzy_client.cli.output.styles import Painter
from fuzzy_client.cli.output.verdicts import verdict_writer
from fuzzy_formats.essays import extract_quotes, unclosed_lines
from fuzzy_formats.inputs import count_lines, open_rows, read_document, shown_name
from fuzzy_formats.lists import Place, Quote
from fuzzy_formats.terminal import ProgressBar, counted
from fuzzy_formats.verdict_rows import MISATTRIBUTIONS
from fuzzy_protos.queries import DEFAULT_GAP_WORDS
from fuzzy_protos.results import Verification

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="text lines, CSV or JSON Lines (id, text, source); - is stdin")
    add("--extract", action="store_true", help="FILE is an essay: check the quotes in it")
    add(
        "--max-gap",
        type=int,
        metavar="N",
        help=f"the most words that an ellipsis may leave out (default: {DEFAULT_GAP_WORDS})",
    )
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    quotes: Iterable[Quote] | None
    places: list[Place | None] = []
    if arguments.extract:
        text = read_document(arguments.file, arguments.encoding)
        quotes = extract_quotes(text)
        for line in unclosed_lines(text, quotes):
            log.warning("the quotation on line %d has no clear end, so it is not checked", line)
        places = [quote.place for quote in quotes]
    else:
        quotes = open_rows(arguments.file, arguments.encoding)
    if not quotes:
        log.warning("found no quote in %s, so nothing was checked", shown_name(arguments.file))
        return 1
    total = len(places) or (count_lines(arguments.file) if sys.stderr.isatty() else None)
    tally = Counter[str]()
    with open_client(arguments) as client:
        itself = client.copies_of(arguments.file, encoding=arguments.encoding)
        note_left_out(itself)
        answers = client.verify(
            quotes, source=arguments.source, max_gap=arguments.max_gap, without=itself
        )
        write = verdict_writer(arguments.format, bool(places))
        with closing(answers), ProgressBar("Checking") as progress:
            for index, answer in enumerate(answers):
                if sys.stdout.isatty():  # the verdicts show progress, and the bar would cut in
                    progress.close()
                progress(f"Checking: {counted(index + 1, 'quote')}", index + 1, total)
                write(answer, places[index] if places else None)
                sys.stdout.flush()  # a pipe's writer may be waiting for this answer
                if answer.error and arguments.format != "pretty":
                    log.error("quote %s: %s", answer.id, answer.error)
                tally.update(_labels(answer))
        if not tally["verbatim"] + tally["altered"]:
            matches_no_source(client, arguments)
    Painter(sys.stderr).note(_sum_up(tally))
    if tally["error"]:
        return 2
    return 0 if tally["verbatim"] == tally["quote"] and not tally["misattributed"] else 1


def _labels(answer: Verification) -> list[str]:
    marks = {
        "misattributed": answer.attribution in MISATTRIBUTIONS,
        "weak": answer.weak and answer.match,
        "edited": answer.verdict == "verbatim" and answer.changes,
    }
    return ["quote", answer.verdict, *filter(marks.get, marks)]


def _sum_up(tally: Counter[str]) -> str:
    def listed(labels: dict[str, str]) -> str:
        return ", ".join(f"{tally[key]:,} {label}" for key, label in labels.items() if tally[key])

    verdicts = {
        "verbatim": "verbatim",
        "altered": "altered",
        "not_found": "not found",
        "error": "could not be checked",
    }
    marks = listed(
        {
            "misattributed": "wrongly attributed",
            "weak": "on weak evidence",
            "edited": "with an editor's words to check",
        }
    )
    return f"{counted(tally['quote'], 'quote')}: {listed(verdicts)}" + f" ({marks})" * bool(marks)
