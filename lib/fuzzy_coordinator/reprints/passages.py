"""Reads the text of the copies in families or pairs, in small batches."""

from collections.abc import Iterator, Sequence

import numpy as np

from fuzzy_coordinator.fanout import Fanout
from fuzzy_coordinator.reads import PASSAGES_A_READ, in_reads
from fuzzy_coordinator.reprints.families import Copies
from fuzzy_core import dates
from fuzzy_core.arrays import Integers
from fuzzy_core.matches import Hit
from fuzzy_core.results import Match
from fuzzy_engine.protocol.messages import FieldNames


def read_groups(
    fanout: Fanout, copies: Copies, sources: dict[tuple[int, int], str], *, by_date: bool
) -> Iterator[tuple[Sequence[int], list[Match]]]:
    """Read the copies' text, and yield it in batches with each copy's group number.

    `sources` maps each document's span to its name. A group's earliest copy comes first. With
    `by_date`, groups are in the order of those copies.
    """
    openings = np.array([start for start, _ in sorted(sources)], np.int64)
    names = [sources[span] for span in sorted(sources)]
    documents = openings.searchsorted(copies.spans[:, 0], "right") - 1
    starts, ends = (copies.spans - openings[documents, None]).T
    order = np.lexsort((-ends, starts, _ranks_by_date(fanout, names)[documents]))
    _, firsts, groups = np.unique(copies.groups[order], return_index=True, return_inverse=True)
    if by_date:
        groups = firsts.argsort().argsort()[groups]

    def hits() -> Iterator[tuple[int, Hit]]:
        for index in groups.argsort(kind="stable"):
            at = order[index]
            start, length = int(starts[at]), int(ends[at] - starts[at])
            hit = Hit(names[documents[at]], start, length, float(copies.scores[at]))
            yield int(groups[index]), hit

    for batch in in_reads(hits(), lambda each: each[1].length):
        numbers, wanted = zip(*batch, strict=True)
        yield numbers, fanout.read(wanted)


def _ranks_by_date(fanout: Fanout, sources: list[str]) -> Integers:
    """Return each source's position when the sources are sorted by their `date` field.

    It is computed before any passage is read, so no family has to be held in memory to sort it.
    """
    if not any("date" in names for names in fanout.ask(FieldNames())):
        return np.arange(len(sources))
    ages = [
        _age(match)
        for at in range(0, len(sources), PASSAGES_A_READ)
        for match in fanout.read([Hit(each, 0, 1) for each in sources[at : at + PASSAGES_A_READ]])
    ]
    return np.argsort(sorted(range(len(sources)), key=ages.__getitem__))


def _age(match: Match) -> tuple[bool, dates.Date]:
    """Return a sort key for a match: the earliest time that its date may mean, undated ones
    last."""
    found = dates.readings(match.fields.get("date", ""))
    return not found, dates.span(min(found))[0] if found else ()
