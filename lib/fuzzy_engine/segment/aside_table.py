"""A segment's asides and printed pages, looked up by their place in a document."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import get_args

import numpy as np

from fuzzy_core.arrays import Bytes, Integers
from fuzzy_core.asides import SEARCHED_APART
from fuzzy_core.results import Aside, AsideKind, AsideList
from fuzzy_documents.documents import Document

# A place is a document, shifted by this, plus an offset in its text.
_OFFSET_BITS = 40
_OFFSET = (1 << _OFFSET_BITS) - 1
_KINDS: tuple[AsideKind, ...] = get_args(AsideKind)
_START, _END, _KIND, _LABEL = range(4)
_NONE = AsideList()


def tabulate(documents: Sequence[Document]) -> tuple[Integers, list[str]]:
    """A row for each aside, and the labels that the rows refer to."""
    labels = {"": 0}
    rows = [
        (at + start, at + end, _KINDS.index(kind), labels.setdefault(label, len(labels)))
        for at, document in zip(range(0, 1 << 62, _OFFSET + 1), documents, strict=False)
        for start, end, kind, label in document.asides
    ]
    return np.array(rows, np.int64).reshape(-1, 4), list(labels)


class AsideTable:
    def __init__(self, rows: Integers, labels: Bytes) -> None:
        self._rows, self._label_list = rows, labels

    def __bool__(self) -> bool:
        return bool(len(self._rows))

    def of_document(self, document: int) -> list[Aside]:
        bounds = self._starts.searchsorted(np.array([document, document + 1]) << _OFFSET_BITS)
        return self._read(*bounds)

    def overlapping(self, document: int, start: int, end: int) -> list[Aside]:
        """With some of those that lie in a note which does."""
        base = document << _OFFSET_BITS
        first, last = self._reach.searchsorted(base | start), self._starts.searchsorted(base | end)
        return self._read(int(first), int(last))

    def page_labels(self, documents: Integers, offsets: Integers) -> list[str]:
        """Empty if the segment has no printed pages."""
        starts, labels = self._pages
        if not len(starts):
            return []
        pages = starts.searchsorted(documents << _OFFSET_BITS | offsets, "right") - 1
        known = (pages >= 0) & (starts[pages] >> _OFFSET_BITS == documents)
        return list(map(self._labels.__getitem__, (labels[pages] * known).tolist()))

    def around(self, documents: Integers, starts: Integers, ends: Integers) -> list[AsideList]:
        """The asides that overlap each span, but for the note or head that it lies in.

        If a printed page starts inside a span, the page before it is among them too.
        Empty if no span is near any.
        """
        base = documents << _OFFSET_BITS
        firsts = self._reach.searchsorted(base | starts, "right")
        lasts = self._starts.searchsorted(base | ends)
        near = np.flatnonzero(firsts < lasts).tolist()
        found = [_NONE] * len(documents) if near else []
        for index in near:
            start, end = int(starts[index]), int(ends[index])
            own = [
                each
                for each in self._read(firsts[index], lasts[index])
                if each.end > start
                and not (each.kind in SEARCHED_APART and each.start <= start <= end <= each.end)
            ]
            if any(each.kind == "page" for each in own):
                (label,) = self.page_labels(documents[index : index + 1], starts[index : index + 1])
                own.insert(0, Aside(start, start, "page", label))
            found[index] = AsideList(tuple(own))
        return found

    def _read(self, first: int, last: int) -> list[Aside]:
        return [
            Aside(start & _OFFSET, end & _OFFSET, _KINDS[kind], self._labels[label])
            for start, end, kind, label in self._rows[first:last].tolist()
        ]

    @cached_property
    def _labels(self) -> list[str]:
        return list(json.loads(self._label_list.tobytes()))

    @cached_property
    def _starts(self) -> Integers:
        return self._rows[:, _START].copy()

    @cached_property
    def _reach(self) -> Integers:
        """Ends do not ascend, since a note has asides inside it; the greatest so far does."""
        return np.maximum.accumulate(self._rows[:, _END])

    @cached_property
    def _pages(self) -> tuple[Integers, Integers]:
        pages = self._rows[self._rows[:, _KIND] == _KINDS.index("page")]
        return pages[:, _START].copy(), pages[:, _LABEL].copy()
