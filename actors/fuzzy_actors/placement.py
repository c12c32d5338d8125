"""Chooses a node for each replica."""

import threading
import time
from collections import Counter

import ray

# Ray takes up to a minute to notice a node that has dropped off the network.
_SHUN_SECONDS = 70.0


def worker_cores() -> dict[str, float]:
    """By node id, for the live nodes that have any."""
    cores = {
        node["NodeID"]: node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"]
    }
    return {node: count for node, count in cores.items() if count}


class Placement:
    def __init__(self, *, spread: bool) -> None:
        """With `spread`, no node gets two replicas of one shard."""
        self._spread = spread
        self._lock = threading.Lock()
        self._placed: list[tuple[int, str]] = []
        self._shunned_until: dict[str, float] = {}

    def claim(self, shard: int) -> str | None:
        """The least loaded node that can take a replica of `shard`, if any can."""
        cores = worker_cores()
        with self._lock:
            load, now = Counter(node for _, node in self._placed), time.monotonic()
            free = [node for node in cores if not self._spread or (shard, node) not in self._placed]
            if not free:
                return None
            node = min(
                free, key=lambda n: (self._shunned_until.get(n, 0) > now, load[n] / cores[n], n)
            )
            self._placed.append((shard, node))
            return node

    def release(self, shard: int, node: str) -> None:
        """Its replica failed, so for a while other nodes come first."""
        with self._lock:
            self._placed.remove((shard, node))
            self._shunned_until[node] = time.monotonic() + _SHUN_SECONDS
