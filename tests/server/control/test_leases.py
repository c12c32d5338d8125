"""What the controller keeps loaded for its front ends, and which of them a change waits for."""

from types import SimpleNamespace

import pytest

from fuzzy_coordinator.corpus.generations import Generation, Generations
from fuzzy_core.deadline import Deadline
from fuzzy_core.errors import CancelledError
from fuzzy_server.control import leases as module
from fuzzy_server.control.leases import Leases
from fuzzy_server.control.news import LEASE_SECONDS, Edition, Poll


class Controller:
    def __init__(self, *, inherited=False):
        self.generations = Generations()
        self.leases = Leases("ours", self.generations, inherited=inherited)
        self.change()

    def change(self):
        self.generations.publish(Generation({}))

    def poll(self, follower, seen, *older):
        self.leases.renew(Poll(follower, seen, frozenset([seen, *older]), Edition()))

    def catch_up(self, follower, *older):
        edition, _ = self.leases.lend(follower)
        self.poll(follower, edition, *older)
        return edition

    def loaded(self):
        self.leases.expire()
        return [each.number for each in self.generations.in_use()]

    def would_wait(self):
        deadline = Deadline()
        deadline.cancel()
        try:
            self.leases.await_seen(self.loaded()[-1], deadline)
        except CancelledError:
            return True
        return False


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(module, "time", clock)
    return clock


def test_a_change_waits_until_every_front_end_has_seen_it():
    controller = Controller()
    for name in "ab":
        controller.catch_up(name)
    controller.change()
    controller.catch_up("a")
    assert controller.would_wait()
    edition, _ = controller.leases.lend("b")
    assert controller.would_wait()  # the answer may never arrive
    controller.poll("b", edition)
    assert not controller.would_wait()


def test_a_generation_stays_loaded_while_any_front_end_reads_it():
    controller = Controller()
    first = controller.catch_up("a")
    controller.catch_up("b")
    controller.change()
    controller.catch_up("a", first)
    controller.catch_up("b")
    assert controller.loaded() == [1, 2]
    controller.catch_up("a")
    assert controller.loaded() == [2]


def test_a_generation_that_is_lent_twice_is_given_back_once():
    controller = Controller()
    controller.leases.lend("a")
    controller.catch_up("a")
    controller.change()
    controller.catch_up("a")
    assert controller.loaded() == [2]


def test_a_silent_front_end_stops_holding_up_changes_and_later_loses_its_generations(clock):
    controller = Controller()
    controller.catch_up("a")
    controller.change()
    clock.now += LEASE_SECONDS - 0.1
    assert controller.would_wait()
    assert controller.leases.followers() == {"a"}
    clock.now += 0.2
    assert not controller.would_wait()
    assert (controller.leases.followers(), controller.loaded()) == (set(), [1, 2])
    clock.now += 30
    assert controller.loaded() == [2]


def test_a_front_end_that_is_back_after_its_lease_keeps_what_it_still_reads(clock):
    controller = Controller()
    edition = controller.catch_up("a")
    clock.now += 31
    assert controller.loaded() == [1]
    controller.poll("a", edition)
    controller.change()
    assert controller.loaded() == [1, 2]
    controller.catch_up("a")
    assert controller.loaded() == [2]


def test_a_front_end_that_leaves_holds_nothing_up():
    controller = Controller()
    controller.catch_up("a")
    controller.change()
    controller.leases.end("a")
    assert not controller.would_wait()
    assert controller.loaded() == [2]


def test_a_successor_allows_for_front_ends_that_have_yet_to_call(clock):
    controller = Controller(inherited=True)
    assert controller.would_wait()
    assert (controller.leases.followers(), controller.loaded()) == (set(), [0, 1])
    clock.now += 31
    assert not controller.would_wait()
    assert controller.loaded() == [1]


def test_a_successor_keeps_what_is_read_of_the_last_controller_s(clock):
    controller = Controller(inherited=True)
    theirs = Edition("theirs", 40)
    clock.now += 31
    controller.poll("a", theirs)
    assert controller.would_wait()  # 40 is no number of this controller's
    controller.catch_up("a", theirs)
    assert controller.loaded() == [0, 1]
    controller.catch_up("a")
    assert controller.loaded() == [1]
