"""Run as a program: when standard input closes, ends every process in a folder and deletes it.

Ray's agents would otherwise outlive a killed server by a minute, and its logs for ever.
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
