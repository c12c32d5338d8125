"""Helpers that several test modules share."""

import json
import logging
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from unittest import mock

import psutil
import pytest

from fuzzy_client.cli.main import main
from tests.harness.server import executable

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "corpus"
PUBLIC_DATA = Path(os.environ.get("FUZZY_TEST_DATA", ROOT.parent / "shared" / "data")).absolute()


def public_data(name):
    if not (PUBLIC_DATA / name).exists():
        pytest.skip(f"no {name} in the public test data; set FUZZY_TEST_DATA to its folder")
    return PUBLIC_DATA / name


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def run(program, *arguments, **options):
    command = [executable(program), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=180, **options)


def client_process(*arguments, **options):
    return run("fuzzy-client", *arguments, **options)


def client(*arguments, cwd=".", input=None):
    """Run `fuzzy-client` in this process, which saves loading its libraries each time.

    Standard input needs a process. So does a test of what a fresh one does: use `client_process`.
    """
    if input is not None:
        return client_process(*arguments, cwd=cwd, input=input)
    command = ["fuzzy-client", *map(str, arguments)]
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as out,
        tempfile.TemporaryFile("w+", encoding="utf-8", errors="backslashreplace") as errors,
    ):
        with (
            chdir(cwd),
            redirect_stdout(out),
            redirect_stderr(errors),
            mock.patch.dict(os.environ),
            mock.patch.object(sys, "argv", command),
            mock.patch.object(logging.getLogger(), "handlers", []),
            mock.patch("gc.set_threshold"),
            mock.patch("atexit._run_exitfuncs"),
            mock.patch("os._exit", sys.exit),
            pytest.raises(SystemExit) as ending,
        ):
            main()
        out.seek(0)
        errors.seek(0)
        return subprocess.CompletedProcess(command, ending.value.code, out.read(), errors.read())


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def on_terminal(*arguments):
    """What `fuzzy-client` shows on a terminal."""
    ours, theirs = os.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    command = [executable("fuzzy-client"), *map(str, arguments)]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 65536):
                shown += chunk
        except OSError:  # how Linux reports that the other side has closed
            pass
    os.close(ours)
    return shown.decode()


def eventually(condition, seconds=60):
    expiry = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < expiry, "the condition never held"
        time.sleep(0.05)
    return value


@contextmanager
def paused(processes):
    """Stops these replicas for a while, so that any answer must come from another."""

    def resume(process):
        with suppress(psutil.NoSuchProcess):
            process.resume()

    with ExitStack() as stack:
        for process in processes:
            process.suspend()
            stack.callback(resume, process)
        eventually(lambda: all(each.status() == psutil.STATUS_STOPPED for each in processes))
        yield


def sources(connected, phrase, threshold=1):
    return [match.source for match in connected.search(phrase, threshold)]


def packs_in(folder):
    return set(folder.rglob("*.pack"))
