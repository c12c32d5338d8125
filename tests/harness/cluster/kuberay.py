"""What the KubeRay operator makes of a RayCluster: the specs of its pods, and its token."""

import base64
import copy
import secrets

from tests.harness.cluster.manifests import Resource


class RayCluster:
    def __init__(self, resource: Resource) -> None:
        self._name, self._spec = resource["metadata"]["name"], resource["spec"]
        [self._group] = self._spec["workerGroupSpecs"]
        self.workers = self._group["replicas"]
        self.namespace = resource["metadata"]["namespace"]
        service = f"{self._name}-head-svc"
        self.head_names = service, f"{service}.{self.namespace}.svc.cluster.local"
        self.port = self._spec["headGroupSpec"]["rayStartParams"]["port"]
        token = base64.b64encode(secrets.token_hex(32).encode())
        self.secret = {"metadata": {"name": self._name}, "data": {"auth_token": token}}

    def head(self) -> Resource:
        return self._pod(self._spec["headGroupSpec"], "--head")

    def worker(self) -> Resource:
        return self._pod(self._group, f"--address={self.head_names[1]}:{self.port}")

    def _pod(self, group: Resource, role: str) -> Resource:
        spec = copy.deepcopy(group["template"]["spec"])
        for container in spec["initContainers"]:
            container["env"].append({"name": "FQ_RAY_IP", "value": self.head_names[1]})
        [container] = spec["containers"]
        memory = int(container["resources"]["limits"]["memory"].removesuffix("Gi")) << 30
        # The address is given as there is no default route to show it.
        flags = {"memory": memory, "node-ip-address": "$(POD_IP)", "temp-dir": "/tmp/r"}
        container["command"] = ["ray", "start", "--block", role]
        container["args"] = [f"--{k}={v}" for k, v in (flags | group["rayStartParams"]).items()]
        token = {"secretKeyRef": {"name": self._name, "key": "auth_token"}}
        container["env"] += [
            {"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}},
            {"name": "RAY_AUTH_MODE", "value": self._spec["authOptions"]["mode"]},
            {"name": "RAY_AUTH_TOKEN", "valueFrom": token},
        ]
        return spec
