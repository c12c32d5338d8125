"""Stores a segment's word ids in two bytes each, and lets NumPy and kernels index them.

Words are numbered commonest first, so nearly every id is its own two-byte code. Larger ids are kept
in a separate list. A code from `COMMON` up says which of the rare words in its own page of 256
words is meant.
"""

import operator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self
from typing import overload as typed_as

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import (
    NativeValue,
    make_attribute_wrapper,
    models,
    overload,
    register_model,
    unbox,
)
from numpy.typing import NDArray

from fuzzy_core.arrays import Ids, Integers
from fuzzy_engine.kernels.intrinsics import INLINED_OPTIONS

PAGE_WORDS = 256
COMMON = (1 << 16) - PAGE_WORDS
_PARTS = {"codes": types.uint16, "rare": types.uint32, "rare_starts": types.uint32}
_ARRAYS = {name: types.Array(kind, 1, "C", readonly=True) for name, kind in _PARTS.items()}


class _WordIdsType(types.Type):  # type: ignore[misc]
    pass


_WORD_IDS = _WordIdsType("WordIds")


@dataclass(frozen=True, eq=False)
class WordIds:
    """The id of the word at each position of a segment, which is indexed like an array."""

    codes: NDArray[np.uint16]
    rare: Ids
    rare_starts: Ids  # by page

    @classmethod
    def pack(cls, ids: Ids) -> Self:
        """Compress an array of 32-bit word ids."""
        places, codes = np.flatnonzero(ids >= COMMON), ids.astype(np.uint16)
        starts = places.searchsorted(np.arange(0, len(ids), PAGE_WORDS))
        codes[places] = COMMON + np.arange(len(places)) - starts[places // PAGE_WORDS]
        return cls(codes, ids[places], starts.astype(np.uint32))

    def __len__(self) -> int:
        return len(self.codes)

    @typed_as
    def __getitem__(self, which: int | np.integer[Any]) -> int: ...

    @typed_as
    def __getitem__(self, which: slice | Integers) -> Ids: ...

    def __getitem__(self, which: Any) -> Any:
        """Give the word ids at a slice (with no step) or an array of positions.

        In a kernel, the index is one position instead.
        """
        ids = self.codes[which].astype(np.uint32)
        (rare,) = (ids >= COMMON).nonzero()
        places = rare + which.indices(len(self))[0] if isinstance(which, slice) else which[rare]
        ids[rare] = self.rare[self.rare_starts[places // PAGE_WORDS] + (ids[rare] - COMMON)]
        return ids

    @cached_property
    def _numba_type_(self) -> Any:
        """Tell Numba this object's type.

        The documented way, `typeof_impl`, would add some microseconds to each call of a kernel.
        """
        return _WORD_IDS


register_model(_WordIdsType)(
    lambda manager, kind: models.StructModel(manager, kind, list(_ARRAYS.items()))
)
for _name in _PARTS:
    make_attribute_wrapper(_WordIdsType, _name, _name)


@unbox(_WordIdsType)  # type: ignore[untyped-decorator]
def _unbox(kind: Any, value: Any, context: Any) -> Any:
    """Convert a Python `WordIds` into the three arrays that compiled code uses."""
    native = cgutils.create_struct_proxy(kind)(context.context, context.builder)
    for name, array in _ARRAYS.items():
        part = context.pyapi.object_getattr_string(value, name)
        setattr(native, name, context.unbox(array, part).value)
        context.pyapi.decref(part)
    return NativeValue(native._getvalue())


def _id_at(words: Any, place: Any) -> Any:
    """Give the word id at one position. This is `words[place]` inside a kernel."""
    code = np.int64(words.codes[np.uint64(place)])
    if code < COMMON:
        return code
    start = np.int64(words.rare_starts[np.uint64(place) // np.uint64(PAGE_WORDS)])
    return np.int64(words.rare[np.uint64(start + code - COMMON)])


overload(operator.getitem, strict=False, jit_options=INLINED_OPTIONS)(
    lambda words, place: _id_at if words == _WORD_IDS else None
)
overload(len, strict=False, jit_options=INLINED_OPTIONS)(
    lambda words: (lambda words: len(words.codes)) if words == _WORD_IDS else None
)
