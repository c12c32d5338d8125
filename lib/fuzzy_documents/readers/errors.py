"""How a reader says that it cannot read something."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

NOT_INSTALLED = "not installed"  # starts a reason that installing a library will lift
INTERRUPTED = "interrupted"  # starts a reason that lies with the machine, and so may pass
NO_MEMORY = f"{INTERRUPTED}: there is not enough memory to read it"


class UnreadableError(Exception):
    """Content that yields no text. `reason` is shown to the user and starts with the cause."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def is_readable_now(reason: str) -> bool:
    """Whether a new run may read what was skipped for want of memory, or of a library."""
    if reason.startswith(INTERRUPTED):
        return True
    return reason.startswith(NOT_INSTALLED) and find_spec("pyarrow") is not None


@contextmanager
def reading(kind: str) -> Iterator[None]:
    """Blames the file for whatever a library raises. Its message may hold paths or file content."""
    try:
        yield
    except (UnreadableError, ImportError):  # a broken installation is no fault of the file
        raise
    except MemoryError as error:
        raise UnreadableError(NO_MEMORY) from error
    except Exception as error:
        raise UnreadableError(f"damaged: not a valid {kind} file") from error
