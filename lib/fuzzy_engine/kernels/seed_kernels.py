"""Builds and reads the seed index, which gives the places of any run of three words.

A word's hash depends only on its spelling, so a seed is the same in every segment. Its top bits
choose its bucket: a range of seeds is a range of buckets in any segment, whatever its size.
Bucket i is `places[starts[i] : starts[i + 1]]`, in ascending order, and holds other seeds too.
The bits of an entry that its place does not need hold a *tag*: the seed's next bits, which tell it
from most others of its bucket without a look at the words.
"""

import numpy as np

from fuzzy_core.arrays import Bytes, Ids, Integers
from fuzzy_engine.kernels.chunk_kernels import (
    SEED_PLACES,
    SEED_STARTS,
    SIZES,
    count_words,
    read_numbers,
    read_words,
)
from fuzzy_engine.kernels.intrinsics import inlined, kernel, lowest_bit
from fuzzy_engine.kernels.word_ids import WordIds
from fuzzy_engine.kernels.word_table_kernels import ID, look_up_words

SEED_WORDS = 3
_WORDS_A_BUCKET = 24
_GROUP_BITS = 13
_ENTRIES_AT_ONCE = 1_024
_PRIME = 2_003  # above the most words of a phrase
_UNKNOWN = -2
_SEEDS_REMEMBERED = 1 << 12
# A text that repeats common seeds, as a log does, has too many places to go through them all.
_MOST_THINNED = 1 << 22
_DISTANCES = 1 << 21  # whose bits stay in the processor's cache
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
    return _bucket(seed, len(starts) - 1)


@inlined
def place_mask(seeds: int) -> int:
    """The bits of an entry that hold its place, in a segment with so many seeds."""
    mask = 1
    while mask < seeds:
        mask = 2 * mask + 1
    return mask


@inlined
def tag_of(seed: int, buckets: int, mask: int) -> int:
    """An entry of this seed, less its place. `entry ^ tag` is the place, or else above `mask`."""
    return int((seed >> 32 & 0xFFFFFFFF) << lowest_bit(buckets) & 0xFFFFFFFF & ~mask)


@inlined
def _bucket(seed: int, buckets: int) -> int:
    return int(seed >> (64 - lowest_bit(buckets)) & (buckets - 1))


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
        seed = seed_at(word_ids, word_hashes, word)
        own[word] = seed >> 32 & 0xFFFFFFFF
        ends[np.uint64((_bucket(seed, buckets) >> shift) + 1)] += 1
    for group in range(1, len(ends)):
        ends[group] += ends[group - 1]
    places, within = np.empty(count, np.uint32), np.empty(count, np.uint16)
    mask = place_mask(count)
    for word in range(count):
        seed = int(np.int64(np.uint64(own[word]) << np.uint64(32)))
        bucket = _bucket(seed, buckets)
        at = np.uint64(ends[np.uint64(bucket >> shift)])
        places[at], within[at] = word | tag_of(seed, buckets, mask), bucket & ((1 << shift) - 1)
        ends[np.uint64(bucket >> shift)] += 1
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
def bucket_span(handle: Integers, seed: int) -> tuple[int, int]:
    """Where a seed's bucket starts and ends, among the entries of a saved segment."""
    bucket = _bucket(seed, _count_buckets(handle))
    edges = read_numbers(handle, SEED_STARTS, bucket, bucket + 2)
    return int(np.int64(edges[0])), int(np.int64(edges[1]))


