"""A program that waits for its input to close, then kills a folder's processes and deletes it.

Without it, Ray's agents would outlive a killed server by a minute, and its logs would stay.
"""

import contextlib
import shutil
import sys

import psutil


def reap(folder: str) -> None:
    for process in psutil.process_iter(["cwd"]):
        if process.info["cwd"] == folder:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    sys.stdin.read()
    reap(sys.argv[1])
