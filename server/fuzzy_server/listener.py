"""The gRPC server: its port, and the standard health and reflection services."""

import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from fuzzy_protos.errors import InvalidInputError
from fuzzy_protos.queries import MOST_REUSE_CHARACTERS
from fuzzy_protos.v1 import fuzzygrid_pb2_grpc
from fuzzy_protos.wire import SERVICE
from fuzzy_server.coordinator import Coordinator
from fuzzy_server.service import FuzzyGridService

_THREADS = 128
_LARGEST_REQUEST = 4 * MOST_REUSE_CHARACTERS + (1 << 20)
_DRAIN_SECONDS = 2.0


def claim_address(host: str, port: int) -> str:
    """The IP address to listen on. Fails now, rather than after a slow start, if it is taken."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server(address, family=family).close()
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0].lower()
        raise InvalidInputError(
            f"cannot listen on {host}:{port}: {cause}; choose another with --host or --port"
        ) from error
    return f"[{address[0]}]" if family == socket.AF_INET6 else str(address[0])


class Listener:
    def __init__(self, coordinator: Coordinator, ip: str, port: int) -> None:
        # Without this option a second server would share the port in silence.
        options = [("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", _LARGEST_REQUEST)]
        self._server = grpc.server(ThreadPoolExecutor(_THREADS, "grpc"), options=options)
        self._health = health.HealthServicer()
        self.set_ready(False)
        fuzzygrid_pb2_grpc.add_FuzzyGridServicer_to_server(
            FuzzyGridService(coordinator), self._server
        )
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = (SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME)
        reflection.enable_server_reflection(names, self._server)
        try:
            self.address = f"{ip}:{self._server.add_insecure_port(f'{ip}:{port}')}"
        except RuntimeError as error:
            raise InvalidInputError(f"cannot listen on {ip}:{port}: address in use") from error
        self._server.start()

    def set_ready(self, ready: bool) -> None:
        response = health_pb2.HealthCheckResponse
        for service in ("", SERVICE):
            self._health.set(service, response.SERVING if ready else response.NOT_SERVING)

    def close(self) -> None:
        self._health.enter_graceful_shutdown()
        self._server.stop(_DRAIN_SECONDS).wait()
