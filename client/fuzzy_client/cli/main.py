"""Starts `fuzzy-client`: finds the named command in `commands`, and runs it."""

import argparse
import atexit
import gc
import importlib
import importlib.util
import io
import os
import sys
from typing import NoReturn

from fuzzy_client.cli import commands
from fuzzy_client.cli.outcomes import settled_status
from fuzzy_client.console.programs import TROUBLE, exit_status
from fuzzy_client.console.terminal import ArgumentParser


def main() -> NoReturn:
    """Run `fuzzy-client` with the process's arguments, and end the process with its exit status."""
    # A short command spends a fifth of its time on work that it does not need: starting BLAS
    # threads, collecting garbage while it imports, and unloading Numba at the end.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000, 20, 20)
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # its errors are reported in our own words
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n", write_through=False)
    status = run(sys.argv[1:])
    sys.stderr.flush()
    atexit._run_exitfuncs()
    os._exit(status)


def run(argv: list[str]) -> int:
    """Run one command line, and return its exit status."""
    # A pipe that closes early, as with `| head`, is no error. But for `verify`, status 0 would
    # claim that every quote had been checked.
    cut_off = TROUBLE if argv[:1] == ["verify"] else 0
    return exit_status("fuzzy-client", lambda: _run(argv), cut_off=cut_off)


def _run(argv: list[str]) -> int:
    name = argv[0] if argv else ""
    module = f"{commands.__name__}.{name}"
    if not (name.isalpha() and importlib.util.find_spec(module)):
        _overview().parse_args(argv)
    command = importlib.import_module(module)
    parser = ArgumentParser(f"fuzzy-client {name}", description=command.__doc__)
    command.configure(parser)
    arguments = parser.parse_intermixed_args(argv[1:], argparse.Namespace(client=None))
    try:
        return settled_status(command.run(arguments), arguments)
    finally:
        if arguments.client:
            arguments.client.close()


def _overview() -> ArgumentParser:
    """Build the top-level parser, whose help lists every command.

    It reads the commands' docstrings without importing them, since some need optional parts.
    """
    import ast
    from pathlib import Path

    from fuzzy_core.installation import version

    parser = ArgumentParser(
        "fuzzy-client",
        description="Find passages in your documents, even if they are misspelt or misquoted.",
        epilog='To search a folder: fuzzy-client find "a phrase" --dir FOLDER. '
        "For a command's options: fuzzy-client COMMAND --help.",
    )
    parser.add_argument("--version", action="version", version=version())
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for path in sorted(Path(commands.__file__).parent.glob("[a-z]*.py")):
        about = ast.get_docstring(ast.parse(path.read_bytes())) or ""
        choices.add_parser(path.stem, help=about.partition(". ")[0].rstrip("."))
    return parser
