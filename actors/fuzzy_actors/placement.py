"""Chooses a node for each replica, and finds replicas to move when the nodes are unevenly used."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from typing import Generic, NamedTuple, TypeVar

K = TypeVar("K", bound=Hashable)

# Ray takes up to a minute to notice a node that has dropped off the network.
_SHUN_SECONDS = 70.0


class Node(NamedTuple):
    cores: float
    memory: float


class Seat(NamedTuple):
    shard: int
    node: str
    memory: int


class Placement(Generic[K]):
    def __init__(self, nodes: Callable[[], Mapping[str, Node]], *, spread: bool) -> None:
        """Start with no replica placed. With `spread`, no node gets two replicas of one shard."""
        self._nodes, self._spread = nodes, spread
        self._lock = threading.RLock()
        self._seats: dict[K, Seat] = {}
        self._shunned_until: dict[str, float] = {}

    def claim(self, replica: K, shard: int, memory: int, instead_of: K | None = None) -> str | None:
        """Place `replica` on the least loaded node with room for it. Returns that node, or None."""
        nodes = self._nodes()
        with self._lock:
            if node := self._best(nodes, shard, memory, instead_of):
                self.seat(replica, Seat(shard, node, memory))
            return node

    def seat(self, replica: K, seat: Seat) -> None:
        with self._lock:
            self._seats[replica] = seat

    def release(self, replica: K, *, failed: bool) -> None:
        """Free a replica's place on its node. If it `failed`, that node is avoided for a while."""
        with self._lock:
            if (seat := self._seats.pop(replica, None)) and failed:
                self._shunned_until[seat.node] = time.monotonic() + _SHUN_SECONDS

    def nodes_with(self, shard: int) -> list[str]:
        with self._lock:
            return [seat.node for seat in self._seats.values() if seat.shard == shard]

    def misplaced(self, outgrown: Mapping[K, int]) -> K | None:
        """Find a replica to move: one on a crowded node, or one that needs more memory.

        `outgrown` gives the memory that such replicas need. One is chosen only if a node can take
        it.
        """
        nodes = self._nodes()
        with self._lock:
            load = self._load()
            for replica, seat in sorted(self._seats.items(), key=lambda each: -load[each[1].node]):
                node = self._best(nodes, seat.shard, outgrown.get(replica, seat.memory), replica)
                if not node or seat.node not in nodes or self._is_shunned(node):
                    continue
                here, there = load[seat.node] - 1, load[node] + 1
                crowded = here / nodes[seat.node].cores >= there / nodes[node].cores
                if crowded or replica in outgrown:
                    return replica
        return None

    def _best(
        self, nodes: Mapping[str, Node], shard: int, memory: int, instead_of: K | None
    ) -> str | None:
        load, used = self._load(), Counter[str]()
        taken = set()
        for replica, seat in self._seats.items():
            used[seat.node] += seat.memory
            if self._spread and seat.shard == shard and replica != instead_of:
                taken.add(seat.node)
        return min(
            (n for n in nodes.keys() - taken if used[n] + memory <= nodes[n].memory),
            key=lambda n: (self._is_shunned(n), load[n] / nodes[n].cores, n),
            default=None,
        )

    def _load(self) -> Counter[str]:
        return Counter(seat.node for seat in self._seats.values())

    def _is_shunned(self, node: str) -> bool:
        return self._shunned_until.get(node, 0) > time.monotonic()
