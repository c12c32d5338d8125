"""The server's Prometheus metrics, and its log of calls."""

import logging
from collections import Counter as Tally
from collections.abc import Iterator

from prometheus_client import REGISTRY, Counter, Histogram, Metric, start_http_server
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from fuzzy_coordinator.commands import Coordinator
from fuzzy_core.errors import InvalidInputError
from fuzzy_server.rpc.admission import Admission

log = logging.getLogger(__name__)
call_log = logging.getLogger("fuzzy_server.calls")

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)
_CALLS = Counter("fuzzygrid_calls", "Calls that have ended.", ["method", "status"])
_SECONDS = Histogram("fuzzygrid_call_seconds", "How long calls took.", ["method"], buckets=_BUCKETS)


def record_call(method: str, status: str, seconds: float, query: str | None = None) -> None:
    """Count a finished call in the metrics, and log it if calls are being logged."""
    _CALLS.labels(method, status).inc()
    _SECONDS.labels(method).observe(seconds)
    if call_log.isEnabledFor(logging.DEBUG):
        fields = {"method": method, "status": status, "seconds": round(seconds, 6)}
        fields |= {"query": query} if query else {}
        call_log.debug("%s", " ".join(map(str, fields.values())), extra={"fields": fields})


def serve_metrics(coordinator: Coordinator, admission: Admission, ip: str, port: int) -> None:
    """Start serving the metrics over HTTP, from a background thread."""
    REGISTRY.register(_State(coordinator, admission))
    try:
        server, _ = start_http_server(port, ip.strip("[]"))
    except OSError as error:
        raise InvalidInputError(f"cannot serve metrics on port {port}: {error.strerror}") from error
    log.info("metrics are at http://%s:%d/metrics", ip, server.server_port)


class _State(Collector):
    """Reports the server's readiness, active calls and replicas whenever metrics are read."""

    def __init__(self, coordinator: Coordinator, admission: Admission) -> None:
        self._coordinator, self._admission = coordinator, admission

    def collect(self) -> Iterator[Metric]:
        ready, active = self._coordinator.ready(), self._admission.active
        yield GaugeMetricFamily("fuzzygrid_ready", "Whether every shard has a replica.", ready)
        yield GaugeMetricFamily("fuzzygrid_active_calls", "Calls in progress.", active)
        replicas = GaugeMetricFamily("fuzzygrid_replicas", "Replicas.", labels=["shard", "state"])
        for number, shard in enumerate(self._coordinator.shards.status()):
            states = Tally(replica.state for replica in shard.replicas)
            for state in ("ready", "loading", "down"):
                replicas.add_metric([str(number), state], states[state])
        yield replicas
