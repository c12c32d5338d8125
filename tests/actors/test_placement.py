"""Where replicas go, on made-up nodes."""

from collections import Counter
from itertools import count

import pytest

from fuzzy_actors.placement import Node, Placement

GB = 1 << 30


class Fleet:
    """Does what the controller does with a placement's answers."""

    def __init__(self, shards, replicas):
        self.nodes, self.seats, self.moves = {}, {}, 0
        self.placement = Placement(lambda: self.nodes, spread=True)
        self._serial = count()
        self.waiting = [(s, next(self._serial)) for s in range(shards) for _ in range(replicas)]

    def join(self, name, cores=2, memory=64 * GB):
        self.nodes[name] = Node(cores, memory)
        self.settle()

    def lose(self, name):
        del self.nodes[name]
        for replica in [each for each, node in self.seats.items() if node == name]:
            self.fail(replica)

    def fail(self, replica):
        del self.seats[replica]
        self.placement.release(replica, failed=True)
        self.waiting.append(replica)

    def settle(self):
        self.waiting = [each for each in self.waiting if not self._seat(each)]
        while old := self.placement.misplaced({}):
            assert self._seat((old[0], next(self._serial)), old)
            self.placement.release(old, failed=False)
            del self.seats[old]
            self.moves += 1
            assert self.moves < 1000
        shards_and_nodes = [(shard, node) for (shard, _), node in self.seats.items()]
        assert len(set(shards_and_nodes)) == len(shards_and_nodes)

    def loads(self):
        held = Counter(self.seats.values())
        return [held[name] for name in self.nodes]

    def _seat(self, replica, instead_of=None):
        if node := self.placement.claim(replica, replica[0], GB, instead_of):
            self.seats[replica] = node
        return node


@pytest.mark.parametrize(("shards", "replicas"), [(8, 2), (1, 2), (5, 3), (32, 1), (2, 9)])
def test_nine_workers_that_arrive_one_at_a_time_end_within_one_replica(shards, replicas):
    fleet = Fleet(shards, replicas)
    for workers in range(1, 10):
        fleet.moves = 0
        fleet.join(f"worker-{workers}")
        loads = fleet.loads()
        assert sum(loads) == shards * min(workers, replicas)
        assert max(loads) - min(loads) <= 1
        assert fleet.moves <= loads[-1]  # so each move was to the newcomer


def test_a_worker_with_more_cores_takes_more():
    fleet = Fleet(12, 1)
    fleet.join("small", cores=2)
    fleet.join("large", cores=4)
    assert fleet.loads() == [4, 8]


def test_a_replica_waits_for_a_worker_with_the_memory():
    fleet = Fleet(4, 1)
    fleet.join("small", memory=GB)
    assert (fleet.loads(), len(fleet.waiting)) == ([1], 3)
    fleet.join("large")
    assert fleet.loads() == [1, 3]


def test_the_replicas_of_a_lost_worker_are_shared_out():
    fleet = Fleet(6, 2)
    for name in "abcd":
        fleet.join(name)
    fleet.lose("b")
    fleet.settle()
    assert fleet.loads() == [4, 4, 4]


def test_a_worker_where_a_replica_failed_is_the_last_choice():
    fleet = Fleet(2, 1)
    fleet.join("a")
    fleet.join("b")
    fleet.fail(next(each for each, node in fleet.seats.items() if node == "a"))
    fleet.settle()
    assert fleet.loads() == [0, 2]
    fleet.lose("b")
    fleet.settle()
    assert fleet.loads() == [2]


def test_a_replica_that_has_grown_moves_only_to_where_it_fits():
    fleet = Fleet(1, 1)
    fleet.join("a", memory=2 * GB)
    [replica] = fleet.seats
    assert fleet.placement.misplaced({replica: 3 * GB}) is None
    fleet.join("b", memory=4 * GB)
    assert fleet.placement.misplaced({replica: 3 * GB}) == replica
    assert fleet.placement.claim((0, 1), 0, 3 * GB, replica) == "b"
