"""Aligns a quote with a source, word against word.

Stretches of equal words are matched first, so only the few words between them need a table of
alignment scores. That is quicker than a compiled aligner's whole table, and needs no library in a
thin install.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from fuzzy_quotes.checker.tokens import Token

SAME, ALIKE, DIFFERENT = 2.0, 1.0, -1.0
# "no" is like "not", but an equal word one further on is the likelier partner.
_SHORT_ALIKE, _SHORT_WORD = 0.4, 3
# The least share of letters that two spellings of one word have in common.
ALIKE_SPELLING = 0.6
_MOST_CHANGED = 1 - ALIKE_SPELLING + 1e-9
# Quoters drop whole clauses, so a long omission costs little more than a short one.
_OPENING, _ADDED, _OMITTED = -1.5, -0.6, -0.15
_TIE = 1e-4
_LONGEST_SEED, _MOST_HOLDERS, _MOST_STRETCHES = 3, 8, 120
# Sizes in cells. A table larger than the first is split at shorter stretches of equal words, and
# one larger than the second is never filled.
_SMALL_TABLE, _LARGEST_TABLE = 600, 8_000
_NEVER = -1e9

# Indexes, in the quote and in the source, of the words that are set against each other.
Pairs = list[tuple[int, int]]


class _Box(NamedTuple):
    """The words still to align: `first` to `end` of the quote, `low` to `high` of the source.

    At a loose start or end, source words may be skipped at no cost.
    """

    first: int
    end: int
    low: int
    high: int
    loose_start: bool = False
    loose_end: bool = False


def align_whole(quote: Sequence[Token], source: Sequence[Token], *, late: bool = False) -> Pairs:
    """Align all of `quote` with the part of `source` that fits best, and return the word pairs.

    If several parts fit equally well, the earliest is taken, or with `late` the latest.
    """
    aligner = _Aligner([each.key for each in quote], [each.key for each in source], late)
    return aligner.align(_Box(0, len(quote), 0, len(source), True, True), _LONGEST_SEED)


def alike(one: str, other: str) -> bool:
    """Whether two words are spelt nearly the same.

    They are if few enough letters are changed, added, dropped or swapped with a neighbour.
    """
    if len(one) < len(other):
        one, other = other, one
    most = int(len(one) * _MOST_CHANGED)
    if len(one) - len(other) > most or sum(map(other.__contains__, one)) < len(one) - most:
        return False
    # Hyyrö's bit-parallel distance: one bit for each letter of `one`.
    places: dict[str, int] = defaultdict(int)
    for at, letter in enumerate(one):
        places[letter] |= 1 << at
    ups, downs, diagonal, previous, distance, top = -1, 0, 0, 0, len(one), 1 << len(one) - 1
    for letter in other:
        here = places[letter]
        swapped = (~diagonal & here) << 1 & previous
        diagonal = ((here & ups) + ups ^ ups) | here | downs | swapped
        rises, falls = downs | ~(diagonal | ups), diagonal & ups
        distance += bool(rises & top) - bool(falls & top)
        rises = rises << 1 | 1
        ups, downs, previous = falls << 1 | ~(diagonal | rises), rises & diagonal, here
    return distance <= most


class _Aligner:
    def __init__(self, quote: list[str], source: list[str], late: bool) -> None:
        self._quote, self._source, self._late = quote, source, late

    def align(self, box: _Box, seed: int) -> Pairs:
        """Pair the words in `box`, starting from stretches of at least `seed` equal words."""
        if box.first >= box.end or box.low >= box.high:
            return []
        if box.loose_start != box.loose_end:
            box = self._narrowed(box)
        first, end, low, high, loose_start, loose_end = box
        cells = (end - first) * (high - low)
        if seed == _LONGEST_SEED or (seed and cells > _SMALL_TABLE):
            chain = self._chain(self._stretches(box, seed), box)
            pairs: Pairs = []
            for ours, theirs, length in chain:
                pairs += self.align(_Box(first, ours, low, theirs, loose_start), seed - 1)
                pairs += zip(
                    range(ours, ours + length), range(theirs, theirs + length), strict=True
                )
                first, low, loose_start = ours + length, theirs + length, False
            return pairs + self.align(_Box(first, end, low, high, loose_start, loose_end), seed - 1)
        if cells <= _LARGEST_TABLE:
            return self._fill(box)
        # The table is too large and has no equal words, so the words are paired in order.
        start = max(high - (end - first), low) if loose_start and not loose_end else low
        return list(zip(range(first, end), range(start, high), strict=False))

    def _narrowed(self, box: _Box) -> _Box:
        """Shrink the loose end of `box` to the source words that an alignment could reach.

        Skipping source words pays only if an equal word lies beyond them, and not too far off.
        """
        words, count = set(self._quote[box.first : box.end]), box.end - box.first
        farthest = min(20 * count - 9, 2 * count + 40)
        outwards = self._source[box.low : box.high][:: -1 if box.loose_start else 1][:farthest]
        reach = count + max([2, *(at + 1 for at, word in enumerate(outwards) if word in words)])
        if box.loose_start:
            return box._replace(low=max(box.low, box.high - reach))
        return box._replace(high=min(box.high, box.low + reach))

    def _stretches(self, box: _Box, seed: int) -> list[tuple[int, int, int]]:
        """Find the stretches of at least `seed` words that the quote and the source share.

        Each is its start in the quote, its start in the source, and its length.
        """
        quote, source = self._quote[box.first : box.end], self._source[box.low : box.high]
        holders = defaultdict(list)
        for at, words in enumerate(zip(*(source[n:] for n in range(seed)), strict=False)):
            holders[words].append(at)
        stretches, reached = [], dict[int, int]()  # by diagonal
        for ours, words in enumerate(zip(*(quote[n:] for n in range(seed)), strict=False)):
            places = holders.get(words, ())
            for theirs in places[-_MOST_HOLDERS:] if self._late else places[:_MOST_HOLDERS]:
                if reached.get(theirs - ours, 0) <= ours:
                    length, most = seed, min(len(quote) - ours, len(source) - theirs)
                    while length < most and quote[ours + length] == source[theirs + length]:
                        length += 1
                    reached[theirs - ours] = ours + length
                    stretches.append((box.first + ours, box.low + theirs, length))
        return sorted(sorted(stretches, key=lambda stretch: -stretch[2])[:_MOST_STRETCHES])

    def _chain(
        self, stretches: list[tuple[int, int, int]], box: _Box
    ) -> list[tuple[int, int, int]]:
        """Choose the best-scoring series of stretches that is in order in both texts.

        A stretch that overlaps the one before it is shortened.
        """
        chains: list[tuple[float, list[tuple[int, int, int]]]] = []
        for ours, theirs, length in stretches:
            lead = ours - box.first
            score = _between(
                lead, min(lead, theirs - box.low) if box.loose_start else theirs - box.low
            )
            score += SAME * length + (
                _TIE * (theirs if self._late else -theirs) if box.loose_end else 0
            )
            best = score, [(ours, theirs, length)]
            for before, chain in chains:
                left, right = (start + chain[-1][2] for start in chain[-1][:2])
                if (cut := max(left - ours, right - theirs, 0)) < length:
                    score = before + _between(ours + cut - left, theirs + cut - right)
                    if (score := score + SAME * (length - cut)) > best[0]:
                        best = score, [*chain, (ours + cut, theirs + cut, length - cut)]
            chains.append(best)

        def total(scored: tuple[float, list[tuple[int, int, int]]]) -> float:
            ours, theirs, length = scored[1][-1]
            rest, room = box.end - ours - length, box.high - theirs - length
            return scored[0] + _between(rest, min(rest, room) if box.loose_end else room)

        return max(chains, key=total)[1] if chains else []

    def _fill(self, box: _Box) -> Pairs:
        """Pair the words in `box` by filling a whole table of scores (Gotoh's algorithm).

        Each cell has its score, and a linked list of the pairs that lead to it, last first.
        """
        source = self._source[box.low : box.high]
        skipped = 0 if self._late or not box.loose_end else -_TIE
        scores = [
            skipped * at if box.loose_start else (_OPENING + _OMITTED * (at - 1) if at else 0)
            for at in range(len(source) + 1)
        ]
        paths: list[_Path] = [None] * len(scores)
        added, added_paths = [_NEVER] * len(scores), paths.copy()
        for ours in range(box.first, box.end):
            word, omitted, omitted_path = self._quote[ours], _NEVER, None
            near = _SHORT_ALIKE if len(word) <= _SHORT_WORD else ALIKE
            corner, corner_path = scores[0], None
            scores[0] = _OPENING + _ADDED * (ours - box.first)
            for at, other in enumerate(source, 1):
                omitted += _OMITTED
                if scores[at - 1] + _OPENING > omitted:
                    omitted, omitted_path = scores[at - 1] + _OPENING, paths[at - 1]
                added[at] += _ADDED
                if scores[at] + _OPENING > added[at]:
                    added[at], added_paths[at] = scores[at] + _OPENING, paths[at]
                gap, path = (
                    (omitted, omitted_path) if omitted > added[at] else (added[at], added_paths[at])
                )
                if word == other:
                    corner += SAME
                else:  # comparing spellings is slow, and mostly could not change the choice
                    corner += near if corner + near >= gap and alike(word, other) else DIFFERENT
                if corner >= gap:
                    gap, path = corner, (ours, box.low + at - 1, corner_path)
                corner, corner_path, scores[at], paths[at] = scores[at], paths[at], gap, path
        ends = range(len(scores))[:: -1 if self._late and box.loose_start else 1]
        path = paths[max(ends, key=scores.__getitem__) if box.loose_end else -1]
        pairs = []
        while path:
            pairs.append(path[:2])
            path = path[2]
        return pairs[::-1]


_Path = tuple[int, int, "_Path"] | None


def _between(ours: int, theirs: int) -> float:
    """Estimate the score of aligning `ours` unmatched quote words with `theirs` source words."""
    surplus = ours - theirs
    gap = _OPENING + (_ADDED if surplus > 0 else _OMITTED) * (abs(surplus) - 1) if surplus else 0
    return gap + DIFFERENT / 2 * min(ours, theirs)
