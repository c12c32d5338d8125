"""Breaks a cluster."""

import random
import signal
import time
from collections.abc import Iterable, Iterator

from tests.harness.cluster.operator import Cluster

FAULTS = ("actor killed", "actor stopped", "node killed", "node cut off")


def inflict(cluster: Cluster, faults: Iterable[str]) -> Iterator[tuple[str, float]]:
    """Cause each fault in turn. Yield its name and the seconds until every replica was back."""
    rng = random.Random(7)
    for fault in faults:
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
                cluster.kubelet.connect(pod, False)
        cluster.await_replication(without=victim)
        seconds = time.monotonic() - start
        if fault == "node cut off" and pod in cluster.workers:
            cluster.kubelet.connect(pod, True)
        yield fault, seconds


def kill_controller(cluster: Cluster) -> float:
    """Kill the controller, and return the seconds until a new one had stored a document."""
    [controller] = cluster.actors("Controller")
    start = time.monotonic()
    controller.kill()
    with cluster.client(cluster.write_token) as client:
        client.add_content("successor.txt", f"It was {controller.pid}.")
    return time.monotonic() - start


def lose_head(cluster: Cluster) -> None:
    """Replace Ray's head, wait for the other pods to notice and exit, and replace them too."""
    cluster.kubelet.remove(cluster.head)
    cluster.start_head()
    old = [*cluster.servers, *cluster.workers]

    def all_ended() -> bool:
        cluster.replace_dead_workers()
        return not any(pod.running() for pod in old)

    cluster.wait(all_ended, "every pod to notice that the head is gone")
    for pod in cluster.servers.copy():
        cluster.stop_server(pod)
        cluster.add_server()


def lose_every_machine(cluster: Cluster) -> None:
    for pod in cluster.kubelet.pods:
        pod.kill()
    lose_head(cluster)
