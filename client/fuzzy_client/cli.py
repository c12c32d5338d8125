"""`fuzzy-client`: picks a command, and turns its outcome into an exit status."""

import importlib
import io
import logging
import os
import sys

from fuzzy_protos.errors import FuzzyError
from fuzzy_protos.terminal import ArgumentParser, NoticeHandler

log = logging.getLogger(__name__)

# Each is a module of `commands`, imported only when chosen.
COMMANDS = {
    "search": "find every passage that resembles a phrase",
    "status": "show the documents, skipped files and shards",
}
_INTERRUPTED = 130


def main() -> int:
    logging.getLogger().addHandler(NoticeHandler("fuzzy-client"))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n", write_through=False)
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except FuzzyError as error:
        log.error("%s", error)
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        # Python would try the output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # the reader has what it wanted
            return 0
        log.error("%s: %s", error.filename or "cannot write the output", error.strerror)
        return 2
    except Exception:  # Python's own exit status would read as "nothing found"
        sys.excepthook(*sys.exc_info())
        return 2
    return status


def _run(argv: list[str]) -> int:
    name = argv[0] if argv else ""
    if name not in COMMANDS:
        _overview().parse_args(argv)
    command = importlib.import_module(f"fuzzy_client.commands.{name}")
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
