"""A program that compiles one of a search's slow kernels, while its parent builds the index.

It calls the kernel with nothing to search, but with the types that a real search passes. If those
change and these do not, the first search is slower, and `test_compiling.py` fails.
"""

import gc
import sys
from typing import Any

import numpy as np

from fuzzy_engine.kernels import excerpt_kernels, match_kernels
from fuzzy_engine.kernels.word_ids import WordIds


def _saved(dtype: type[np.generic], dimensions: int = 1) -> Any:
    """Make an array of one zero, which is read-only like those of a saved index."""
    array = np.zeros((1,) * dimensions, dtype)
    array.flags.writeable = False
    return array


_WORDS = WordIds(_saved(np.uint16), _saved(np.uint32), _saved(np.uint32))
_BYTES, _INTEGERS, _TABLE = _saved(np.uint8), _saved(np.int64), _saved(np.int64, 2)
_EMPTY = np.empty(0, np.int64)


def find_windows() -> None:
    """Compile `find_windows` by searching an empty range."""
    match_kernels.find_windows(
        word_ids=_WORDS,
        masks=_EMPTY,
        narrow_masks=_EMPTY,
        signatures=_saved(np.uint8, 3),
        floor_levels=_TABLE,
        bigram_ids=_saved(np.uint16),
        spelling_starts=_INTEGERS,
        bigram_rows=_INTEGERS,
        narrow_rows=_INTEGERS,
        unit_masks=_EMPTY,
        wide_rows=_INTEGERS,
        run_starts=_INTEGERS,
        searched=np.empty(0, np.uint8),
        phrase_ids=_EMPTY,
        single_character=False,
        threshold=1.0,
        length=0,
        start=0,
        end=0,
        limit=0,
        least_end=0,
        budget=0,
    )


def cut_windows() -> None:
    """Compile `cut_windows` by asking for no excerpts."""
    excerpt_kernels.cut_windows(
        word_ids=_WORDS,
        tables=(_BYTES, _INTEGERS, _BYTES, _INTEGERS, _INTEGERS, _TABLE),
        stream=(_BYTES, -1, 0),
        run_starts=_INTEGERS,
        run_positions=_TABLE,
        runs=_EMPTY,
        starts=_EMPTY,
        ends=_EMPTY,
        context=0,
        budget=0,
    )


if __name__ == "__main__":
    gc.disable()  # compiling makes many objects, and this process is short-lived
    {"find_windows": find_windows, "cut_windows": cut_windows}[sys.argv[1]]()