@kernel
def places_of_seed(handle: Integers, seed: int, first: int, most: int) -> tuple[Ids, int]:
    """The first `most` places from `first` on that have this seed's tag, and about how many do.

    A few of them may have another seed.
    """
    low, high = bucket_span(handle, seed)
    mask = place_mask(handle[SIZES + SEED_PLACES] // 4)
    tag, top = tag_of(seed, _count_buckets(handle), mask), high
    while first and top - low > _ENTRIES_AT_ONCE:
        middle = (low + top) // 2
        is_before = read_numbers(handle, SEED_PLACES, middle, middle + 1)[0] & mask < first
        low, top = (middle + 1, top) if is_before else (low, middle)
    places, count, at = np.empty(min(most, high - low), np.uint32), 0, low
    while at < high and count < most:
        for entry in read_numbers(handle, SEED_PLACES, at, min(at + _ENTRIES_AT_ONCE, high)):
            at += 1
            if first <= entry ^ tag <= mask:
                places[count] = entry ^ tag
                count += 1
                if count == most:
                    break
    return places[:count], count * (high - low) // max(at - low, 1)


@kernel
def find_sequence(handle: Integers, hashes: Integers, first: int, limit: int) -> Integers:
    """The first `limit` places from `first` on that have these three or more words in a row."""
    seed, offset, fewest = 0, 0, 1 << 62
    # Seeds from all along the phrase are tried, since one part of it may be boilerplate.
    for step in range(len(hashes) - SEED_WORDS + 1):
        at = step * _PRIME % (len(hashes) - SEED_WORDS + 1)
        own = seed_of(hashes[at], hashes[at + 1], hashes[at + 2])
        low, high = bucket_span(handle, own)
        if high - low < fewest:
            seed, offset, fewest = own, at, high - low
        if fewest <= _WORDS_A_BUCKET:
            break
    found, count, first = np.empty(min(limit, fewest), np.int64), 0, first + offset
    wanted = np.full(len(hashes), _UNKNOWN, np.int64)  # ids, looked up only as they are needed
    while count < limit:
        places, _ = places_of_seed(handle, seed, first, _ENTRIES_AT_ONCE)
        for place in places:
            start, same = int(np.int64(place)) - offset, 0
            if start + len(hashes) > count_words(handle):
                continue
            for word in read_words(handle, start, start + len(hashes)):
                if wanted[same] == _UNKNOWN:
                    wanted[same] = look_up_words(handle, hashes[same : same + 1])[0, ID]
                if word != wanted[same]:
                    break
                same += 1
            if same == len(hashes) and count < limit:
                found[count] = start
                count += 1
        if len(places) < _ENTRIES_AT_ONCE:
            break
        first = int(np.int64(places[-1])) + 1
    return found[:count]


@inlined
def run_of(run_starts: Integers, word: int) -> int:
    """The run that holds a word of the segment."""
    low, high = 0, len(run_starts) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if run_starts[middle] <= word else (low, middle)
    return low


@kernel
def gather_seeds(
    handle: Integers, ids: Integers, hashes: Integers, edges: Integers
) -> tuple[Integers, Ids]:
    """Gather a saved segment's places of every seed of a text, one seed after another.

    Gives the span among them of the seed at each word, and the places. The span is empty if the
    seed crosses one of `edges`, or has a word whose id in `ids` is -1.
    """
    spans, seeds = np.zeros((len(ids), 2), np.int64), np.zeros(len(ids), np.int64)
    for run in range(len(edges) - 1):
        for at in range(edges[run], edges[run + 1] - SEED_WORDS + 1):
            if min(ids[at], ids[at + 1], ids[at + 2]) >= 0:
                seeds[at] = seed_of(hashes[at], hashes[at + 1], hashes[at + 2])
                spans[at, 0], spans[at, 1] = bucket_span(handle, seeds[at])
    mask, buckets = place_mask(handle[SIZES + SEED_PLACES] // 4), _count_buckets(handle)
    # A seed that the text repeats is gathered once, unless another has taken its slot since.
    latest, places, size = np.full(_SEEDS_REMEMBERED, -1), np.empty(64 * len(ids), np.uint32), 0
    for at in range(len(ids)):
        low, high, slot = spans[at, 0], spans[at, 1], seeds[at] >> 20 & _SEEDS_REMEMBERED - 1
        if low == high:
            continue
        if latest[slot] >= 0 and seeds[latest[slot]] == seeds[at]:
            spans[at, 0], spans[at, 1] = spans[latest[slot], 0], spans[latest[slot], 1]
            continue
        if size + high - low > len(places):
            larger = np.empty(2 * (size + high - low), np.uint32)
            for index in range(size):
                larger[index] = places[index]
            places = larger
        latest[slot], spans[at, 0], tag = at, size, tag_of(seeds[at], buckets, mask)
        for entry in read_numbers(handle, SEED_PLACES, low, high):
            places[np.uint64(size)] = entry ^ tag
            size += entry ^ tag <= mask
        spans[at, 1] = size
    return spans, places[:size]


@inlined
def _count_buckets(handle: Integers) -> int:
    return int(handle[SIZES + SEED_STARTS] // 4 - 1)


@kernel
def thin_common_seeds(spans: Integers, places: Ids, most: int, words: int) -> tuple[Integers, Ids]:
    """Drop the lone places of common seeds from what `gather_seeds` gave for a segment of `words`.

    A seed is common if it has over `most` places. A place is lone unless another of the text's
    seeds lies as far from it in the segment as in the text. This reads none of the segment's words.
    """
    total = common = 0
    for at in range(len(spans)):
        total += spans[at, 1] - spans[at, 0]
        common += spans[at, 1] - spans[at, 0] > most
    if not common or total > _MOST_THINNED:
        return spans, places
    # Two bits for each distance between the text and the segment: met once, and met again.
    # In a large segment some distances share their bits, which only keeps a few more places.
    met = np.zeros(min(words + len(spans), _DISTANCES) // 4 + 1, np.uint8)
    for at in range(len(spans)):
        for place in places[spans[at, 0] : spans[at, 1]]:
            distance = np.int64(place) + len(spans) - at & _DISTANCES - 1
            byte, once = np.uint64(distance >> 2), 1 << 2 * (distance & 3)
            met[byte] |= once | (met[byte] & once) << 1
    kept_spans, kept, size = np.empty_like(spans), np.empty(total + 1, np.uint32), 0
    for at in range(len(spans)):
        kept_spans[at, 0], is_rare = size, spans[at, 1] - spans[at, 0] <= most
        for place in places[spans[at, 0] : spans[at, 1]]:
            distance = np.int64(place) + len(spans) - at & _DISTANCES - 1
            kept[np.uint64(size)] = place
            size += is_rare | met[np.uint64(distance >> 2)] >> 2 * (distance & 3) + 1 & 1
        kept_spans[at, 1] = size
    return kept_spans, kept[:size]
