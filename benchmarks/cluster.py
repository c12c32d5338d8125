"""Run `deploy/` on one machine, and break it. The tests use this too.

    python -m benchmarks.cluster [--faults N]

Each pod is a set of namespaces, with the command and environment that the manifests and the
Dockerfile give it. They share a bridge that has no route out. It needs Linux, root and kustomize.
"""

import argparse
import base64
import ipaddress
import itertools
import json
import os
import random
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import psutil
import trustme
import yaml

from fuzzy_client import Client
from fuzzy_protos.errors import FuzzyError

DEPLOY = Path(__file__).parent.parent / "deploy"
PATIENCE_SECONDS = 180
# Set aside for benchmarks by RFC 2544.
SUBNETS = ipaddress.ip_network("198.18.0.0/15")
COMMON = "the quick red fox"
FAULTS = ("actor killed", "actor stopped", "node killed", "node cut off")

Resource = dict[str, Any]


def kustomize() -> list[str] | None:
    if shutil.which("kustomize"):
        return ["kustomize", "build"]
    return ["kubectl", "kustomize"] if shutil.which("kubectl") else None


def obstacle() -> str | None:
    """Why a cluster cannot run here, if it cannot."""
    if sys.platform != "linux" or os.geteuid():
        return "a cluster of network namespaces needs root on Linux"
    for tool in ("ip", "nsenter", "unshare", "setpriv", "hostname"):
        if not shutil.which(tool):
            return f"a cluster of network namespaces needs `{tool}`"
    trial = ["unshare", "--net", "--pid", "--fork", "--mount-proc"]
    trial += ["ip", "link", "add", "name", "trial", "type", "bridge"]
    if subprocess.run(trial, capture_output=True).returncode:
        return "this machine does not allow namespaces and bridges"
    return None if kustomize() else "reading the manifests needs `kustomize` or `kubectl`"


def render(secret_files: dict[str, bytes]) -> list[Resource]:
    """What `kubectl apply -k deploy` would send, with these in place of the operator's secrets."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(DEPLOY, f"{folder}/deploy", ignore=shutil.ignore_patterns("secrets"))
        Path(copy, "secrets").mkdir()
        for name, content in secret_files.items():
            Path(copy, "secrets", name).write_bytes(content)
        return list(yaml.safe_load_all(_run(*kustomize(), copy)))


def only(resources: list[Resource], kind: str) -> Resource:
    [found] = (each for each in resources if each["kind"] == kind)
    return found


def image_environment() -> dict[str, str]:
    return dict(re.findall(r"^ENV (\w+)=(\S+)$", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE))


def _run(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"`{' '.join(command)}` failed: {done.stderr}")
    return done.stdout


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
            _run(*self.enter, "ip", *command.split())

    def close(self) -> None:
        with self._holder:
            self._holder.kill()


def _unused_subnet() -> ipaddress.IPv4Network:
    routes = json.loads(_run("ip", "-4", "-json", "route", "show", "table", "all"))
    used = [ipaddress.ip_network(r["dst"], strict=False) for r in routes if r["dst"] != "default"]
    free = [net for net in SUBNETS.subnets(new_prefix=24) if not any(map(net.overlaps, used))]
    if not free:
        raise RuntimeError(f"this machine already routes all of {SUBNETS}")
    return random.choice(free)  # another run may be choosing at the same time


@dataclass
class Pod:
    name: str
    link: str
    network: Namespace
    process: psutil.Popen
    log: Path

    def running(self) -> bool:
        return self.process.poll() is None

    def processes(self) -> list[psutil.Process]:
        """Its command comes first."""
        return self.process.children(recursive=True) if self.running() else []

    def is_node(self, node: str) -> bool:
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                if f"--node_id={node}" in process.cmdline():
                    return True
        return False

    def find(self, pid: int) -> psutil.Process:
        """The process that has this id inside the pod."""
        for process in self.processes():
            with suppress(OSError):
                status = Path(f"/proc/{process.pid}/status").read_text()
                if re.search(rf"^NSpid:.*\t{pid}$", status, re.MULTILINE):
                    return process
        raise LookupError(f"{self.name} has no process {pid}")

    def kill(self) -> None:
        """The kernel ends everything in a PID namespace along with its first process."""
        with suppress(psutil.NoSuchProcess):
            for first in self.processes()[:1] or [self.process]:
                first.kill()
        self.process.wait()
        self.network.close()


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
        self._addresses = map(str, _unused_subnet().hosts())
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
        _run("ip", "address", "add", f"{ours}/24", "dev", link)
        _run("ip", "link", "set", link, "up")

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
        self.data.mkdir()
        self._claims = {"fuzzygrid-corpus": self._corpus, "fuzzygrid-data": self.data}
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


@dataclass
class Question:
    phrase: str
    threshold: float
    answer: list[Any]


def write_corpus(folder: Path) -> dict[str, Question]:
    """A short question and one of several pages a shard, answered by a search with no cluster."""
    rng = random.Random(7)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 9))) for _ in range(3000)]
    rare = "a zilver lantern hung by the quay"
    for number in range(20):
        lines = [f"{' '.join(rng.choices(words, k=5))} {COMMON}" for _ in range(4000)]
        lines.insert(rng.randrange(len(lines)), rare)
        (folder / f"{number:02}.txt").write_text("\n".join(lines))
    asked = {"short": (rare, 0.7), "long": (COMMON, 0.99)}
    with tempfile.TemporaryDirectory() as data, Client.local(folder, data_dir=data) as local:
        return {name: Question(*ask, list(local.search(*ask))) for name, ask in asked.items()}


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)  # for each whole answer that was right
    problems: list[str] = field(default_factory=list)


@contextmanager
def steady_queries(cluster: Cluster, questions: dict[str, Question]) -> Iterator[dict[str, Tally]]:
    """Asks each question over and over, on a thread of its own, with no retries."""
    stop = threading.Event()

    def ask(question: Question, tally: Tally) -> None:
        with cluster.client() as client:
            while not stop.wait(0.01):
                start = time.monotonic()
                try:
                    found = list(client.search(question.phrase, question.threshold))
                except Exception as error:
                    tally.problems.append(repr(error))
                    continue
                seconds = time.monotonic() - start
                if found == question.answer:
                    tally.seconds.append(seconds)
                else:
                    tally.problems.append(f"wrong: {len(found)} of {len(question.answer)} matches")

    tallies = {name: Tally() for name in questions}
    threads = [threading.Thread(target=ask, args=(questions[n], tallies[n])) for n in questions]
    for thread in threads:
        thread.start()
    try:
        yield tallies
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def inflict(cluster: Cluster, count: int) -> Iterator[tuple[str, float]]:
    """Faults in rotation. Yields each one's name and the seconds until replication was full."""
    rng = random.Random(7)
    for fault in itertools.islice(itertools.cycle(FAULTS), count):
        time.sleep(1)
        victim = rng.choice(cluster.await_replication())
        pod, start = cluster.worker_of(victim), time.monotonic()
        match fault:
            case "actor killed":
                pod.find(victim.pid).kill()
            case "actor stopped":
                pod.find(victim.pid).send_signal(signal.SIGSTOP)
            case "node killed":
                pod.kill()
            case "node cut off":
                cluster.connect(pod, False)
        cluster.await_replication(without=victim)
        seconds = time.monotonic() - start
        if fault == "node cut off" and pod in cluster.workers:
            cluster.connect(pod, True)
        yield fault, seconds


