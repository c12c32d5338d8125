import gc
import weakref
from contextlib import closing
from threading import Event

import pytest

from fuzzy_coordinator.pipeline import map_in_order
from fuzzy_core.read_ahead import as_they_arrive
from tests.harness.support import eventually


@pytest.fixture
def failure():
    """Makes errors, which must all be freed, with the frames they hold, without the collector."""
    made = []

    class CallError(Exception):
        def __init__(self):
            made.append(weakref.ref(self))

    gc.disable()
    try:
        yield CallError
        eventually(lambda: made and not any(each() for each in made), 10)
    finally:
        gc.enable()


def test_failed_work_leaves_nothing_behind(failure):
    def work(_item):
        raise failure

    with pytest.raises(failure):
        list(map_in_order(work, range(20)))


def test_reading_ahead_leaves_nothing_behind_when_its_input_fails(failure):
    def items():
        yield 1
        raise failure

    with pytest.raises(failure):
        list(as_they_arrive(items(), lambda _item: 1, 8))


def test_failed_input_comes_after_earlier_answers_and_leaves_nothing_behind(failure):
    def items():
        yield from (1, 2)
        raise failure

    answers = map_in_order(str, items())
    assert [next(answers), next(answers)] == ["1", "2"]
    with pytest.raises(failure):
        next(answers)


def test_input_that_fails_after_the_caller_left_leaves_nothing_behind(failure):
    reading, left = Event(), Event()

    def items():
        yield 1
        reading.set()
        left.wait()
        raise failure

    with closing(map_in_order(str, items())) as answers:
        assert next(answers) == "1"
        reading.wait()
    left.set()
