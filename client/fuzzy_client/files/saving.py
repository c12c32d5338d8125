"""Saves an output file so that a failure never leaves half of it."""

import errno
import os
import shutil
from pathlib import Path


def save_file(path: Path, content: bytes) -> None:
    """Write `content` to `path`. If that fails, as on a full disk, the old file is kept."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
            path.write_bytes(content)
        else:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def _replace(path: Path, content: bytes) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    # It is hidden, so that a server which watches the folder passes over it.
    partial = path.with_name(f".fuzzygrid-{os.urandom(8).hex()}")
    try:
        with partial.open("xb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # some file systems report a full disk only now
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
