"""Show the words that are associated with TERM, and what kind of thing it is."""

import argparse
import importlib
import logging
import sys
from pathlib import Path

from fuzzy_client.cli.options import add_reading_options, matches_no_source, open_client
from fuzzy_client.cli.outcomes import Outcome
from fuzzy_client.cli.output.records import json_line, print_columns, record_writer
from fuzzy_client.cli.output.styles import Painter
from fuzzy_client.console.terminal import ProgressBar
from fuzzy_client.exports import pictures
from fuzzy_client.exports.tables import CLOUD_COLUMNS, cloud_rows
from fuzzy_client.files.categories import read_categories
from fuzzy_client.files.inputs import read_document
from fuzzy_core.display import counted
from fuzzy_core.errors import InvalidInputError
from fuzzy_core.queries import STRATEGIES, CloudRequest
from fuzzy_core.results import Cloud

log = logging.getLogger(__name__)

_BAR_COLUMNS, _SHOWN_LETTERS = 40, 24
_NUMBERS = {
    "words": "the number of words in the cloud",
    "limit": "with --from, the most pages to fetch",
    "branching": "with --from, how many links to try on each page",
    "depth": "with --from, how many links away from URL to go",
    "width": "with --strategy beam, how many pages to keep at each step",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("term", nargs="+", metavar="TERM", help="a word or name")
    add("--out", type=Path, metavar="FILE", help="draw the cloud, as .png or .svg")
    add(
        "--categories",
        metavar="FILE",
        help="choose among your own categories: lines of `name: description`",
    )
    add(
        "--from",
        action="append",
        default=[],
        dest="starts",
        metavar="URL",
        help="use web pages, crawling from URL, in which {query} stands for TERM; repeatable",
    )
    add(
        "--strategy",
        choices=STRATEGIES,
        default=CloudRequest.strategy,
        help="with --from, how to choose the next page (default: %(default)s)",
    )
    for name, meaning in _NUMBERS.items():
        default = getattr(CloudRequest, name)
        add(
            f"--{name}",
            type=int,
            default=default,
            metavar="N",
            help=f"{meaning} (default: {default})",
        )
    add(
        "--rate",
        type=float,
        metavar="R",
        help="with --from, the most requests a second to a host (default: 10; 0 is no limit)",
    )
    add(
        "--rules",
        metavar="FILE",
        help="with --from, your own fuzzy rules for how relevant a page is",
    )
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> Outcome:
    if arguments.out and arguments.out.suffix.lower() not in pictures.ENDINGS:
        raise InvalidInputError("--out must end in .png or .svg")
    if arguments.out:
        importlib.import_module("wordcloud")  # if it is missing, say so before a long crawl
    if arguments.out and not arguments.out.parent.is_dir():
        raise InvalidInputError(f"cannot write {arguments.out}: its folder does not exist")
    crawling = {name: getattr(arguments, name) for name in (*_NUMBERS, "strategy", "rate")}
    crawling["rules"] = read_document(arguments.rules) if arguments.rules else ""
    size = crawling.pop("words")
    if not arguments.starts and any(
        crawling[key] != getattr(CloudRequest, key) for key in crawling
    ):
        log.warning("the options for a crawl have no effect without --from")
    own = read_categories(read_document(arguments.categories)) if arguments.categories else None
    with open_client(arguments) as client, ProgressBar("Exploring") as progress:
        cloud = client.cloud(
            " ".join(arguments.term),
            starts=arguments.starts,
            categories=own,
            words=size,
            source=arguments.source,
            where=arguments.where,
            progress=progress,
            **crawling,
        )
        progress.close()
        explained = not (cloud.words or arguments.starts) and matches_no_source(client, arguments)
    _write(cloud, arguments.format)
    problems = [each for each in cloud.sources if each.problem]
    if problems and len(problems) == len(cloud.sources):
        raise InvalidInputError(f"cannot fetch {problems[0].source}: {problems[0].problem}")
    for each in problems if arguments.format in ("plain", "csv") else ():  # no column has these
        log.warning("skipped %s: %s", each.source, each.problem)
    if cloud.notice:
        log.warning("%s", cloud.notice)
    elif not cloud.words and any(each.occurrences for each in cloud.sources):
        log.warning("the term was found, but with only stop words and numbers near it")
    elif not (cloud.words or explained):
        log.warning("the term was not found")
    if arguments.out and cloud.words:
        _save(cloud, arguments.out)
    return Outcome(0 if cloud.words else 1, empty=not (cloud.words or arguments.starts))


def _save(cloud: Cloud, path: Path) -> None:
    words = pictures.drawable(cloud.words, path)
    advice = "a PNG's font lacks their letters; give --out a name that ends in .svg"
    if not words:
        raise InvalidInputError(f"cannot draw these words, as {advice}")
    if missing := len(cloud.words) - len(words):
        log.warning("the picture leaves out %s, as %s", counted(missing, "word"), advice)
    pictures.save(words, path)


def _write(cloud: Cloud, output_format: str) -> None:
    if output_format == "jsonl":
        sys.stdout.write(json_line(cloud.to_dict()))
    elif output_format == "pretty":
        _draw(cloud, Painter(sys.stdout))
    else:
        write = record_writer("csv", CLOUD_COLUMNS) if output_format == "csv" else None
        for row in cloud_rows(cloud):
            if write:
                write(row)
            else:
                print_columns(*row.values())


def _draw(cloud: Cloud, paint: Painter) -> None:
    if cloud.sources:
        print(" Score  Depth  Uses  Source")
    for each in cloud.sources:
        figures = f"{each.score:6.2f} {each.depth:6} {each.occurrences:5} "
        print(figures, paint(each.source, "source"), paint(each.problem, "faint"))
    if not cloud.words:
        return
    print()
    width = min(max(len(each.word) for each in cloud.words), _SHOWN_LETTERS)
    for word, count in cloud.words:
        bar = "█" * max(round(_BAR_COLUMNS * count / cloud.words[0].count), 1)
        print(f"{paint(word[:width]):{width}} {count:6,} {paint(bar, 'place')}")
    if cloud.category:
        print(f"\nCategory: {paint(cloud.category, 'strong')} (confidence {cloud.confidence:.2f})")
