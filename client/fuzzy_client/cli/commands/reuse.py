"""List the passages that FILE shares with the corpus, and how much of it each source covers."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from fuzzy_client import SharedPassage
from fuzzy_client.cli.options import (
    add_reading_options,
    matches_no_source,
    note_left_out,
    open_client,
)
from fuzzy_client.cli.output.passages import draw_place, draw_score, shortened
from fuzzy_client.cli.output.records import print_columns, record_writer
from fuzzy_client.cli.output.styles import Painter
from fuzzy_formats.inputs import open_document, shown_name
from fuzzy_formats.spreadsheet import flattened
from fuzzy_formats.terminal import ProgressBar, counted
from fuzzy_protos.asides import as_read
from fuzzy_protos.errors import InvalidInputError
from fuzzy_protos.queries import DEFAULT_REUSE_WORDS
from fuzzy_protos.results import MATCH_FIELDS

_COLUMNS = (
    *("start", "end", "line", "excerpt", "coverage", "boilerplate"),
    *flattened("match", dict.fromkeys(MATCH_FIELDS)),
)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="one document, in any format that is indexed; - is stdin")
    add(
        "--min-words",
        type=int,
        metavar="N",
        help=f"the fewest matching words that make a passage (default: {DEFAULT_REUSE_WORDS})",
    )
    add("--boilerplate", action="store_true", help="also list what many documents hold")
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    document, name = open_document(arguments.file, arguments.encoding), shown_name(arguments.file)
    text = document.text
    if not text.strip():
        raise InvalidInputError(f"there is no text in {name}")
    path = "" if arguments.file == "-" else shown_name(Path(arguments.file).resolve())
    with open_client(arguments) as client:
        with ProgressBar("Comparing") as progress:
            passages = client.reuse(
                text,
                name=path,
                asides=document.asides,
                source=arguments.source,
                where=arguments.where,
                min_words=arguments.min_words,
                progress=progress,
            )
        if not passages:
            matches_no_source(client, arguments)
    note_left_out(passages.itself)
    own = [each for each in passages if not each.boilerplate]
    listed = passages if arguments.boilerplate else own
    if arguments.format == "pretty":
        _draw(listed, name)
        _draw_coverage(own, name)
    else:
        _write(listed, arguments.format)
    if common := [each.match.source for each in passages if each.boilerplate]:
        Painter(sys.stderr).note(
            f"Boilerplate, not counted: {counted(len(common), 'passage')} in "
            f"{counted(len(set(common)), 'source')}."
            + " `--boilerplate` lists it."
            * (not arguments.boilerplate)
        )
    return 0 if own else 1


def _write(passages: Sequence[SharedPassage], output_format: str) -> None:
    write = None if output_format == "plain" else record_writer(output_format, _COLUMNS)
    for passage in passages:
        if write is None:
            start, end, match, coverage, boilerplate = passage
            share = "boilerplate" if boilerplate else f"{coverage:.4f}"
            print_columns(start, end, match.source, match.start, match.end, share, passage.excerpt)
            continue
        record = passage.to_dict()
        write(record | flattened("match", record["match"]) if output_format == "csv" else record)


def _draw(passages: Sequence[SharedPassage], name: str) -> None:
    paint = Painter(sys.stdout)
    for passage in passages:
        match, boilerplate = passage.match, passage.boilerplate
        size = counted(match.text.count(" ") + 1, "word") + ", boilerplate" * boilerplate
        print(
            f"{paint(name, 'source')}:{paint(str(passage.line), 'place')}\n"
            f"    {shortened(passage.excerpt, paint)}\n"
            f"{draw_place(match, paint)}  {paint(draw_score(match.score), 'strong')} "
            f"{paint(f'({size})', 'faint')}\n"
            f"    {shortened(as_read(match).excerpt, paint)}\n"
        )


def _draw_coverage(passages: Sequence[SharedPassage], name: str) -> None:
    if not passages:
        Painter(sys.stderr).note(f"{name} shares no passage of its own with the corpus.")
        return
    paint = Painter(sys.stdout)
    counts = Counter(each.match.source for each in passages)
    shares = {each.match.source: each.coverage for each in passages}
    print(paint(f"Share of {name} that each source covers", "strong"))
    for source in sorted(shares, key=lambda each: (-shares[each], each)):
        share = f"{shares[source]:.1%}" if shares[source] >= 0.001 else "<0.1%"
        count = paint(f"({counted(counts[source], 'passage')})", "faint")
        print(f"  {share:>6}  {paint(source, 'source')} {count}")
