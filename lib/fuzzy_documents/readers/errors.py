"""The error that a reader raises when it cannot read a file, and its common reasons."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

NOT_INSTALLED = "not installed"  # starts a reason that installing a library will lift
INTERRUPTED = "interrupted"  # starts a reason that is the machine's fault, and may be temporary
NO_MEMORY = f"{INTERRUPTED}: there is not enough memory to read it"


class UnreadableError(Exception):
    """Raised when content cannot be read as text. The user sees `reason`, which names the cause."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def is_readable_now(reason: str) -> bool:
    """Whether a file that was skipped for lack of memory or of a library is worth trying again."""
    if reason.startswith(INTERRUPTED):
        return True
    return reason.startswith(NOT_INSTALLED) and find_spec("pyarrow") is not None


@contextmanager
def reading(kind: str) -> Iterator[None]:
    """Turn any error that a parser raises inside this `with` into "damaged: not a valid ...".

    The parser's own message is not shown, as it may hold paths or the file's content.
    """
    try:
        yield
    except (UnreadableError, ImportError):  # a broken installation is no fault of the file
        raise
    except MemoryError as error:
        raise UnreadableError(NO_MEMORY) from error
    except Exception as error:
        raise UnreadableError(f"damaged: not a valid {kind} file") from error
