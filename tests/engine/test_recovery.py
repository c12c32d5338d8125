from contextlib import closing

import pytest

from fuzzy_documents.input_files import InputFile
from fuzzy_engine.local.threads import LocalShards
from fuzzy_engine.protocol.interface import WorkerDiedError
from fuzzy_engine.protocol.jobs import BuildPack
from fuzzy_engine.protocol.recovery import Recovery
from tests.harness.deadly import check_that_only_the_deadly_file_is_lost
from tests.harness.support import ROOT


def test_a_file_that_kills_its_process_is_skipped(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    with closing(LocalShards()) as shards:
        check_that_only_the_deadly_file_is_lost(shards, tmp_path)


@pytest.mark.parametrize(("count", "deaths"), [(0, 1), (1, 3), (1000, 40)])
def test_a_job_that_always_dies_is_given_up(count, deaths):
    files = tuple(InputFile(str(number), "", 1, "") for number in range(count))
    recovery, waiting = Recovery(), [BuildPack("1-0.pack", "standard", count, files)]
    for _ in range(deaths):
        waiting += recovery.instead_of(waiting.pop(0))
    with pytest.raises(WorkerDiedError):
        recovery.instead_of(waiting.pop(0))
