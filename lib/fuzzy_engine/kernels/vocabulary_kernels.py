"""Compiled look-ups in a vocabulary, among the words that begin much as a term does.

The candidates for term i are the word ids `order[lows[i] : highs[i]]`. Each `pick` function returns
the ids that it picks, one term after another, and the offset at which each term's ids start.
"""

import numpy as np
from numpy.typing import NDArray

from fuzzy_core.arrays import Bytes, Ids, Integers
from fuzzy_engine.kernels.intrinsics import inlined, kernel


@inlined
def _spanned(lows: Integers, highs: Integers) -> int:
    """Add up the lengths of the ranges [lows[i], highs[i])."""
    total = 0
    for term in range(len(lows)):
        total += highs[term] - lows[term]
    return total


@kernel
def pick_by_spelling(
    order: Ids,
    lows: Integers,
    highs: Integers,
    spellings: Bytes,
    spelling_starts: Integers,
    terms: Bytes,
    term_starts: Integers,
    whole: bool,
) -> tuple[Integers, Integers]:
    """Pick the candidate words that start with each term or, with `whole`, that equal it.

    `terms` and `term_starts` are laid out as `spellings` and `spelling_starts` are.
    """
    ids, count = np.empty(_spanned(lows, highs), np.int64), 0
    starts = np.zeros(len(lows) + 1, np.int64)
    for term in range(len(lows)):
        opening, size = term_starts[term], term_starts[term + 1] - term_starts[term]
        for place in range(lows[term], highs[term]):
            word, same = np.int64(order[place]), 0
            start, length = spelling_starts[word], spelling_starts[word + 1] - spelling_starts[word]
            if length == size or (length > size and not whole):
                while same < size and spellings[start + same] == terms[opening + same]:
                    same += 1
            if same == size:
                ids[count] = word
                count += 1
        starts[term + 1] = count
    return ids[:count], starts


@kernel
def pick_by_hash(
    order: Ids, lows: Integers, highs: Integers, hashes: Integers, wanted: Integers
) -> tuple[Integers, Integers]:
    """Pick the candidate words whose hash equals each term's hash in `wanted`.

    `hashes[i]` is the hash of the word `order[i]`.
    """
    ids, count = np.empty(_spanned(lows, highs), np.int64), 0
    starts = np.zeros(len(lows) + 1, np.int64)
    for term in range(len(lows)):
        for place in range(lows[term], highs[term]):
            if hashes[np.uint64(place)] == wanted[term]:
                ids[count] = order[np.uint64(place)]
                count += 1
        starts[term + 1] = count
    return ids[:count], starts


@kernel
def places_to_fill(
    firsts: Integers, ends: Integers, done: NDArray[np.bool_], shelf_size: int, words: int
) -> Integers:
    """List the indexes, in the sorted vocabulary, of the words on shelves that are not yet `done`.

    Only the shelves in the ranges [firsts[i], ends[i]) count, and each is listed once.
    """
    places, count = np.empty(min(_spanned(firsts, ends) * shelf_size, words), np.int64), 0
    listed = np.zeros(len(done), np.bool_)
    for term in range(len(firsts)):
        for shelf in range(firsts[term], ends[term]):
            if not (done[shelf] or listed[shelf]):
                listed[shelf] = True
                for place in range(shelf * shelf_size, min((shelf + 1) * shelf_size, words)):
                    places[count] = place
                    count += 1
    return places[:count]


@kernel
def gather_words(spellings: Bytes, spelling_starts: Integers, ids: Ids) -> Bytes:
    """Join the spellings of these word ids into one UTF-8 array, with a space before each."""
    size = 0
    for word in ids:
        size += spelling_starts[word + 1] - spelling_starts[word]
    gathered, size = np.empty(size, np.uint8), 0
    for word in ids:
        for at in range(spelling_starts[word], spelling_starts[word + 1]):
            gathered[np.uint64(size)] = spellings[np.uint64(at)]
            size += 1
    return gathered
