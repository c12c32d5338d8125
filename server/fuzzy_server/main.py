"""`fuzzy-server`."""

import logging

from fuzzy_protos.errors import FuzzyError
from fuzzy_server.monitoring.logs import configure_logs
from fuzzy_server.settings import parse_settings

log = logging.getLogger(__name__)


def main() -> int:
    configure_logs()
    try:
        settings = parse_settings()
        structured = settings.log_format == "json"
        configure_logs(structured=structured, calls=structured or settings.log_queries)
        # It takes a while to import, which `--help` and a mistyped flag need not wait for.
        from fuzzy_server.startup import serve

        serve(settings)
    except KeyboardInterrupt:
        return 0
    except FuzzyError as error:
        log.error("%s", error)
        return 2
