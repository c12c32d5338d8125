"""Upload files or folders to a server, which keeps them. Adding a file again replaces it."""

import argparse
from pathlib import Path

from fuzzy_client.cli.options import add_server_options, open_client
from fuzzy_client.cli.output.changes import write_changes
from fuzzy_client.console.corpus_flags import add_file_choice_arguments, corpus_options
from fuzzy_client.console.terminal import ProgressBar
from fuzzy_core.errors import InvalidInputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a file or folder; results will name it by this path",
    )
    add_server_options(parser)
    add_file_choice_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    with open_client(arguments) as client, ProgressBar("Adding") as progress:
        changes = client.add(*arguments.paths, progress=progress, **corpus_options(arguments))
    write_changes(changes, arguments.format)
    skipped = {Path(change.source) for change in changes if change.outcome == "skipped"}
    # A folder may well hold a picture; a file asked for by name must get in.
    refused = skipped.intersection(map(Path, arguments.paths))
    if all(change.outcome in ("skipped", "notice") for change in changes):
        raise InvalidInputError("nothing was added")
    return 2 if refused else 0
