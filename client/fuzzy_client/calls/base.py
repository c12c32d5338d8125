"""What all the methods of `Client` share: the backend, and the time limit of each call."""

from copy import copy
from typing import Self

from fuzzy_core.arguments import checked
from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import ClosedError
from fuzzy_protos.backend import Backend
from fuzzy_protos.methods import Asked, Given, Method

# Locks and gRPC overflow on far longer timeouts, such as infinity.
_LONGEST_TIMEOUT = 1e8


class Caller:
    """Sends calls to a backend, which is a server's connection or a coordinator in this process."""

    _backend: Backend
    _timeout: float | None
    _shared_deadline: Deadline | None = None
    _closed = False

    def close(self) -> None:
        """Close the connection, or free the local index. Any later call fails."""
        self._closed = True
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    @checked
    def with_deadline(self, deadline: Deadline) -> Self:
        """Give a view of this client whose calls must all end by one `deadline`.

        The view shares this client's connection, so close only the original.
        """
        view = copy(self)
        view._shared_deadline = deadline  # noqa: SLF001
        return view

    def _call(self, method: Method[Asked, Given], request: Asked) -> Given:
        return self._backend.call(method, request, self._deadline())

    def _deadline(self) -> Deadline:
        """Give the deadline for a call that starts now. Fail if the client is closed."""
        if self._closed:
            raise ClosedError
        if self._shared_deadline:
            return self._shared_deadline
        endless = self._timeout is None or self._timeout > _LONGEST_TIMEOUT
        return Deadline(None if endless else self._timeout)
