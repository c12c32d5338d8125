"""The entry point of the `fuzzy-server` command."""

from typing import NoReturn

from fuzzy_client.console.programs import exit_status
from fuzzy_server.ending import exit_now
from fuzzy_server.monitoring.logs import configure_logs
from fuzzy_server.settings import parse_settings


def main() -> NoReturn:
    exit_now(exit_status("fuzzy-server", _run, interrupted=0))


def _run() -> None:
    settings = parse_settings()
    structured = settings.log_format == "json"
    configure_logs(structured=structured, calls=structured or settings.log_queries)
    # It takes a while to import, which `--help` and a mistyped flag need not wait for.
    from fuzzy_server.startup import serve

    serve(settings)
