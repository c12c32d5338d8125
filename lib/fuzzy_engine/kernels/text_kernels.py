"""Compiled passes over UTF-8: find words, number them, and count characters and lines.

Every `data` is valid UTF-8, and nothing here checks that again.
"""

import numpy as np

from fuzzy_core.arrays import Bytes, Ids, Integers
from fuzzy_engine.kernels.intrinsics import inlined, kernel, load_eight

# The values of `analyzers.Role`. A kernel's cache would not notice a change outside this folder.
SEPARATOR, LETTER, SOLO, MARK, IGNORED, LINKER, COMPOSING = range(7)
UNCLASSIFIED = 7
ROLE_PAGE = 256
SPACE = 32
# A bigram's key is its first code point, shifted by this, plus its second.
CODE_POINT_BITS = 21
# The columns of a position: how many of each come before it in the segment's text.
BYTE, CHARACTER, LINE, PAGE = range(4)

_ASCII_BIGRAMS = 1 << 14
_MIX = -0x61C8864680B583EB  # 2**64 over the golden ratio, as a signed integer


@inlined
def _decode(data: Bytes, at: int) -> tuple[int, int]:
    """Decode the UTF-8 character at byte `at`. Returns its code point and its length in bytes."""
    lead = np.int64(data[at])
    if lead < 0x80:
        return int(lead), 1
    length = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    code = lead & (0x7F >> length)
    for offset in range(1, length):
        code = code << 6 | np.int64(data[at + offset] & 0x3F)
    return int(code), length


