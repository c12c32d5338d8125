"""Damage to compiled kernels on disk costs one compilation."""

import os
import subprocess
import sys

# Each round declares the kernel afresh, as a new process would.
PROGRAM = """
import os, pathlib
from fuzzy_engine.kernels.intrinsics import kernel

def compilations():
    @kernel
    def scaled(number):
        return number * 77 + 5
    assert (scaled(2), scaled(0.5)) == (159, 43.5)
    return sum(scaled.stats.cache_misses.values())

def changed(data, at):
    return data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :]

assert [compilations(), compilations()] == [2, 0]
files = sorted(pathlib.Path(os.environ["NUMBA_CACHE_DIR"]).rglob("*scaled*"))
for file, other in zip(files, files[1:] + files[:1]):
    sound = file.read_bytes()
    spots = [0, len(sound) // 8, len(sound) // 2, len(sound) - 1]
    cut, flipped = [sound[:at] for at in spots], [changed(sound, at) for at in spots]
    for damaged in (*cut, *flipped, other.read_bytes()):
        file.write_bytes(damaged)
        print(compilations(), compilations())
"""


def test_a_damaged_kernel_is_compiled_once_more(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    result = subprocess.run(
        [sys.executable, tmp_path / "program.py"],
        env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines() == ["1 0"] * 18
