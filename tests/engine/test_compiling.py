"""The first search after installing says that it is compiling, and shares out the work."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from fuzzy_core.machine import usable_cores
from fuzzy_engine.kernels.first_use import SLOW_KERNELS
from fuzzy_engine.kernels.intrinsics import inlined

# The helpers finish before the search starts, so it compiles a slow kernel only if types differ.
FIRST_SEARCH = """
import contextlib, os
from numba.core import event
from fuzzy_client import Client

with Client.from_texts(["the harbour light was out"]) as client:
    with contextlib.suppress(ChildProcessError):
        while True:
            assert os.wait()[1] == 0
    with event.install_recorder("numba:compile") as recorded:
        print(next(client.search("harbor light", 0.6, context=1)).excerpt)
print(*{each.data["dispatcher"].py_func.__name__ for _, each in recorded.buffer})
"""


@pytest.mark.slow
@pytest.mark.skipif(usable_cores() < 2, reason="needs a second core")
def test_a_first_search_says_so_once_and_leaves_its_slow_kernels_to_helpers(tmp_path):
    def search():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        command = [sys.executable, "-c", FIRST_SEARCH]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        excerpt, compiled = done.stdout.splitlines()
        assert excerpt == "harbour light"
        return set(compiled.split()), done.stderr.splitlines()

    compiled, (notice,) = search()
    assert compiled
    assert compiled.isdisjoint(SLOW_KERNELS)
    assert notice.startswith("compiling the search code")
    assert search() == (set(), [])


def test_a_program_can_use_numba_beside_the_kernels():
    @inlined
    def least(one, other):
        return min(one, other)

    @numba.njit
    def ones(size):
        return np.ones(least(size, 3), np.int16)

    assert ones(5).tolist() == [1, 1, 1]
