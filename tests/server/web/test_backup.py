"""`fuzzy-account backup`."""

import sqlite3
from contextlib import closing

from fuzzy_protos.methods import AccessScope
from fuzzy_server.web.accounts import Accounts
from tests.harness.support import run


def test_a_backup_has_what_was_committed_and_replaces_no_file(tmp_path):
    live, copy = tmp_path / "live.sqlite", tmp_path / "copy.sqlite"
    command = "fuzzy-account", "backup", copy, "--accounts", live
    assert "no accounts" in run(*command).stderr
    assert not any(tmp_path.iterdir())

    Accounts(live).create("reader", "a long password", AccessScope.READ, self_made=False)
    with closing(sqlite3.connect(live)) as writer:
        writer.execute("DELETE FROM accounts")
        assert run(*command).returncode == 0
    assert copy.stat().st_mode & 0o077 == 0
    Accounts(live).create("later", "a long password", AccessScope.READ, self_made=False)
    assert run(*command).returncode == 2
    assert [each.name for each in Accounts(copy).all()] == ["reader"]
