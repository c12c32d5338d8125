"""Plays the operator's part: starts the pods of the manifests, and replaces dead workers."""

import base64
import ipaddress
import itertools
import os
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import psutil
import trustme

from fuzzy_client import Client
from tests.harness.cluster.manifests import Resource, image_environment, only, render, run_tool
from tests.harness.cluster.pods import Namespace, Pod, unused_subnet

PATIENCE_SECONDS = 180


class Cluster:
    """A head, workers and a server for `corpus`, ready once entered.

    Start pods only from the main thread: they die with the thread that started them.
    """

    def __init__(self, corpus: Path) -> None:
        self._corpus = corpus
        self._pods: list[Pod] = []
        self.read_token, self.write_token = secrets.token_hex(16), secrets.token_hex(16)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            # Not in TMPDIR: Ray's socket paths must be short.
            self._root = Path(stack.enter_context(tempfile.TemporaryDirectory("", "fg", "/tmp")))
            self._make_network(stack)
            self._read_manifests()
            stack.callback(lambda: [pod.kill() for pod in self._pods])
            self.start_head()
            self.workers = [self._start_worker() for _ in range(self._group["replicas"])]
            self.start_server()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def client(self, token: str | None = None, timeout: float = 60) -> Client:
        address = f"{self._server_ip}:{self.option('--port')}"
        return Client(address, token=token or self.read_token, tls_ca=self.ca, timeout=timeout)

    def option(self, name: str) -> str:
        """What the manifests give the server."""
        arguments = self._server_spec["containers"][0]["args"]
        return dict(each.partition("=")[::2] for each in arguments)[name]

    def start_head(self) -> None:
        self._head_ip = next(self._addresses)
        self.head = self._start_node("head", self._head_ip, self._ray["headGroupSpec"], "--head")
        self.wait(lambda: "Ray runtime started" in self.head.log.read_text(), "the head", self.head)

    def start_server(self, *extra: str) -> None:
        def ready() -> bool:
            self.replace_dead_workers()
            return "ready on " in self.server.log.read_text()

        [container] = self._server_spec["containers"]
        command = [*container["command"], *container["args"], *extra]
        self.server = self._start("server", self._server_ip, self._server_spec, command, {})
        self.wait(ready, "the server", self.server)

    def stop_server(self) -> int:
        for first in self.server.processes()[:1]:
            first.terminate()
        status = self.server.process.wait(self._server_spec["terminationGracePeriodSeconds"])
        self.remove(self.server)
        return status

    def remove(self, pod: Pod) -> None:
        with suppress(RuntimeError):  # a killed pod's link goes with its namespace, in a moment
            self._switch.ip(f"link delete {pod.link}")
        pod.kill()
        self._pods.remove(pod)

    def connect(self, pod: Pod, connected: bool) -> None:
        self._switch.ip(f"link set {pod.link} {'up' if connected else 'down'}")

    def replace_dead_workers(self) -> None:
        """As KubeRay does: a new pod at a new address."""
        for number, pod in enumerate(self.workers):
            if not pod.running():
                self.remove(pod)
                self.workers[number] = self._start_worker()

    def replicas(self) -> list[list[Any]]:
        with self.client() as client:
            return [list(shard.replicas) for shard in client.status().shards]

    def worker_of(self, replica: Any) -> Pod | None:
        return next((pod for pod in self.workers if pod.is_node(replica.node)), None)

    def await_replication(self, without: Any = None) -> list[Any]:
        """Every replica, once all are ready and `without` is not among them."""

        def replicated() -> list[Any] | None:
            self.replace_dead_workers()
            replicas = [replica for shard in self.replicas() for replica in shard]
            ready = all(each.state == "ready" and self.worker_of(each) for each in replicas)
            return replicas if ready and without not in replicas else None

        return self.wait(replicated, "full replication", self.server)

    def wait(self, condition: Callable[[], Any], subject: str, vital: Pod | None = None) -> Any:
        expiry = time.monotonic() + PATIENCE_SECONDS
        while not (value := condition()):
            if time.monotonic() > expiry or (vital and not vital.running()):
                logs = [f"--- {pod.name}\n{self._tail(pod)}" for pod in self._pods]
                raise RuntimeError("\n".join([f"gave up waiting for {subject}", *logs]))
            time.sleep(0.2)
        return value

    @staticmethod
    def _tail(pod: Pod) -> str:
        lines = pod.log.read_text().splitlines()
        return "\n".join([line for line in lines if '"level": "debug"' not in line][-8:])

    def _make_network(self, stack: ExitStack) -> None:
        self._addresses = map(str, unused_subnet().hosts())
        self._numbers = itertools.count()
        ours, self._server_ip = next(self._addresses), next(self._addresses)
        self._switch = Namespace()
        stack.callback(self._switch.close)
        link = f"fg{secrets.token_hex(4)}"
        self._switch.ip(
            "link add name switch type bridge",
            "link set switch up",
            f"link add name uplink type veth peer name {link} netns {os.getpid()}",
            "link set uplink master switch up",
        )
        run_tool("ip", "address", "add", f"{ours}/24", "dev", link)
        run_tool("ip", "link", "set", link, "up")

    def _read_manifests(self) -> None:
        authority = trustme.CA()
        certificate = authority.issue_cert(self._server_ip)
        self.ca = self._root / "ca.crt"
        authority.cert_pem.write_to_path(self.ca)
        resources = render(
            {
                "tokens": f"read {self.read_token}\nwrite {self.write_token}\n".encode(),
                "tls.crt": certificate.cert_chain_pems[0].bytes(),
                "tls.key": certificate.private_key_pem.bytes(),
            }
        )
        ray = only(resources, "RayCluster")
        self._ray_name, self._ray = ray["metadata"]["name"], ray["spec"]
        [self._group] = self._ray["workerGroupSpecs"]
        self._server_spec = only(resources, "Deployment")["spec"]["template"]["spec"]

        self.data = self._root / "data"
        accounts = self._root / "accounts"
        self.data.mkdir()
        accounts.mkdir()
        self._claims = {
            "fuzzygrid-corpus": self._corpus,
            "fuzzygrid-data": self.data,
            "fuzzygrid-accounts": accounts,
        }
        self._secrets = {self._ray_name: {"auth_token": secrets.token_hex(32)}}
        for secret in (each for each in resources if each["kind"] == "Secret"):
            name = secret["metadata"]["name"]
            (self._root / name).mkdir()
            for key, value in secret["data"].items():
                (self._root / name / key).write_bytes(base64.b64decode(value))
        (self._root / "home").mkdir()
        (self._root / "home" / "ray_bootstrap_config.yaml").write_text("{}\n")

    def _start_worker(self) -> Pod:
        port = self._ray["headGroupSpec"]["rayStartParams"]["port"]
        role = f"--address={self._ray_name}-head-svc:{port}"
        return self._start_node("worker", next(self._addresses), self._group, role)

    def _start_node(self, kind: str, ip: str, group: Resource, role: str) -> Pod:
        """With what KubeRay adds. The address is given as there is no default route to show it."""
        command = ["ray", "start", "--block", role, f"--node-ip-address={ip}", "--temp-dir=/tmp/r"]
        command += [f"--{name}={value}" for name, value in group["rayStartParams"].items()]
        auth = {
            "RAY_AUTH_MODE": self._ray["authOptions"]["mode"],
            "RAY_AUTH_TOKEN": self._secrets[self._ray_name]["auth_token"],
        }
        return self._start(kind, ip, group["template"]["spec"], command, auth)

    def _start(
        self, kind: str, ip: str, spec: Resource, command: list[str], injected: dict[str, str]
    ) -> Pod:
        number = next(self._numbers)
        name, link, scratch = f"{kind}-{number}", f"port{number}", self._root / str(number)
        scratch.mkdir()
        places = self._mounts(spec, scratch)
        mounted = re.compile(rf"(?<![^=])({'|'.join(map(re.escape, places))})(?![^/])")

        def here(text: str) -> str:
            return mounted.sub(lambda found: str(places[found[0]]), text, count=1)

        variables = {key: here(text) for key, text in (self._variables(spec) | injected).items()}
        variables["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        # Share our compiled kernels, or every pod would compile its own on the same few cores.
        del variables["NUMBA_CACHE_DIR"]
        variables |= {key: text for key, text in os.environ.items() if key.startswith("NUMBA_")}
        (scratch / "hosts").write_text(
            f"127.0.0.1 localhost\n{ip} {name}\n{self._head_ip} {self._ray_name}-head-svc\n"
        )

        network = Namespace()
        # The same hardware address each time, so that nobody has a stale one for the server.
        hardware = "02:00:" + ipaddress.ip_address(ip).packed.hex(":")
        self._switch.ip(
            f"link add name {link} type veth peer name eth0 netns {network.pid}",
            f"link set {link} master switch up",
        )
        network.ip(f"link set eth0 address {hardware} up", f"address add {ip}/24 dev eth0")
        isolate = ["setpriv", "--pdeathsig=KILL", "unshare", "--uts", "--pid", "--mount-proc"]
        prepare = (
            f"hostname {name} && mount --bind hosts /etc/hosts && "
            'mount --bind -o ro "$HOME" "$HOME" && cd "$HOME" && exec "$@"'
        )
        isolate += ["--kill-child", "sh", "-c", prepare, "sh"]
        with (scratch / "log").open("w") as log:
            process = psutil.Popen(
                [*network.enter, *isolate, *map(here, command)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=scratch,
                env=variables | {"PYTHONUNBUFFERED": "1"},
                start_new_session=True,
            )
        self._pods.append(Pod(name, link, network, process, scratch / "log"))
        return self._pods[-1]

    def _mounts(self, spec: Resource, scratch: Path) -> dict[str, Path]:
        """The folder here for each path in the container."""
        volumes = {volume["name"]: volume for volume in spec["volumes"]}
        places = {image_environment()["HOME"]: self._root / "home"}
        for mount in spec["containers"][0]["volumeMounts"]:
            match volumes[mount["name"]]:
                case {"persistentVolumeClaim": {"claimName": claim}}:
                    places[mount["mountPath"]] = self._claims[claim]
                case {"secret": {"secretName": secret}}:
                    places[mount["mountPath"]] = self._root / secret
                case _:
                    places[mount["mountPath"]] = scratch
        return places

    def _variables(self, spec: Resource) -> dict[str, str]:
        variables = image_environment()
        for variable in spec["containers"][0].get("env", ()):
            match variable:
                case {"valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}:
                    variables[variable["name"]] = self._secrets[secret][key]
                case _:
                    variables[variable["name"]] = variable["value"]
        quiet = variables["RAY_USAGE_STATS_ENABLED"] == "0"
        if not quiet or not variables["RAY_USAGE_STATS_REPORT_URL"].startswith("http://127.0.0.1:"):
            raise RuntimeError("these manifests would let Ray call an outside address")
        return variables
