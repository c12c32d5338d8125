"""Plays the controllers' part: starts the pods of the manifests, replaces them and rolls them."""

import copy
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, Self

import grpc
import psutil
import trustme
from grpc_health.v1.health_pb2 import HealthCheckResponse

from fuzzy_client import Client
from tests.harness.bucket import BucketServer
from tests.harness.cluster.kubelet import Kubelet
from tests.harness.cluster.kuberay import RayCluster
from tests.harness.cluster.manifests import Resource, only, render, run_tool
from tests.harness.cluster.pods import Pod
from tests.harness.cluster.relay import Relay
from tests.harness.network import health

PATIENCE_SECONDS = 180
# As in docs/operations.md.
_NEW_AUTHORITY = "openssl req -x509 -newkey rsa:2048 -noenc -days 3650 -subj /CN=ray-authority"


class Cluster:
    """A head, workers and front ends for a copy of `corpus` in a bucket, ready once entered.

    With `overlay="volume"` they share folders instead.
    """

    def __init__(self, corpus: Path, overlay: str = "") -> None:
        self._corpus, self._overlay = corpus, overlay
        self.read_token, self.write_token = secrets.token_hex(16), secrets.token_hex(16)
        self.workers: list[Pod] = []
        self.servers: list[Pod] = []  # those behind the Service
        self._flags: tuple[str, ...] = ()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            # Not in TMPDIR: Ray's socket paths must be short.
            self.root = Path(stack.enter_context(tempfile.TemporaryDirectory("", "fg", "/tmp")))
            self.kubelet = Kubelet(self.root, stack)
            self.bucket = stack.enter_context(BucketServer(self.kubelet.own_address))
            self._read_manifests()
            service = Relay(self.kubelet.own_address, self.option("--port"))
            self._service = stack.enter_context(closing(service))
            self.start_head()
            # Before any worker, which their startup probe must not need.
            servers = [self._start_server() for _ in range(self._deployment["replicas"])]
            for pod in servers:
                self._await_probe(pod, "startupProbe")
            for _ in range(self._ray.workers):
                self.add_worker()
            for pod in servers:
                self._admit(pod)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def client(self, token: str | None = None, timeout: float = 60, at: Pod | None = None):
        """Connect a client through the Service, or straight to the front end `at`."""
        address = f"{at.ip}:{self.option('--port')}" if at else self._service.address
        return Client(address, token=token or self.read_token, tls_ca=self.ca, timeout=timeout)

    def option(self, name: str) -> str:
        """Give the value of this flag on the command line of the front ends."""
        [container] = self._deployment["template"]["spec"]["containers"]
        return dict(each.partition("=")[::2] for each in (*container["command"], *self._flags))[
            name
        ]

    def serving(self, pod: Pod, service: str = "") -> bool:
        with suppress(grpc.RpcError):
            status = health(f"{pod.ip}:{self.option('--health-port')}", service)
            return status == HealthCheckResponse.SERVING
        return False

    def start_head(self) -> None:
        self.head = self._start("head", self._ray.head(), *self._ray.head_names)
        self.await_node(self.head)

    def add_worker(self) -> Pod:
        self.workers.append(self._start("worker", self._ray.worker()))
        return self.workers[-1]

    def await_node(self, pod: Pod) -> None:
        self.wait(lambda: "Ray runtime started" in pod.log.read_text(), pod.name, pod)

    def add_server(self) -> float:
        """Start another front end, and return the seconds until it was ready."""
        start = time.monotonic()
        self._admit(self._start_server())
        return time.monotonic() - start

    def start_page(self) -> Pod:
        pod = self._start("page", self._page)
        self._await_probe(pod, "readinessProbe")
        return pod

    def stop_server(self, pod: Pod) -> int:
        """Take a front end out of the Service, send it SIGTERM, and return its exit status."""
        self.servers = [each for each in self.servers if each is not pod]
        self._service.send_to(each.ip for each in self.servers)
        for first in pod.processes()[:1]:
            first.terminate()
        grace = self._deployment["template"]["spec"]["terminationGracePeriodSeconds"]
        status = pod.process.wait(grace)
        self.kubelet.remove(pod)
        return status

    def roll(self, *flags: str) -> Iterator[float]:
        """A rolling update that adds these flags. Yields how long each took to be ready."""
        self._flags += flags
        for old in self.servers.copy():
            yield self.add_server()
            if status := self.stop_server(old):
                raise RuntimeError(f"{old.name} exited with status {status}")

    def stop_corpus(self):
        """`fuzzy-corpus stop` in the head's pod, as the manual has it."""
        given = self.workers[0].variables
        place = f"--data-dir={given['DATA_DIR']}", f"--ray-address=localhost:{self._ray.port}"
        return self.head.execute("fuzzy-corpus", "stop", *place)

    def replace_dead_workers(self) -> None:
        """Replace each dead worker with a new pod at a new address, as KubeRay does."""
        for pod in self.workers.copy():
            if not pod.running():
                self.workers.remove(pod)
                self.kubelet.remove(pod)
                self.add_worker()

    def replicas(self) -> list[list[Any]]:
        with self.client() as client:
            return [list(shard.replicas) for shard in client.status().shards]

    def worker_of(self, replica: Any) -> Pod | None:
        return next((pod for pod in self.workers if pod.is_node(replica.node)), None)

    def actors(self, kind: str) -> list[psutil.Process]:
        return [process for pod in self.workers for process in pod.titled(f"ray::{kind}")]

    def await_replication(self, without: Any = None) -> list[Any]:
        """Wait until all replicas are ready and `without` is gone, and return them."""

        def replicated() -> list[Any] | None:
            self.replace_dead_workers()
            replicas = [replica for shard in self.replicas() for replica in shard]
            ready = all(each.state == "ready" and self.worker_of(each) for each in replicas)
            return replicas if ready and without not in replicas else None

        return self.wait(replicated, "full replication", *self.servers)

    def await_balance(self) -> list[int]:
        """Wait until the replicas are spread evenly, and return how many each worker has."""

        def balanced() -> list[int] | None:
            pods = [self.worker_of(each) for each in self.await_replication()]
            counts = sorted(pods.count(each) for each in self.workers)
            return counts if counts[-1] - counts[0] <= 1 else None

        return self.wait(balanced, "the replicas to even out")

    def wait(self, condition: Callable[[], Any], subject: str, *vital: Pod) -> Any:
        expiry = time.monotonic() + PATIENCE_SECONDS
        while not (value := condition()):
            if time.monotonic() > expiry or not all(pod.running() for pod in vital):
                logs = [f"--- {pod.name}\n{pod.last_words()}" for pod in self.kubelet.pods]
                raise RuntimeError("\n".join([f"gave up waiting for {subject}", *logs]))
            time.sleep(0.2)
        return value

    def _start(self, kind: str, spec: Resource, *names: str) -> Pod:
        return self.kubelet.start(kind, spec, self._ray.namespace, names)

    def _start_server(self) -> Pod:
        spec = copy.deepcopy(self._deployment["template"]["spec"])
        spec["containers"][0]["args"] = self._flags
        return self._start("server", spec)

    def _admit(self, pod: Pod) -> None:
        self._await_probe(pod, "readinessProbe")
        self.servers.append(pod)
        self._service.send_to(each.ip for each in self.servers)

    def _await_probe(self, pod: Pod, probe: str) -> None:
        def passes() -> bool:
            self.replace_dead_workers()
            return self.serving(pod, container[probe]["grpc"].get("service", ""))

        [container] = self._deployment["template"]["spec"]["containers"]
        self.wait(passes, f"the {probe} of {pod.name}", pod)

    def _read_manifests(self) -> None:
        ray_key, ray_authority = self.root / "ray-ca.key", self.root / "ray-ca.crt"
        run_tool(*_NEW_AUTHORITY.split(), "-keyout", str(ray_key), "-out", str(ray_authority))
        authority = trustme.CA()
        certificate = authority.issue_cert(*self.kubelet.addresses)
        self.ca = self.root / "ca.crt"
        authority.cert_pem.write_to_path(self.ca)
        files = {f"corpus/{file.name}": file.read_text() for file in self._corpus.iterdir()}
        bucket = self.bucket.new_bucket(files)
        storage = {"DIR": f"{bucket}/corpus", "DATA_DIR": f"{bucket}/kept"}
        storage |= self.bucket.environment
        secret_files = {
            "tokens": f"read {self.read_token}\nwrite {self.write_token}\n".encode(),
            "tls.crt": certificate.cert_chain_pems[0].bytes(),
            "tls.key": certificate.private_key_pem.bytes(),
            "ray-ca.crt": ray_authority.read_bytes(),
            "ray-ca.key": ray_key.read_bytes(),
            "bucket.env": "".join(f"{name}={text}\n" for name, text in storage.items()).encode(),
        }
        resources = render(secret_files, self._overlay)
        self._ray = RayCluster(only(resources, "RayCluster"))
        self._deployment = only(resources, "Deployment", "fuzzygrid")["spec"]
        self._page = only(resources, "Deployment", "fuzzygrid-page")["spec"]["template"]["spec"]
        self.kubelet.claims["fuzzygrid-corpus"] = self._corpus
        for secret in (self._ray.secret, *(each for each in resources if each["kind"] == "Secret")):
            self.kubelet.add_secret(secret)
