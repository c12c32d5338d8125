"""Every error that fuzzygrid raises on purpose. Each knows its gRPC status."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class FuzzyError(Exception):
    """The base class of fuzzygrid's errors. Raised directly, it means a fault inside the server."""

    status = "INTERNAL"


class InvalidInputError(FuzzyError, ValueError):
    """Something in the request is wrong, so trying it again unchanged will not help."""

    status = "INVALID_ARGUMENT"


class ClosedError(InvalidInputError):
    """A client, or an answer from it, was used after the client was closed."""

    def __init__(self, message: str = "the client is closed; read each answer before closing it"):
        super().__init__(message)


class MissingPartError(InvalidInputError):
    """This installation or platform lacks what the call needs."""


class UnavailableError(FuzzyError):
    """The server or one of its shards cannot answer now."""

    status = "UNAVAILABLE"


class DeadlineError(FuzzyError, TimeoutError):
    """The call took longer than it was allowed."""

    status = "DEADLINE_EXCEEDED"

    def __init__(self, message: str = "the call ran out of time before its answer was whole"):
        super().__init__(message)


class CancelledError(FuzzyError):
    """The call was cancelled before it finished."""

    status = "CANCELLED"


class StorageError(FuzzyError):
    """The index or the stored data could not be read or written."""

    status = "FAILED_PRECONDITION"


class OverloadedError(FuzzyError):
    """The server has too many calls in progress. It is worth trying again shortly."""

    status = "RESOURCE_EXHAUSTED"


class UnauthenticatedError(FuzzyError):
    """The token is missing or unknown."""

    status = "UNAUTHENTICATED"


class ForbiddenError(FuzzyError):
    """The caller's token does not give permission for this call."""

    status = "PERMISSION_DENIED"


class PartialAnswerWarning(UserWarning):
    """Warns that some shards were down, so that their matches are missing from the answer."""

    def __init__(self, shards: Sequence[int]) -> None:
        names = ", ".join(f"shard {shard}" for shard in shards)
        super().__init__(f"the answer is partial: it lacks the matches of {names}")
        self.shards = list(shards)


def error_for_status(status: str, message: str) -> FuzzyError:
    """Make the error that corresponds to the name of a gRPC status."""
    kinds = {kind.status: kind for kind in FuzzyError.__subclasses__()}
    return kinds.get(status, FuzzyError)(message)


@contextmanager
def naming_missing_parts() -> Iterator[None]:
    """Turns the failed import of an optional part into an error that says how to get it."""
    try:
        yield
    except ImportError as error:
        from fuzzy_core.installation import explain_missing

        if advice := explain_missing(error):
            raise MissingPartError(advice) from error
        raise
