"""Helpers that several test modules share."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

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


def client(*arguments, **options):
    return run("fuzzy-client", *arguments, **options)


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


def sources(connected, phrase, threshold=1):
    return [match.source for match in connected.search(phrase, threshold)]


def packs_in(folder):
    return set(folder.rglob("*.pack"))
