"""Let an AI assistant search your documents. It serves MCP over standard input and output."""

import argparse

from fuzzy_client.cli.options import add_reading_options

_TIMEOUT_SECONDS = 45.0  # hosts commonly give up on a call after a minute


def configure(parser: argparse.ArgumentParser) -> None:
    add_reading_options(parser, formats=(), timeout=_TIMEOUT_SECONDS)


def run(arguments: argparse.Namespace) -> int:
    from fuzzy_client.cli.mcp.serving import serve  # `--help` needs no SDK

    serve(arguments)
    return 0
