"""The Node example, against a server with default settings."""

import os
import shutil
import subprocess

import pytest

from fuzzy_client import Client
from tests.harness.support import ROOT, records


def test_it_searches_a_server_with_no_tls_or_token(server):
    example = ROOT / "examples/node"
    if not shutil.which("node") or not (example / "node_modules").exists():
        pytest.skip("needs Node, and `npm install` in examples/node")
    command = ["node", example / "search.js", server.address, "quick red fox"]
    result = subprocess.run(
        command, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    with Client(server.address) as connected:
        expected = [
            (m.source, m.line, m.score, m.text) for m in connected.search("quick red fox", 0.75)
        ]
    assert expected
    assert [tuple(record.values()) for record in records(result)] == expected
