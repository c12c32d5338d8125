"""Says in one line why an actor failed."""

import re

from ray.exceptions import RayActorError, RayError, RayTaskError

_FRAME = re.compile(r'^  File ".*\n(?:    .*\n)*', re.MULTILINE)
_LONGEST = 1000


def cause_of(error: Exception) -> str:
    if isinstance(error, RayActorError) and error.actor_init_failed:
        # Ray keeps what the constructor raised only as the text of a traceback.
        raised = _FRAME.split(str(error))[-1]
        return f"it cannot start: {' '.join(raised.split())[:_LONGEST]}"
    if isinstance(error, RayTaskError):  # only loading the kernels raises out of an actor's call
        cause = f"{type(error.cause).__name__}: {error.cause}"
        return f"it cannot start: {' '.join(cause.split())[:_LONGEST]}"
    return "its process or node ended" if isinstance(error, RayError) else str(error)
