"""Starts or joins Ray. Import this before Ray itself, which reads its environment on import.

Enter either context on the main thread: Ray's processes die with the thread that started them.
"""

import atexit
import contextlib
import importlib
import logging
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from fuzzy_actors import reaper
from fuzzy_actors.placement import Node
from fuzzy_core.errors import InvalidInputError, UnavailableError
from fuzzy_core.machine import usable_cores

log = logging.getLogger(__name__)

_ENVIRONMENT = {
    "GRPC_ENABLE_FORK_SUPPORT": "0",
    "MALLOC_ARENA_MAX": "2",  # see `machine.share_heaps`
    "RAY_ENABLE_AUTO_CONNECT": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_ROTATION_BACKUP_COUNT": "1",
    "RAY_ROTATION_MAX_BYTES": str(16 << 20),
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_worker_niceness": "0",
}
_EMBEDDED_ENVIRONMENT = {
    "RAY_AUTH_MODE": "token",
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
# A page then travels in the reply to its call, and not by way of two object stores.
_INLINE = {"RAY_max_direct_call_object_size": str(8 << 20)}
ACTOR_ENVIRONMENT = {"env_vars": _INLINE | {"MALLOC_ARENA_MAX": "2", "OPENBLAS_NUM_THREADS": "1"}}
# Without these, a head that vanishes without closing its connections goes unnoticed for minutes.
_JOINED_ENVIRONMENT = _INLINE | {
    "RAY_gcs_rpc_server_reconnect_timeout_s": "20",
    "RAY_grpc_client_keepalive_time_ms": "10000",
    "RAY_grpc_client_keepalive_timeout_ms": "10000",
}
_OBJECT_STORE_BYTES = 100 << 20
_HEAD_PATIENCE_SECONDS, _SIGN_OFF_SECONDS = 30.0, 2.0
# Ray adds up to 64 bytes to make socket paths, which may have 103.
_LONGEST_TEMPORARY_ROOT = 20


class Cluster(NamedTuple):
    check: Callable[[], None]  # raises `UnavailableError` once the cluster is lost for good
    folder: str  # a private folder, deleted when this process ends


@contextlib.contextmanager
def embedded_cluster(*, disconnect: bool = True) -> Iterator[Cluster]:
    """Start a private one-node cluster, which listens only on loopback and calls no other address.

    Give `disconnect=False` if other threads may still be calling Ray when the block ends, and
    then end the process: Ray exits with status 1 if a call continues after it is disconnected.
    """
    _set_environment(_EMBEDDED_ENVIRONMENT | {"RAY_AUTH_TOKEN": secrets.token_hex(32)})
    from ray._private import node

    # The dashboard process probes cloud metadata addresses even when switched off. The other two
    # serve an autoscaler and a console that do not exist here.
    for step in ("start_api_server", "start_monitor", "start_log_monitor"):
        assert hasattr(node.Node, step), f"this Ray has no Node.{step} to switch off"
        setattr(node.Node, step, lambda *_arguments, **_options: None)

    with (
        _private_folder() as folder,
        _driver(
            folder,
            disconnect=disconnect,
            address="local",
            include_dashboard=False,
            num_cpus=usable_cores(),
            num_gpus=0,
            object_store_memory=_OBJECT_STORE_BYTES,
            _temp_dir=f"{folder}/r",
        ),
    ):
        children = psutil.Process().children()
        vital = [each for each in children if each.name() in ("raylet", "gcs_server")]
        yield Cluster(_watch(vital), folder)


@contextlib.contextmanager
def joined_cluster(address: str, *, disconnect: bool = True) -> Iterator[Cluster]:
    """Join the cluster whose head is at `address`. `disconnect` is as for `embedded_cluster`.

    Ray needs a node on this machine, so one is started unless the head is here.
    """
    _set_environment({key: os.environ.get(key, each) for key, each in _JOINED_ENVIRONMENT.items()})
    host, port = _await_head(address)
    with _private_folder() as folder, contextlib.ExitStack() as stack:
        options = {}
        if not (vital := _head_on_this_machine(host, port)):
            options["_temp_dir"] = f"{folder}/r"  # picks our node, if the machine has several
            vital = [stack.enter_context(_own_node(address, folder))]
        try:
            stack.enter_context(_driver(folder, disconnect=disconnect, address=address, **options))
        except Exception as error:
            raise UnavailableError(_refusal(address, str(error))) from error
        yield Cluster(_watch(vital), folder)


def worker_nodes() -> dict[str, Node]:
    """Give the live Ray nodes that have CPUs, by their ids."""
    import ray

    return {
        node["NodeID"]: Node(node["Resources"]["CPU"], node["Resources"].get("memory", 0))
        for node in ray.nodes()
        if node["Alive"] and node["Resources"].get("CPU")
    }


def named_actors(namespace: str) -> dict[str, Any]:
    import ray

    actors = {}
    for each in ray.util.list_named_actors(all_namespaces=True):
        if each["namespace"] == namespace:
            with contextlib.suppress(ValueError):  # it has just died
                actors[each["name"]] = ray.get_actor(each["name"], namespace)
    return actors


def _set_environment(extra: dict[str, str]) -> None:
    assert "ray" not in sys.modules, "Ray was imported before its environment was set"
    os.environ.update(_ENVIRONMENT | extra)


@contextlib.contextmanager
def _driver(folder: str, *, disconnect: bool, **options: Any) -> Iterator[None]:
    """Connect this process to Ray, passing `options` to `ray.init`."""
    import ray

    in_use = True

    def note(news: dict[str, Any], **_options: object) -> None:
        if in_use:  # afterwards, the nodes that die are those that we are ending
            log.warning("Ray: %s", news["lines"][0].strip().partition("\n")[0][:300])

    # Ray would print news of dead nodes to standard output, in colour and at length.
    ray._private.worker.print_to_stdstream = note  # type: ignore[assignment]
    try:
        # Workers import from the folder that Ray starts in, so that must not be the user's.
        with contextlib.chdir(folder):
            ray.init(log_to_driver=False, logging_level=logging.ERROR, **options)
        yield
    finally:
        in_use = False
        if disconnect:
            ray.shutdown()
        else:
            atexit.unregister(ray.shutdown)


def _watch(vital: list[psutil.Process]) -> Callable[[], None]:
    def check() -> None:
        if not all(map(_running, vital)):
            raise UnavailableError("the Ray cluster is lost; start the server again")

    return check


def _running(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _await_head(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal():
        raise InvalidInputError(f"--ray-address is {address!r}; give the head's HOST:PORT")
    expiry = time.monotonic() + _HEAD_PATIENCE_SECONDS
    while True:
        try:
            with socket.create_connection((host.strip("[]"), int(port)), 3) as head:
                return head.getpeername()[0], int(port)
        except OSError as error:
            if time.monotonic() > expiry:
                raise UnavailableError(f"no Ray head answers at {address}") from error
            time.sleep(0.5)


def _head_on_this_machine(host: str, port: int) -> list[psutil.Process]:
    if not any(each.address == host for own in psutil.net_if_addrs().values() for each in own):
        return []
    flag = f"--gcs_server_port={port}"
    return [
        each for each in psutil.process_iter(["cmdline"]) if flag in (each.info["cmdline"] or ())
    ]


@contextlib.contextmanager
def _own_node(address: str, folder: str) -> Iterator[psutil.Process]:
    command = [sys.executable, "-P", "-u", "-m", "ray.scripts.scripts", "start", "--block"]
    command += [f"--address={address}", f"--temp-dir={folder}/r"]
    command += ["--num-cpus=0", "--num-gpus=0", f"--object-store-memory={_OBJECT_STORE_BYTES}"]
    # Another node may share this machine, so no port can be fixed.
    command += ["--dashboard-agent-listen-port=0", "--min-worker-port=0", "--max-worker-port=0"]
    command += ["--include-log-monitor=false"]  # it runs no worker
    log = Path(folder, "node.log")
    with log.open("w") as output:
        node = psutil.Popen(
            command, cwd=folder, stdout=output, stderr=output, start_new_session=True
        )
    try:
        importlib.import_module("ray")  # meanwhile
        while "Ray runtime started" not in (said := log.read_text(errors="replace")):
            if node.poll() is not None:
                raise UnavailableError(_refusal(address, said))
            time.sleep(0.02)
        yield node
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            # A raylet that is killed does not sign off, and every other driver warns of its death.
            raylets = [each for each in node.children() if each.name() == "raylet"]
            for raylet in raylets:
                raylet.terminate()
            expiry = time.monotonic() + _SIGN_OFF_SECONDS
            while any(map(_running, raylets)) and time.monotonic() < expiry:
                time.sleep(0.02)
        with contextlib.suppress(psutil.NoSuchProcess):
            node.kill()  # the reaper ends its children
        node.wait()


def _refusal(address: str, said: str) -> str:
    cause = said.strip().rpartition("\n")[2][:300]
    return (
        f"cannot join the Ray cluster at {address}; it needs the same RAY_AUTH_TOKEN and the same "
        f"versions of Ray and Python. Ray said: {cause}"
    )


@contextlib.contextmanager
def _private_folder() -> Iterator[str]:
    """Make a temporary folder that is deleted afterwards, even if this process is killed.

    Every process that works in the folder is killed too.
    """
    root = tempfile.gettempdir()
    root = root if len(os.fsencode(root)) <= _LONGEST_TEMPORARY_ROOT else "/tmp"
    folder = os.path.realpath(tempfile.mkdtemp(prefix="fuzzy-", dir=root))
    command = [sys.executable, "-P", reaper.__file__, folder]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
    ):
        yield folder
