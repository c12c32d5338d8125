"""Builds and reads the seed index, which gives the places of any run of three words.

A word's hash depends only on its spelling, so a seed is the same in every segment. Its top bits
choose its bucket: a range of seeds is a range of buckets in any segment, whatever its size.
Bucket i is `places[starts[i] : starts[i + 1]]`, in ascending order, and holds other seeds too.
"""

import numpy as np

from fuzzy_core.arrays import Bytes, Ids, Integers
from fuzzy_engine.kernels.intrinsics import inlined, kernel, lowest_bit
from fuzzy_engine.kernels.word_ids import WordIds

SEED_WORDS = 3
_WORDS_A_BUCKET = 6
_GROUP_BITS = 15
_MIX, _OTHER_MIX = -0x61C8864680B583EB, 0x2545F4914F6CDD1D


@inlined
def _mixed(value: int, added: int, factor: int) -> int:
    """Add a number to a hash and scramble the sum.

    It works unsigned, since the compiler may assume that signed arithmetic never overflows.
    """
    return int(np.int64((np.uint64(value) + np.uint64(added)) * np.uint64(factor)))


@kernel
def hash_words(spellings: Bytes, spelling_starts: Integers) -> Integers:
    """Hash each word of a vocabulary to 64 bits."""
    hashes = np.empty(len(spelling_starts) - 1, np.int64)
    for word in range(len(hashes)):
        value = _MIX
        for at in range(spelling_starts[word], spelling_starts[word + 1]):
            value = _mixed(value, spellings[np.uint64(at)], _OTHER_MIX)
            value ^= value >> 31 & 0x1FFFFFFFF
        hashes[word] = value
    return hashes


@inlined
def seed_of(first: int, second: int, third: int) -> int:
    """Make the seed of three words in a row from their hashes."""
    return _mixed(_mixed(_mixed(0, first, _MIX), second, _MIX), third, _MIX)


@inlined
def seed_at(word_ids: Ids | WordIds, word_hashes: Integers, word: int) -> int:
    at = np.uint64(word)
    one, two = np.uint64(1), np.uint64(2)
    return seed_of(
        word_hashes[word_ids[at]], word_hashes[word_ids[at + one]], word_hashes[word_ids[at + two]]
    )


@inlined
def bucket_of(seed: int, starts: Ids) -> int:
    """The number of the bucket that holds a seed. The count of buckets is a power of two."""
    return int(seed >> (64 - lowest_bit(len(starts) - 1)) & (len(starts) - 2))


@kernel
def build_seeds(word_ids: Ids, word_hashes: Integers) -> tuple[Ids, Ids]:
    """Build the seed index of some words: `starts` and `places`, as this module describes.

    Seeds that straddle two runs are among them.
    """
    count, buckets = max(len(word_ids) - SEED_WORDS + 1, 0), 2
    while buckets * _WORDS_A_BUCKET < count:
        buckets *= 2
    # Seeds go first to a few groups, whose buckets then fit in the cache, each in turn.
    shift, starts = min(lowest_bit(buckets), _GROUP_BITS), np.zeros(buckets + 1, np.uint32)
    own, ends = np.empty(count, np.uint32), np.zeros((buckets >> shift) + 1, np.int64)
    for word in range(count):
        own[word] = bucket_of(seed_at(word_ids, word_hashes, word), starts)
        ends[np.uint64((own[word] >> shift) + 1)] += 1
    for group in range(1, len(ends)):
        ends[group] += ends[group - 1]
    places, within = np.empty(count, np.uint32), np.empty(count, np.uint16)
    for word in range(count):
        at = np.uint64(ends[np.uint64(own[word] >> shift)])
        places[at], within[at] = word, own[word] & ((1 << shift) - 1)
        ends[np.uint64(own[word] >> shift)] += 1
    low = 0
    for group in range(len(ends) - 1):
        high, inner = ends[group], starts[group << shift : (group + 1) << shift]
        for index in range(high - low):
            own[index] = places[np.uint64(low + index)]
            inner[within[np.uint64(low + index)]] += 1
        inner[0] += low
        for index in range(len(inner) - 1):
            inner[index + 1] += inner[index]
        for index in range(high - low - 1, -1, -1):  # which leaves each bucket's end at its start
            bucket = within[np.uint64(low + index)]
            inner[bucket] -= 1
            places[inner[bucket]] = own[np.uint64(index)]
        low = high
    starts[buckets] = count
    return starts, places


@kernel
def find_sequence(
    word_ids: WordIds,
    word_hashes: Integers,
    starts: Ids,
    places: Ids,
    wanted: Integers,
    first: int,
    limit: int,
) -> Integers:
    """The first `limit` places from `first` on that have these three or more hashes in a row."""
    low, high, offset = 0, len(places) + 1, 0
    for at in range(len(wanted) - SEED_WORDS + 1):
        bucket = bucket_of(seed_of(wanted[at], wanted[at + 1], wanted[at + 2]), starts)
        if np.int64(starts[bucket + 1]) - np.int64(starts[bucket]) < high - low:
            low, high, offset = int(np.int64(starts[bucket])), int(np.int64(starts[bucket + 1])), at
    top = high
    while low < top:
        middle = (low + top) // 2
        low, top = (middle + 1, top) if places[middle] < first + offset else (low, middle)
    found, count = np.empty(min(limit, high - low), np.int64), 0
    while low < high and count < limit:
        word, same = np.int64(places[low]) - offset, 0
        if word + len(wanted) <= len(word_ids):
            while same < len(wanted) and word_hashes[word_ids[word + same]] == wanted[same]:
                same += 1
        found[count] = word
        count += same == len(wanted)
        low += 1
    return found[:count]


@inlined
def run_of(run_starts: Integers, word: int) -> int:
    """The run that holds a word of the segment."""
    low, high = 0, len(run_starts) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if run_starts[middle] <= word else (low, middle)
    return low
