"""Plays the kubelet's part: gives a pod its address, volumes and variables, and runs it."""

import base64
import itertools
import os
import re
import secrets
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from tests.harness.cluster.manifests import DEPLOY, Resource, image_environment, run_tool
from tests.harness.cluster.pods import Namespace, Pod, unused_subnet


class Kubelet:
    """Starts and removes pods. Use it on the main thread: a pod dies with its starting thread."""

    def __init__(self, root: Path, stack: ExitStack) -> None:
        self.pods: list[Pod] = []
        self.claims: dict[str, Path] = {}  # any other is a new, empty folder
        self.names: dict[str, Pod] = {}  # what DNS would answer
        self.addresses = [str(each) for each in unused_subnet().hosts()]
        self.own_address = self.addresses[0]
        self._root, self._numbers = root, itertools.count(1)
        self._switch = Namespace()
        stack.callback(self._switch.close)
        stack.callback(lambda: [pod.kill() for pod in self.pods])
        link = f"fg{secrets.token_hex(4)}"
        self._switch.ip(
            "link add name switch type bridge",
            "link set switch up",
            f"link add name uplink type veth peer name {link} netns {os.getpid()}",
            "link set uplink master switch up",
        )
        run_tool("ip", "address", "add", f"{self.own_address}/24", "dev", link)
        run_tool("ip", "link", "set", link, "up")
        (self._folder("home") / "ray_bootstrap_config.yaml").write_text("{}\n")

    def add_secret(self, secret: Resource) -> None:
        for key, value in secret["data"].items():
            (self._folder(secret["metadata"]["name"]) / key).write_bytes(base64.b64decode(value))

    def start(self, kind: str, spec: Resource, namespace: str, names: Sequence[str] = ()) -> Pod:
        number = next(self._numbers)
        name, link, ip = f"{kind}-{number}", f"port{number}", self.addresses[number]
        scratch = self._folder(str(number))
        fields = {"status.podIP": ip, "metadata.namespace": namespace}
        for container in spec["initContainers"]:
            command, variables = self._resolve(container, spec, scratch, fields)
            run_tool(*command, env=variables)
        [container] = spec["containers"]
        command, variables = self._resolve(container, spec, scratch, fields)
        hosts = {each: pod.ip for each, pod in self.names.items()}
        hosts |= dict.fromkeys([name, *names], ip) | {"localhost": "127.0.0.1"}
        (scratch / "hosts").write_text("".join(f"{at} {each}\n" for each, at in hosts.items()))

        network = Namespace()
        self._switch.ip(
            f"link add name {link} type veth peer name eth0 netns {network.pid}",
            f"link set {link} master switch up",
        )
        network.ip("link set eth0 up", f"address add {ip}/24 dev eth0")
        isolate = ["setpriv", "--pdeathsig=KILL", "unshare", "--uts", "--pid", "--mount-proc"]
        prepare = (
            f"hostname {name} && mount --bind hosts /etc/hosts && "
            'mount --bind -o ro "$HOME" "$HOME" && cd "$HOME" && exec "$@"'
        )
        isolate += ["--kill-child", "sh", "-c", prepare, "sh"]
        with (scratch / "log").open("w") as log:
            process = psutil.Popen(
                [*network.enter, *isolate, *command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=scratch,
                env=variables,
                start_new_session=True,
            )
        pod = Pod(name, ip, link, network, process, variables, scratch / "log")
        self.pods.append(pod)
        self.names |= dict.fromkeys(names, pod)
        return pod

    def remove(self, pod: Pod) -> None:
        with suppress(RuntimeError):  # a killed pod's link goes with its namespace, in a moment
            self._switch.ip(f"link delete {pod.link}")
        pod.kill()
        self.pods.remove(pod)

    def connect(self, pod: Pod, connected: bool) -> None:
        self._switch.ip(f"link set {pod.link} {'up' if connected else 'down'}")

    def _folder(self, *names: str) -> Path:
        folder = self._root.joinpath(*names)
        folder.mkdir(exist_ok=True)
        return folder

    def _resolve(
        self, container: Resource, spec: Resource, scratch: Path, fields: Mapping[str, str]
    ) -> tuple[list[str], dict[str, str]]:
        """Give a container's command and variables, with local folders for its mounts."""
        places = self._mounts(container, spec, scratch)
        mounted = re.compile(rf"(?<![^=])({'|'.join(map(re.escape, places))})(?![^/])")

        def here(text: str) -> str:
            return mounted.sub(lambda found: str(places[found[0]]), text, count=1)

        variables = self._variables(container, fields)
        command = [
            here(re.sub(r"\$\((\w+)\)", lambda found: variables[found[1]], each))
            for each in (*container["command"], *container.get("args", ()))
        ]
        variables = {key: here(text) for key, text in variables.items()}
        variables["PATH"] = f"{Path(sys.executable).parent}:{DEPLOY}:{os.environ['PATH']}"
        # Share our compiled kernels, or every pod would compile its own on the same few cores.
        del variables["NUMBA_CACHE_DIR"]
        variables |= {key: text for key, text in os.environ.items() if key.startswith("NUMBA_")}
        return command, variables | {"PYTHONUNBUFFERED": "1"}

    def _mounts(self, container: Resource, spec: Resource, scratch: Path) -> dict[str, Path]:
        volumes = {volume["name"]: volume for volume in spec["volumes"]}
        places = {image_environment()["HOME"]: self._folder("home")}
        for mount in container["volumeMounts"]:
            match volumes[mount["name"]]:
                case {"persistentVolumeClaim": {"claimName": claim}}:
                    place = self.claims.get(claim) or self._folder(claim)
                case {"secret": {"secretName": secret}}:
                    place = self._root / secret
                case {"name": "tmp"}:  # Ray's socket paths must be short
                    place = scratch
                case {"name": name}:
                    place = self._folder(scratch.name, name)
            places[mount["mountPath"]] = place
        return places

    def _variables(self, container: Resource, fields: Mapping[str, str]) -> dict[str, str]:
        variables = image_environment()
        for source in container.get("envFrom", ()):
            files = (self._root / source["secretRef"]["name"]).iterdir()
            variables |= {file.name: file.read_text() for file in files}
        for variable in container.get("env", ()):
            match variable:
                case {"valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}:
                    variables[variable["name"]] = (self._root / secret / key).read_text()
                case {"valueFrom": {"fieldRef": {"fieldPath": path}}}:
                    variables[variable["name"]] = fields[path]
                case _:
                    variables[variable["name"]] = variable["value"]
        quiet = variables["RAY_USAGE_STATS_ENABLED"] == "0"
        if not quiet or not variables["RAY_USAGE_STATS_REPORT_URL"].startswith("http://127.0.0.1:"):
            raise RuntimeError("these manifests would let Ray call an outside address")
        return variables
