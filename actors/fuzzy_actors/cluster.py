"""Starts Ray. Import this before Ray itself, which reads part of its environment on import."""

import contextlib
import logging
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from fuzzy_actors import reaper
from fuzzy_engine.machine import usable_cores

_ENVIRONMENT = {
    "GRPC_ENABLE_FORK_SUPPORT": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_ENABLE_AUTO_CONNECT": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_ROTATION_BACKUP_COUNT": "1",
    "RAY_ROTATION_MAX_BYTES": str(16 << 20),
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_worker_niceness": "0",
}
_EMBEDDED_ENVIRONMENT = {
    # Despite its name, the only switch that keeps Ray's listeners on loopback.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # It would kill shards for the memory that other programs use.
    "RAY_memory_monitor_refresh_ms": "0",
    "RAY_enable_metrics_collection": "false",
    "RAY_task_events_report_interval_ms": "0",
    # Workers that have run jobs give their memory back after half a minute without one.
    "RAY_num_workers_soft_limit": "0",
    "RAY_idle_worker_killing_time_threshold_ms": "30000",
    # Shards do no linear algebra, and each idle thread pool costs memory.
    "OPENBLAS_NUM_THREADS": "1",
}
# Ray adds up to 64 bytes to make socket paths, which may have 103.
_LONGEST_TEMPORARY_ROOT = 20


@contextlib.contextmanager
def embedded_cluster() -> Iterator[None]:
    """A private one-node cluster that listens only on loopback and calls no outside address.

    Enter it on the main thread: Ray's processes die with the thread that started them.
    """
    assert "ray" not in sys.modules, "Ray was imported before its environment was set"
    os.environ.update(_ENVIRONMENT | _EMBEDDED_ENVIRONMENT, RAY_AUTH_TOKEN=secrets.token_hex(32))
    import ray
    from ray._private.node import Node

    # The dashboard process probes cloud metadata addresses even when switched off. The other two
    # serve an autoscaler and a console that do not exist here.
    for step in ("start_api_server", "start_monitor", "start_log_monitor"):
        assert hasattr(Node, step), f"this Ray has no Node.{step} to switch off"
        setattr(Node, step, lambda *_arguments, **_options: None)

    with _private_folder() as folder:
        try:
            # Workers import from the folder that Ray starts in, so that must not be the user's.
            with contextlib.chdir(folder):
                ray.init(
                    address="local",
                    include_dashboard=False,
                    num_cpus=usable_cores(),
                    num_gpus=0,
                    object_store_memory=256 << 20,
                    log_to_driver=False,
                    logging_level=logging.ERROR,
                    _temp_dir=f"{folder}/r",
                )
            yield
        finally:
            ray.shutdown()


@contextlib.contextmanager
def _private_folder() -> Iterator[str]:
    """A folder that goes, with every process working in it, however this process ends."""
    root = tempfile.gettempdir()
    root = root if len(os.fsencode(root)) <= _LONGEST_TEMPORARY_ROOT else "/tmp"
    folder = os.path.realpath(tempfile.mkdtemp(prefix="fuzzy-", dir=root))
    command = [sys.executable, "-P", reaper.__file__, folder]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
    ):
        yield folder
