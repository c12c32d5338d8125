"""Sets one reading of a quote against one region of a source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from fuzzy_engine.analysis.english import stop_words
from fuzzy_engine.sources.composer import SOFT_HYPHEN
from fuzzy_protos.asides import closed_up
from fuzzy_protos.results import Difference, DifferenceKind
from fuzzy_server.coordinator.quotes.alignment import Pairs, align_whole, alike
from fuzzy_server.coordinator.quotes.differences import classify, classify_brackets, hides_negation
from fuzzy_server.coordinator.quotes.readings import Joint, Reading
from fuzzy_server.coordinator.quotes.regions import Region
from fuzzy_server.coordinator.quotes.tokens import Token, join_broken_words, tokenize

# The most source words that an editor's words in brackets may stand for.
BRACKET_WORDS = 6
# How far past the allowed gap the next part is still looked for, to report the omission.
OVERSHOOT_WORDS = 100
# A word is evidence in proportion to its length, plus this.
_WORD_WEIGHT = 2
_APOSTROPHES = ("'", "’")


@dataclass
class Comparison:
    reading: Reading
    region: Region
    start: int = 0  # in the region's text
    end: int = 0
    changes: list[Difference] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    exact: bool = True
    telling: int = 0  # how many of the words that agree are not stop words
    support: float = 0.0  # the share of the quote that the source bears out

    @property
    def verbatim(self) -> bool:
        return all(change.kind == "editorial" for change in self.changes)


class Comparer:
    def __init__(self, reading: Reading, region: Region, max_gap: int) -> None:
        self._reading, self._region, self._max_gap = reading, region, max_gap
        self._parts = [
            join_broken_words(reading.text, part, region.tokens) for part in reading.parts
        ]
        quoted = [token for part in self._parts for token in part]
        self._source = join_broken_words(region.text, region.tokens_beside(quoted), quoted)
        self._keys = [token.key for token in self._source]

    def word_for_word(self) -> Iterator[Comparison]:
        """Each place where the parts stand unchanged and in order, within the allowed gaps."""
        starts = [self._occurrences(part) for part in self._parts]
        # Backwards first, to drop the places from which the later parts cannot be reached.
        for index in reversed(range(len(starts) - 1)):
            starts[index] = [at for at in starts[index] if self._following(index, at, starts)]
        seen = set()
        for first in reversed(starts[0]):  # of two that end alike, the later leaves out less
            chain = [first]
            for index in range(len(starts) - 1):
                chain.append(self._following(index, chain[-1], starts)[0])
            if chain[-1] not in seen:
                seen.add(chain[-1])
                spans = zip(chain, self._parts, strict=True)
                yield self._describe(
                    [list(enumerate(range(at, at + len(part)))) for at, part in spans]
                )

    def aligned(self) -> Comparison:
        """The longest part where it fits best, then its neighbours outwards from it."""
        parts, source = self._parts, self._source
        anchor = max(range(len(parts)), key=lambda index: len(parts[index]))
        placed: list[Pairs] = [[] for _ in parts]
        placed[anchor] = align_whole(parts[anchor], source)
        for step in (1, -1):
            last = placed[anchor]
            for index in range(anchor + step, len(parts) if step > 0 else -1, step):
                if not last:
                    break
                reach = 2 * len(parts[index]) + self._allowance(index + (step < 0))
                reach += OVERSHOOT_WORDS * (len(parts[index]) > 2)
                low = last[-1][1] + 1 if step > 0 else max(last[0][1] - reach, 0)
                high = low + reach if step > 0 else last[0][1]
                pairs = align_whole(parts[index], source[low:high], late=step < 0)
                if any(alike(parts[index][ours].key, self._keys[low + at]) for ours, at in pairs):
                    last = placed[index] = [(ours, low + at) for ours, at in pairs]
        return self._describe(placed)

    def _occurrences(self, part: Sequence[Token]) -> list[int]:
        keys, source = [token.key for token in part], self._keys
        firsts = (at for at, key in enumerate(source) if key == keys[0])
        return [at for at in firsts if source[at : at + len(keys)] == keys]

    def _following(self, index: int, at: int, starts: list[list[int]]) -> list[int]:
        end = at + len(self._parts[index])
        return [each for each in starts[index + 1] if 0 <= each - end <= self._allowance(index + 1)]

    def _allowance(self, index: int) -> int:
        """How many source words may stand before part `index`."""
        joints = self._reading.joints[index]
        return max(
            (self._max_gap if each.ellipsis else BRACKET_WORDS for each in joints), default=0
        )

    def _describe(self, placed: list[Pairs]) -> Comparison:
        result = Comparison(self._reading, self._region)
        used = [at for pairs in placed for _, at in pairs]
        if not used:
            result.changes.append(self._difference("addition", self._reading.tokens, [], 0, 0))
            return result
        result.start, result.end = self._source[used[0]].start, self._source[used[-1]].end
        weight = sum(_weight(token) for part in self._parts for token in part)
        following = used[0]  # the first source word that is not yet accounted for
        for index, (part, pairs) in enumerate(zip(self._parts, placed, strict=True)):
            first = pairs[0][1] if pairs else following
            self._describe_joint(result, index, following, first)
            following = pairs[-1][1] + 1 if pairs else following
            result.support += self._describe_part(result, part, pairs, first, following) / weight
        self._describe_joint(result, len(placed), following, following)
        self._describe_cut_contraction(result, following)
        result.exact &= not result.changes
        return result

    def _describe_part(
        self, result: Comparison, part: list[Token], pairs: Pairs, first: int, end: int
    ) -> float:
        """Note the part's changes, and return the weight of its words that the source has."""
        source, support = self._source, 0.0
        same = [(ours, at) for ours, at in pairs if part[ours].key == source[at].key]
        result.telling += sum(part[ours].key not in stop_words() for ours, _ in same)
        edges = [(-1, first - 1), *same, (len(part), end)]
        for (our_left, left), (our_right, right) in pairwise(edges):
            ours, theirs = part[our_left + 1 : our_right], source[left + 1 : right]
            if ours or theirs:
                kind = classify(ours, theirs, self._keys[left] if left >= 0 else "")
                quote_at = part[our_left].end if our_left >= 0 else part[0].start
                source_at = source[left].end if left >= first else result.start
                result.changes.append(self._difference(kind, ours, theirs, quote_at, source_at))
                joined = "".join(token.key for token in ours) == "".join(
                    self._keys[left + 1 : right]
                )
                support += 0.5 * joined * sum(map(_weight, ours))
                # Words that agree only across long omissions could be picked out of any text.
                support -= max(len(theirs) - len(ours) - 1, 0)
        for ours_at, at in pairs:
            word, other = part[ours_at].key, source[at].key
            support += _weight(part[ours_at]) * (1 if word == other else 0.7 * alike(word, other))
        if pairs and not result.changes:
            quoted = self._reading.text[part[0].start : part[-1].end]
            span = slice(source[first].start, source[end - 1].end)
            forms = closed_up(self._region.text[span]), self._region.original[span]
            result.exact &= _typeset(quoted) in map(_typeset, forms)
        return support

    def _describe_joint(self, result: Comparison, index: int, start: int, end: int) -> None:
        """Source words `start` to `end` lie before part `index`, or after the last."""
        joints: Sequence[Joint] = self._reading.joints[index]
        skipped, source = self._source[start:end], self._source
        inner = 0 < index < len(self._parts)
        source_at = source[start - 1].end if index and start else result.start
        gap = closed_up(self._region.text[source_at : source[end].start]) if skipped else ""
        previous = self._parts[index - 1][-1].key if index else ""
        elided = any(joint.ellipsis for joint in joints)
        inserted = [
            Token(token.key, joint.start, joint.end)
            for joint in joints
            if not joint.ellipsis
            for token in tokenize(self._reading.text[joint.start : joint.end])
        ]
        quote_at = joints[0].start if joints else self._parts[index - 1][-1].end if index else 0

        def note(kind: DifferenceKind, ours: Sequence[Token], theirs: Sequence[Token]) -> None:
            result.changes.append(self._difference(kind, ours, theirs, quote_at, source_at))

        if elided and inner:
            result.gaps.append(gap.strip())
        if len(skipped) > self._allowance(index):
            note("omission", [], skipped)
        elif elided and hides_negation(gap, previous):
            note("negation", [], skipped)
        elif not elided and (inserted or skipped):
            note(classify_brackets(inserted, skipped, previous), inserted, skipped)
        if elided and inserted:
            note(classify_brackets(inserted, [], previous), inserted, [])

    def _describe_cut_contraction(self, result: Comparison, end: int) -> None:
        """A quote that stops at "can" where the source says "can't" has dropped a negation."""
        cut = self._source[end - 1 : end + 1]
        apostrophe = self._region.text.startswith(_APOSTROPHES, result.end)
        if apostrophe and [token.key for token in cut] in (["can", "t"], ["won", "t"]):
            result.changes.append(self._difference("negation", self._parts[-1][-1:], cut, 0, 0))
            result.end = cut[-1].end

    def _difference(
        self,
        kind: DifferenceKind,
        ours: Sequence[Token],
        theirs: Sequence[Token],
        quote_at: int,
        source_at: int,
    ) -> Difference:
        """A side that has no words is placed at its `..._at`."""
        quote, region = self._reading.text, self._region
        our_start, our_end = _span(quote, ours, quote_at)
        start, end = _span(region.text, theirs, source_at)
        words = quote[our_start:our_end], closed_up(region.text[start:end])
        return Difference(
            kind, *words, our_start, our_end, region.start + start, region.start + end
        )


def _span(text: str, tokens: Sequence[Token], otherwise: int) -> tuple[int, int]:
    if not tokens:
        return otherwise, otherwise
    start = tokens[0].start
    # The "t" of "can't" means nothing without its apostrophe.
    attached = start > 1 and text[start - 1] in _APOSTROPHES and text[start - 2].isalpha()
    end = tokens[-1].end
    # A word ends before the bracket in "fear[ful]".
    unclosed = text.startswith("]", end) and text.count("[", start, end) > text.count(
        "]", start, end
    )
    return start - attached, end + unclosed


def _weight(token: Token) -> int:
    return min(len(token.key), 10) + _WORD_WEIGHT


def _typeset(text: str) -> str:
    """Line wrapping and the shape of quotation marks are the typesetter's, not the author's."""
    return " ".join(text.translate(_PLAIN_MARKS).split())


_PLAIN_MARKS = str.maketrans("‘’“”", "''\"\"", SOFT_HYPHEN)