@kernel
def find_word_edges(data: Bytes, roles: Bytes, unclassified_pages: Bytes) -> tuple[Integers, bool]:
    """Find the words in UTF-8 text, given the role of each code point.

    Returns each word's start and end, in bytes, in one flat array; and whether they can be trusted.
    They cannot if a character was COMPOSING or UNCLASSIFIED. It sets a flag in `unclassified_pages`
    for each page of `roles` that held the latter.
    """
    edges = np.empty(len(data) + 2, np.int64)
    count = at = 0
    trusted = True
    while at < len(data):
        # An odd count means that a word is open. ASCII needs no branch: every position is
        # written, and kept only if it is an edge.
        inside = count & 1
        while at < len(data) and data[np.uint64(at)] < 0x80:
            letter = int(roles[data[np.uint64(at)]])
            edges[np.uint64(count)] = at
            count += letter ^ inside
            inside = letter
            at += 1
        if at == len(data):
            break
        end = at  # of the open word's last character that is not ignored
        solo = linked = False
        while at < len(data):
            code, length = _decode(data, at)
            role = roles[code]
            if role >= COMPOSING:
                trusted = False
                unclassified_pages[code // ROLE_PAGE] |= role == UNCLASSIFIED
                role = SEPARATOR
            if linked and role == SOLO:
                role = MARK
            linked = solo and role == LINKER and count & 1 == 1
            if count & 1 and (role in (SEPARATOR, SOLO) or (role == LETTER and solo)):
                edges[count] = end
                count += 1
            if not count & 1 and role in (LETTER, SOLO):
                edges[count] = at
                count += 1
                solo = role == SOLO
            at += length
            if role != IGNORED:
                end = at
            if code < 0x80:
                break
        if at == len(data) and count & 1:
            edges[count] = end
            count += 1
    if count & 1:
        edges[count] = at
        count += 1
    return edges[:count], trusted


@inlined
def _chunk(data: Bytes, at: int, end: int) -> int:
    """Read up to eight bytes from `at` as one integer, with zeros for those from `end` on."""
    if at + 8 <= len(data):
        return int(load_eight(data, at) & ((256 << 8 * (min(end - at, 8) - 1)) - 1))
    chunk = 0
    for offset in range(end - at):
        chunk |= int(np.int64(data[at + offset]) << 8 * offset)
    return chunk


@inlined
def _word_key(data: Bytes, start: int, end: int, seed: int) -> int:
    """Give a hash-table key for the word `data[start:end]`.

    A word of under eight bytes is its own key, which is positive. Others get a negative hash.
    """
    if end - start < 8:
        return _chunk(data, start, end)
    key = seed
    for at in range(start, end, 8):
        key = (key ^ _chunk(data, at, end)) * _MIX
        key ^= key >> 29
    return key | (-1 << 63)


@inlined
def _same_word(data: Bytes, edges: Integers, one: int, other: int) -> bool:
    """Whether the words numbered `one` and `other` in `edges` have the same bytes."""
    start, end = edges[2 * one], edges[2 * one + 1]
    shift = edges[2 * other] - start
    if edges[2 * other + 1] - shift != end:
        return False
    difference = 0
    for at in range(start, end, 8):
        difference |= _chunk(data, at, end) ^ _chunk(data, at + shift, end + shift)
    return difference == 0


@kernel
def number_words(data: Bytes, edges: Integers, seed: int) -> tuple[Ids, Bytes]:
    """Give each distinct word of a text an id, in order of first appearance.

    `edges` has each word's start and end, in bytes. Returns every word's id, and the distinct
    spellings, with a space before each. `seed` is random, so that no text can be made to collide;
    it does not affect the result.
    """
    ids = np.empty(len(edges) // 2, np.uint32)
    firsts = np.empty(len(ids), np.int64)
    keys = np.empty(len(ids), np.int64)
    spellings = np.empty(len(data) + len(ids), np.uint8)
    bits = 10
    slots = np.zeros(1 << bits, np.uint32)  # id + 1, or 0 where free
    multiplier = (seed * _MIX) | 1
    distinct = size = 0
    for word in range(len(ids)):
        start, end = edges[2 * word], edges[2 * word + 1]
        key = _word_key(data, start, end, seed)
        slot = (key * multiplier >> (64 - bits)) & (len(slots) - 1)
        while slots[slot]:
            known = slots[slot] - 1
            if keys[known] == key and (key > 0 or _same_word(data, edges, word, firsts[known])):
                break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot]:
            ids[word] = slots[slot] - 1
            continue
        ids[word], firsts[distinct], keys[distinct] = distinct, word, key
        distinct += 1
        slots[slot] = distinct
        spellings[size] = SPACE
        for offset in range(end - start):
            spellings[size + 1 + offset] = data[start + offset]
        size += 1 + end - start
        if 3 * distinct > len(slots):
            bits += 2
            slots = np.zeros(1 << bits, np.uint32)
            for entry in range(distinct):
                slot = (keys[entry] * multiplier >> (64 - bits)) & (len(slots) - 1)
                while slots[slot]:
                    slot = (slot + 1) & (len(slots) - 1)
                slots[slot] = entry + 1
    return ids, spellings[:size]


@kernel
def number_bigrams(spellings: Bytes) -> tuple[Ids, Integers]:
    """Give each distinct bigram (pair of adjacent characters) of a vocabulary an id.

    Returns a bigram id for each byte of `spellings`, and the key of each id. A character's last
    byte gets the bigram that it starts, and its other bytes get 0, which is no bigram. The last
    word is taken to be followed by a space, as the others are.
    """
    ids = np.zeros(len(spellings), np.uint32)
    keys, count = np.zeros(len(spellings) + 1, np.int64), 1
    # An ASCII bigram has a slot of its own, and the others are hashed into the slots after those.
    beyond_ascii = 0
    for at in range(len(spellings)):
        beyond_ascii += spellings[at] >= 0x80
    slots = np.zeros(_ASCII_BIGRAMS + 2 * beyond_ascii, np.uint32)
    first, at = SPACE, 1
    while at <= len(spellings):
        second, length = _decode(spellings, at) if at < len(spellings) else (SPACE, 1)
        key, slot = first << CODE_POINT_BITS | second, first << 7 | second
        if first | second >= 0x80:
            slot = _ASCII_BIGRAMS + (key * _MIX >> 24) % (2 * beyond_ascii)
            while slots[slot] and keys[slots[slot]] != key:
                slot = slot + 1 if slot + 1 < len(slots) else _ASCII_BIGRAMS
        if not slots[slot]:
            slots[slot], keys[count] = count, key
            count += 1
        ids[at - 1] = slots[slot]
        first = second
        at += length
    return ids, keys[:count]


@kernel
def count_positions(data: Bytes, offsets: Integers) -> Integers:
    """Count the bytes, characters, line breaks and page breaks before each byte offset in a text.

    `offsets` must be in ascending order. Returns an array of shape (offsets, 4).
    """
    positions = np.empty((len(offsets), 4), np.int64)
    at = characters = lines = pages = 0
    previous = False  # whether the byte before `at` is CR
    for row in range(len(offsets)):
        while at < offsets[row]:
            # Short pieces let the sums stay in single bytes, sixteen or more to a register.
            piece = data[at : min(offsets[row], at + 192)]
            starts = ends = feeds = pairs = np.uint8(0)
            for index in range(len(piece)):
                byte = piece[index]
                starts = np.uint8(starts + (byte & 0xC0 != 0x80))
                ends = np.uint8(ends + ((byte == 10) | (byte == 13)))
                feeds = np.uint8(feeds + (byte == 12))
            for index in range(len(piece) - 1):
                pairs = np.uint8(pairs + ((piece[index] == 13) & (piece[index + 1] == 10)))
            characters += int(starts)
            lines += int(ends) - int(pairs) - (previous & (piece[0] == 10))
            pages += int(feeds)
            previous = piece[-1] == 13
            at += len(piece)
        positions[row, BYTE], positions[row, CHARACTER] = at, characters
        positions[row, LINE], positions[row, PAGE] = lines, pages
    return positions