def restart_server(cluster: Cluster) -> None:
    cluster.stop_server()
    cluster.start_server()


def restart_head(cluster: Cluster) -> None:
    """The old pods are left to notice by themselves, and replaced as they end."""
    cluster.remove(cluster.head)
    cluster.start_head()

    def server_ended() -> bool:
        cluster.replace_dead_workers()
        return not cluster.server.running()

    cluster.wait(server_ended, "the server to notice that the head is gone")
    restart_server(cluster)


def outage(cluster: Cluster, question: Question, restart: Callable[[Cluster], None]) -> float:
    """The longest time between two right answers, across a restart."""
    cluster.await_replication()
    answered, stop = [time.monotonic()], threading.Event()

    def ask() -> None:
        while not stop.wait(0.05):
            with suppress(FuzzyError), cluster.client(timeout=1) as client:
                if list(client.search(question.phrase, question.threshold)) == question.answer:
                    answered.append(time.monotonic())

    thread = threading.Thread(target=ask)
    thread.start()
    try:
        restart(cluster)
        restarted = time.monotonic()
        cluster.wait(lambda: answered[-1] > restarted, "an answer", cluster.server)
    finally:
        stop.set()
        thread.join()
    return max(after - before for before, after in itertools.pairwise(answered))


def main() -> int:
    parser = argparse.ArgumentParser(description="Time faults and restarts in a cluster.")
    parser.add_argument("--faults", type=int, default=30, metavar="N")
    count = parser.parse_args().faults
    if reason := obstacle():
        parser.error(reason)
    with tempfile.TemporaryDirectory() as folder:
        questions = write_corpus(Path(folder))
        with Cluster(Path(folder)) as cluster:
            cluster.await_replication()
            with steady_queries(cluster, questions) as tallies:
                for fault, seconds in inflict(cluster, count):
                    print(f"{fault}: full replication after {seconds:.1f} s", flush=True)
            for name, tally in tallies.items():
                print(
                    f"{name} query ({len(questions[name].answer):,} matches): "
                    f"{len(tally.seconds):,} right, {len(tally.problems)} wrong or failed, "
                    f"longest {max(tally.seconds, default=0):.2f} s",
                    *dict.fromkeys(tally.problems),
                    sep="\n  ",
                    flush=True,
                )
            for name, restart in (("front end", restart_server), ("head", restart_head)):
                seconds = outage(cluster, questions["short"], restart)
                print(f"{name} restarted: no answer for {seconds:.1f} s", flush=True)
    return any(tally.problems for tally in tallies.values())


if __name__ == "__main__":
    sys.exit(main())
