"""The interface through which a `Client` sends its calls, and the server's default address."""

from typing import Protocol

from fuzzy_core.deadline import Deadline
from fuzzy_protos.methods import Asked, Given, Method

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 50051


class Backend(Protocol):
    """Answers calls. It is a coordinator in this process, or a connection to a server."""

    def call(self, method: Method[Asked, Given], request: Asked, deadline: Deadline) -> Given: ...

    def close(self) -> None: ...
