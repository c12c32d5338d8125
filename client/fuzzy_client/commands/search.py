"""Find every run of words whose bigram similarity to PHRASE reaches the threshold."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from fuzzy_client.options import add_reading_options, open_client
from fuzzy_protos.errors import InvalidInputError
from fuzzy_protos.queries import Query
from fuzzy_protos.results import Match, MatchBatch
from fuzzy_protos.terminal import ProgressBar, counted

_PRETTY_CONTEXT = 6


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [DIR] PHRASE [THRESHOLD] [options]"
    parser.add_argument(
        "words",
        nargs="*",
        metavar="[DIR] PHRASE [THRESHOLD]",
        help="with DIR, a folder or file, no server is needed",
    )
    parser.add_argument("--threshold", metavar="T", help="from 0 to 1 (default: 0.75)")
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    phrase, threshold = _read_positionals(arguments)
    query = Query(
        phrase,
        threshold,
        text_only=arguments.format == "plain",
        context=_PRETTY_CONTEXT * (arguments.format == "pretty"),
    )
    with (
        open_client(arguments) as client,
        closing(client.search_batches(query)) as batches,
        ProgressBar("Searching") as progress,
    ):
        found = _write(_with_progress(batches, progress), arguments.format)
    if not found and arguments.format == "pretty":
        print(f"Nothing reaches {query.least_score:g}.", file=sys.stderr)
    return 0 if found else 1


def _read_positionals(arguments: argparse.Namespace) -> tuple[str, float | None]:
    """The phrase and the threshold. A folder among the positionals goes to `arguments.dir`."""
    words = list(arguments.words)
    if not 1 <= len(words) <= 3:
        raise InvalidInputError(
            "give [DIR] PHRASE [THRESHOLD], with quotation marks around a phrase of several words"
        )
    names_folder = len(words) == 2 and _number(words[1]) is None and _exists(words[0])
    if len(words) == 3 or (names_folder and not arguments.dir and not arguments.server):
        if arguments.dir:
            raise InvalidInputError("put quotation marks around the phrase, and name one folder")
        arguments.dir = words.pop(0)
    if len(words) == 2 and arguments.threshold is not None:
        raise InvalidInputError("the threshold is given twice")
    text = words[1] if len(words) == 2 else arguments.threshold
    if text is not None and _number(text) is None:
        raise InvalidInputError(
            f"threshold is {text!r}; it is a number from 0 to 1, such as 0.75 "
            "(a phrase of several words needs quotation marks)"
        )
    return words[0], None if text is None else _number(text)


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _exists(path: str) -> bool:
    try:
        return Path(path).exists()
    except OSError:
        return False


def _with_progress(batches: Iterable[MatchBatch], progress: ProgressBar) -> Iterator[MatchBatch]:
    found = 0
    for batch in batches:
        if sys.stdout.isatty():  # the matches themselves show progress, and the bar would cut in
            progress.close()
        found += len(batch.text)
        progress(f"Searching: {counted(found, 'match', 'matches')}", 0, None)
        yield batch
        sys.stdout.flush()


def _write(batches: Iterable[MatchBatch], output_format: str) -> int:
    """Returns how many matches there were."""
    found = 0
    if output_format == "plain":
        for batch in batches:
            found += len(batch.text)
            sys.stdout.write("\n".join(batch.text) + "\n")
        return found
    matches = (match for batch in batches for match in batch.matches())
    if output_format == "pretty":
        return _draw(matches)
    from fuzzy_client.records import record_writer

    columns = Match._fields[:-2]
    write = record_writer(output_format, columns)
    for match in matches:
        found += 1
        write(dict(zip(columns, match, strict=False)))
    return found


def _draw(matches: Iterable[Match]) -> int:
    from fuzzy_client.passages import draw_passage, join_overlaps
    from fuzzy_client.styles import Painter

    paint = Painter(sys.stdout)
    found = passages = 0
    for passage in join_overlaps(matches):
        found += passage.windows
        passages += 1
        print(draw_passage(passage, paint))
    if found:
        sys.stdout.flush()
        tally = f"{counted(found, 'match', 'matches')} in {counted(passages, 'passage')}"
        print(Painter(sys.stderr)(tally, "faint"), file=sys.stderr)
    return found
