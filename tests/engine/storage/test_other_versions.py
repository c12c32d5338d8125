"""Installations with different Unicode tables, which share a cache."""

import subprocess
import sys

import pytest

from tests.harness.support import packs_in, write_files

pytestmark = pytest.mark.slow

SEARCH = """
import sys, regex
regex.__version__ = sys.argv[1]
from fuzzy_client import Client
with Client.local(sys.argv[2], data_dir=sys.argv[3]) as local:
    print(*(match.source for match in local.search("red fox", 1)))
"""


def test_neither_rebuilds_the_others_index_nor_leaves_removed_text_in_it(tmp_path):
    def search(version):
        command = [sys.executable, "-c", SEARCH, version, folder, tmp_path]
        result = subprocess.run(command, capture_output=True, text=True, check=True)
        assert (result.stdout, result.stderr) == ("a.txt\n", "")
        return packs_in(tmp_path)

    folder = write_files(tmp_path / "in", {"a.txt": "red fox", "b.txt": "quokka"})
    search("1")
    assert search("2") == search("1")
    (folder / "b.txt").unlink()
    assert not any(b"quokka" in pack.read_bytes() for pack in search("2"))
