"""Reads out the text of families or pairs, a little at a time however large they are."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from fuzzy_engine.arrays import Integers
from fuzzy_engine.protocol.messages import FieldNames, Hit
from fuzzy_protos import dates
from fuzzy_protos.results import Match
from fuzzy_server.coordinator.fanout import Fanout
from fuzzy_server.coordinator.reprints.families import Copies

_WORDS_A_READ, _PASSAGES_A_READ = 100_000, 1_000


def read_groups(
    fanout: Fanout, groups: Iterable[Copies], sources: dict[int, str]
) -> Iterator[tuple[Sequence[int], list[Match]]]:
    """Batches of passages, beside their groups' numbers. `sources` are by their first places."""
    openings = np.array(sorted(sources), np.int64)
    names = [sources[at] for at in openings.tolist()]
    ranks = _ranks_by_date(fanout, names)

    def hits() -> Iterator[tuple[int, Hit]]:
        for number, (spans, scores) in enumerate(groups):
            own = openings.searchsorted(spans[:, 0], "right") - 1
            for at in ranks[own].argsort(kind="stable").tolist():
                start, end = (spans[at] - openings[own[at]]).tolist()
                yield number, Hit(names[own[at]], start, end - start, float(scores[at]))

    waiting = hits()
    while batch := list(_one_read(waiting)):
        numbers, wanted = zip(*batch, strict=True)
        yield numbers, fanout.read(wanted)


def _one_read(hits: Iterator[tuple[int, Hit]]) -> Iterator[tuple[int, Hit]]:
    words = 0
    for number, hit in islice(hits, _PASSAGES_A_READ):
        yield number, hit
        if (words := words + hit.length) > _WORDS_A_READ:
            return


def _ranks_by_date(fanout: Fanout, sources: list[str]) -> Integers:
    """Known before any passage is read, so that no family has to be held in order to sort it."""
    if not any("date" in names for names in fanout.ask(FieldNames())):
        return np.arange(len(sources))
    ages = [
        _age(match)
        for at in range(0, len(sources), _PASSAGES_A_READ)
        for match in fanout.read([Hit(each, 0, 1) for each in sources[at : at + _PASSAGES_A_READ]])
    ]
    return np.argsort(sorted(range(len(sources)), key=ages.__getitem__))


def _age(match: Match) -> tuple[bool, dates.Date]:
    """The earliest time that its date may mean. Those with none come last."""
    found = dates.readings(match.fields.get("date", ""))
    return not found, dates.span(min(found))[0] if found else ()
