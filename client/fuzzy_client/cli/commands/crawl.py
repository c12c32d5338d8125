"""Have a server fetch a web site and add its pages. A second crawl replaces them."""

import argparse

from fuzzy_client.cli.options import add_server_options, open_client
from fuzzy_client.cli.output.changes import write_changes
from fuzzy_client.console.terminal import ProgressBar


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("url", metavar="URL", help="the first page")
    add(
        "--limit", type=int, metavar="N", help="the most pages to fetch, URL included (default: 50)"
    )
    add(
        "--rate",
        type=float,
        metavar="R",
        help="the most requests a second to a host (default: 10; 0 is no limit)",
    )
    add("--any-origin", action="store_true", help="follow links to other sites too")
    add_server_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with open_client(arguments) as client, ProgressBar("Crawling") as progress:
        changes = client.crawl(
            arguments.url,
            limit=arguments.limit,
            rate=arguments.rate,
            any_origin=arguments.any_origin,
            progress=progress,
        )
    write_changes(changes, arguments.format)
    return 2 if all(change.outcome == "skipped" for change in changes) else 0
