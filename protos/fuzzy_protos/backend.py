"""What a coordinator and a connection to one both offer."""

from typing import Protocol

from fuzzy_core.deadline import Deadline
from fuzzy_protos.methods import Asked, Given, Method

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 50051


class Backend(Protocol):
    def call(self, method: Method[Asked, Given], request: Asked, deadline: Deadline) -> Given: ...

    def close(self) -> None: ...
