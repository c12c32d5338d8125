"""Stand-ins for pods: processes in namespaces of their own."""

import ipaddress
import json
import os
import random
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.harness.cluster.manifests import kustomize, run_tool

# Set aside for benchmarks by RFC 2544.
SUBNETS = ipaddress.ip_network("198.18.0.0/15")


def obstacle() -> str | None:
    """Why a cluster cannot run here, if it cannot."""
    if sys.platform != "linux" or os.geteuid():
        return "a cluster of network namespaces needs root on Linux"
    for tool in ("ip", "nsenter", "unshare", "setpriv", "hostname", "openssl"):
        if not shutil.which(tool):
            return f"a cluster of network namespaces needs `{tool}`"
    trial = ["unshare", "--net", "--pid", "--fork", "--mount-proc"]
    trial += ["ip", "link", "add", "name", "trial", "type", "bridge"]
    if subprocess.run(trial, capture_output=True).returncode:
        return "this machine does not allow namespaces and bridges"
    return None if kustomize() else "reading the manifests needs `kustomize` or `kubectl`"


class Namespace:
    """A network namespace with no name, so that it goes with this process however that ends."""

    def __init__(self) -> None:
        self._holder = subprocess.Popen(
            ["unshare", "--net", "sh", "-c", "echo; exec cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        if not self._holder.stdout.readline():
            raise RuntimeError("cannot make a network namespace")
        self.pid = self._holder.pid
        self.enter = ["nsenter", f"--net=/proc/{self.pid}/ns/net"]
        self.ip("link set lo up")

    def ip(self, *commands: str) -> None:
        for command in commands:
            run_tool(*self.enter, "ip", *command.split())

    def close(self) -> None:
        with self._holder:
            self._holder.kill()


def unused_subnet() -> ipaddress.IPv4Network:
    routes = json.loads(run_tool("ip", "-4", "-json", "route", "show", "table", "all"))
    used = [ipaddress.ip_network(r["dst"], strict=False) for r in routes if r["dst"] != "default"]
    free = [net for net in SUBNETS.subnets(new_prefix=24) if not any(map(net.overlaps, used))]
    if not free:
        raise RuntimeError(f"this machine already routes all of {SUBNETS}")
    return random.choice(free)  # another run may be choosing at the same time


@dataclass(eq=False)
class Pod:
    name: str
    ip: str
    link: str
    network: Namespace
    process: psutil.Popen
    variables: dict[str, str]
    log: Path

    def running(self) -> bool:
        return self.process.poll() is None

    def processes(self) -> list[psutil.Process]:
        """List the pod's processes, with its main command first."""
        return self.process.children(recursive=True) if self.running() else []

    def is_node(self, node: str) -> bool:
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                if f"--node_id={node}" in process.cmdline():
                    return True
        return False

    def titled(self, title: str) -> list[psutil.Process]:
        found = []
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                if "".join(process.cmdline()[:1]).startswith(title):
                    found.append(process)
        return found

    def execute(self, *command: str) -> subprocess.CompletedProcess[str]:
        """Run a command inside the pod, as `kubectl exec` does."""
        enter = ["nsenter", f"--target={self.processes()[0].pid}", "--net", "--uts", "--pid"]
        enter += ["--mount", "--wd", *command]
        return subprocess.run(enter, env=self.variables, capture_output=True, text=True, timeout=90)

    def last_words(self) -> str:
        lines = self.log.read_text().splitlines()
        return "\n".join([line for line in lines if '"level": "debug"' not in line][-12:])

    def find(self, pid: int) -> psutil.Process:
        """The process that has this id inside the pod."""
        for process in self.processes():
            with suppress(OSError):
                status = Path(f"/proc/{process.pid}/status").read_text()
                if re.search(rf"^NSpid:.*\t{pid}$", status, re.MULTILINE):
                    return process
        raise LookupError(f"{self.name} has no process {pid}")

    def kill(self) -> None:
        """Kill the pod's first process, at which the kernel ends all its others."""
        with suppress(psutil.NoSuchProcess):
            for first in self.processes()[:1] or [self.process]:
                first.kill()
        self.process.wait()
        self.network.close()
