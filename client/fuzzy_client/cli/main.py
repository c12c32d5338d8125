"""`fuzzy-client`: picks a command, and turns its outcome into an exit status."""

import atexit
import gc
import importlib
import io
import logging
import os
import sys
from typing import NoReturn

from fuzzy_formats.terminal import ArgumentParser, NoticeHandler
from fuzzy_protos.errors import FuzzyError

log = logging.getLogger(__name__)

# Each is a module of `commands`, imported only when chosen.
COMMANDS = {
    "search": "find every passage that resembles a phrase",
    "verify": "check quotes against their sources",
    "reuse": "list the passages that a file shares with the corpus",
    "rank": "list the documents that are most about some words",
    "locate": "list every occurrence of a word, with its context",
    "cloud": "show what a term is associated with, and its category",
    "add": "upload files or folders to the server",
    "remove": "remove sources from the server",
    "crawl": "have the server fetch a site and add its pages",
    "cache": "list or clear the saved indexes",
    "status": "show the documents, skipped files and shards",
}
_INTERRUPTED = 130


def main() -> NoReturn:
    # A short command spends a fifth of its time on work that it does not need: starting BLAS
    # threads, collecting garbage while it imports, and unloading Numba at the end.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000, 20, 20)
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # its errors are reported in our own words
    status = _report_errors()
    sys.stderr.flush()
    atexit._run_exitfuncs()
    os._exit(status)


def _report_errors() -> int:
    logging.getLogger().addHandler(NoticeHandler("fuzzy-client"))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n", write_through=False)
    try:
        try:
            return _run(sys.argv[1:])
        finally:
            sys.stdout.flush()
    except FuzzyError as error:
        log.error("%s", error)
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        if isinstance(error, BrokenPipeError):  # the reader has what it wanted
            return 2 if sys.argv[1:2] == ["verify"] else 0  # there, 0 would vouch for every quote
        log.error("%s: %s", error.filename or "cannot write the output", error.strerror)
        return 2
    except Exception:  # Python's own exit status would read as "nothing found"
        sys.excepthook(*sys.exc_info())
        return 2


def _run(argv: list[str]) -> int:
    name = argv[0] if argv else ""
    if name not in COMMANDS:
        _overview().parse_args(argv)
    command = importlib.import_module(f"fuzzy_client.cli.commands.{name}")
    parser = ArgumentParser(f"fuzzy-client {name}", description=command.__doc__)
    command.configure(parser)
    return int(command.run(parser.parse_intermixed_args(argv[1:])))


def _overview() -> ArgumentParser:
    from importlib.metadata import version

    parser = ArgumentParser("fuzzy-client", description="Fast, exhaustive fuzzy passage search.")
    parser.add_argument("--version", action="version", version=version("fuzzygrid"))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
