"""The cores that a container may use, on fake cgroup files."""

import os

import pytest

from fuzzy_core import machine
from fuzzy_engine.local.threads import LocalShards
from tests.harness.support import write_files

V1 = {"cpu/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "200000 100000\n"}, 2),
        ("0::/", {"cpu.max": "150000 100000\n"}, 2),
        ("0::/", {"cpu.max": "1000 100000\n"}, 1),
        ("0::/", {"cpu.max": "max 100000\n"}, 64),
        ("0::/", {"cpu.max": "12800000 100000\n"}, 64),
        ("0::/a/b", {"a/cpu.max": "300000 100000\n", "a/b/cpu.max": "max 100000\n"}, 3),
        ("4:cpu,cpuacct:/docker/f00\n0::/", V1 | {"cpu/cpu.cfs_quota_us": "200000\n"}, 2),
        ("4:cpu,cpuacct:/", V1 | {"cpu/cpu.cfs_quota_us": "-1\n"}, 64),
        (
            "4:cpu:/a\n3:cpuset:/b",
            {"cpu/a/cpu.cfs_quota_us": "200000\n", "cpu/a/cpu.cfs_period_us": "50000\n"},
            4,
        ),
        ("", {}, 64),
    ],
)
def test_the_cpu_quota_limits_the_shards(tmp_path, monkeypatch, groups, files, cores):
    write_files(tmp_path, {"proc/self/cgroup": groups})
    write_files(tmp_path / "sys/fs/cgroup", files)
    monkeypatch.setattr(machine, "_ROOT", tmp_path, raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    shards = LocalShards()
    shards.close()
    assert (machine.usable_cores(), shards.count) == (cores, cores)
