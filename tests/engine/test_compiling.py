"""The first search after installing compiles its kernels in two processes, and each only once."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from fuzzy_core.machine import usable_cores
from fuzzy_engine.kernels import ahead
from fuzzy_engine.kernels.compiler import KernelCompiler
from fuzzy_engine.kernels.intrinsics import inlined

ROOT = Path(__file__).parents[2]
FIRST_SEARCH = """
from fuzzy_client import Client
from fuzzy_engine.kernels import ahead

with Client.from_texts(["the harbour light was out"]) as client:
    print(next(client.search("harbor light", 0.6, context=1)).excerpt)
print(sum(len(kernel.stats.cache_misses) for kernel, _ in ahead._listed()))
"""


def test_the_list_of_kernels_is_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/record-kernels", tmp_path / "list"], check=True)
    assert (tmp_path / "list").read_text() == ahead.LIST.read_text(), "run scripts/record-kernels"


@pytest.mark.slow
@pytest.mark.skipif(usable_cores() < 2, reason="needs a second core")
def test_a_first_search_leaves_its_kernels_to_another_process(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", FIRST_SEARCH], env=environment)
    assert printed.decode().splitlines() == ["harbour light", "0"]


def test_a_program_can_use_numba_beside_the_kernels():
    @inlined
    def least(one, other):
        return min(one, other)

    @numba.njit(pipeline_class=KernelCompiler)
    def ours(size):
        return np.ones(least(size, 3), np.int16)

    @numba.njit
    def theirs(size):
        return np.ones(min(size, 2), np.int16)

    assert ours(5).tolist() == [1, 1, 1]
    assert theirs(5).tolist() == [1, 1]
