"""Remove documents from a server. Naming a file of records removes all of them."""

import argparse

from fuzzy_client.cli.options import add_server_options, open_client
from fuzzy_client.cli.output.changes import write_changes


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="+", metavar="SOURCE", help="a document's name, as a search shows it"
    )
    parser.add_argument(
        "--undo", action="store_true", help="bring back a removed file of the folder that is served"
    )
    add_server_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with open_client(arguments) as client:
        changes = client.remove(*arguments.sources, undo=arguments.undo)
    write_changes(changes, arguments.format)
    return 1 if any(change.outcome == "missing" for change in changes) else 0
