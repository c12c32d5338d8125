"""The `fuzzy-site` command, which indexes web pages and writes or serves the results."""

import logging
import signal
import sys
import threading
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from fuzzy_client.console.programs import exit_status
from fuzzy_core.analysis.analyzers import ANALYZERS
from fuzzy_core.errors import InvalidInputError
from fuzzy_core.results import Skipped
from fuzzy_documents.readers import UnreadableError, decode_text
from fuzzy_engine.storage import locations
from fuzzy_protos.backend import DEFAULT_HOST
from fuzzy_server.site.flags import USAGE, Flags, parse_flags
from fuzzy_server.site.pages import crawl_pages, read_pages

if TYPE_CHECKING:
    from fuzzy_client import Client

log = logging.getLogger(__name__)

_ANALYZER = ANALYZERS["letters"]


def main() -> int:
    if not sys.argv[1:] or {"-h", "-help", "--help"}.intersection(sys.argv[1:]):
        print(USAGE, end="")
        return 0
    return exit_status("fuzzy-site", lambda: _run(parse_flags(sys.argv[1:])))


def _run(flags: Flags) -> None:
    from fuzzy_client.client import client_for
    from fuzzy_coordinator.commands import Coordinator
    from fuzzy_server.site import reports

    lines = _read_queries(flags.query) if flags.query else []
    pages = {}
    read = read_pages(flags.path, flags.threads) if flags.path else ()
    for item in chain(read, crawl_pages(flags.url, flags.limit) if flags.url else ()):
        if isinstance(item, Skipped):
            log.warning("skipped %s: %s", item.source, item.reason)
        else:
            pages[item.source] = item
    coordinator = Coordinator.in_memory(list(pages.values()), _ANALYZER.name, flags.threads)
    with client_for(coordinator) as client:
        if flags.index:
            reports.write_json(flags.index, reports.inverted_index(client))
        if flags.results:
            results = reports.rankings(client, _ANALYZER, lines, exact=flags.exact)
            reports.write_json(flags.results, results)
        if flags.port:
            _serve(client, flags.port)


def _read_queries(path: Path) -> list[str]:
    try:
        return decode_text(path.read_bytes()).splitlines()
    except UnreadableError as error:
        raise InvalidInputError(f"cannot read {path}: {error}") from error


def _serve(client: "Client", port: int) -> None:
    from fuzzy_server.access import Tokens
    from fuzzy_server.web.accounts import Accounts
    from fuzzy_server.web.context import Site
    from fuzzy_server.web.server import WebServer

    accounts, tokens = Accounts(locations.accounts_file(None)), Tokens()
    site = Site(
        client,
        accounts,
        tokens,
        open=not tokens,
        port=port,
        takes_changes=False,
        first_mode="keywords",
        scorer="count",
    )
    with closing(WebServer(site, DEFAULT_HOST)) as web:
        print(f"ready on {web.address}", flush=True)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            threading.Event().wait()
