"""Sends the server's log to standard error, as lines of text or of JSON."""

import json
import logging
from datetime import UTC, datetime

# The packages whose INFO lines belong in a server's log.
LOGGED_PACKAGES = (
    "fuzzy_actors",
    "fuzzy_coordinator",
    "fuzzy_core",
    "fuzzy_documents",
    "fuzzy_engine",
    "fuzzy_quotes",
    "fuzzy_server",
)


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry)


def configure_logs(*, structured: bool = False, calls: bool = False) -> None:
    """Set up the server's log: as JSON if `structured`, and with a line per call if `calls`."""
    if structured:
        handler = logging.StreamHandler()
        handler.setFormatter(_JsonFormatter())
        logging.getLogger().handlers = [handler]
    for package in LOGGED_PACKAGES:
        logging.getLogger(package).setLevel(logging.DEBUG if calls else logging.INFO)
