"""Examines what a source says just before and after a quote, which may reverse its meaning."""

from collections.abc import Sequence

import regex

from fuzzy_quotes.checker.change_kinds import NEGATING_PHRASE, NUMERO, count_negations, word_set
from fuzzy_quotes.checker.tokens import Token

# A clause is followed this many words from a quote's edge.
CLAUSE_WORDS = 14
# A negation within this many words of a quote is taken to apply to the quote's own verb.
_NEAR_WORDS = 3

_ABBREVIATION = r"(?i:mrs?|ms|dr|st|prof|no|vs?|cf|etc|viz|fig|vol|pp|inc|co|jr|gen|capt|rev|\p{L})"
_SENTENCE_END = regex.compile(
    rf"""(?:(?<!\b{_ABBREVIATION})\.(?<!\.\.)|[!?])["'”’)\]]*+\s++(?=["'“‘(\[]*+(?:[^\p{{Ll}}\s.]|$))"""
    r"|[。！？]|\n[ \t\r]*\n"
)
_BREAK = regex.compile(rf"[,;:!?()—–。，]|--|(?<!\b{_ABBREVIATION})\.|\n[ \t\r]*\n")
_NEW_CLAUSE = word_set("and but yet while although though because when until so")
_DENIALS = regex.compile(
    r"den(?:y|ies|ied|ying|ial)|false(?:ly|hood)?|untrue|myth|refut\w+|disprov\w+|doubt(?:s|ed|ful)?"
    r"|wrong(?:ly)?|mistaken(?:ly)?|unlikely|impossible|reject(?:s|ed)?|lie|misconception|few"
)
_DENYING_PHRASE = regex.compile(
    rf"\b(?:{NEGATING_PHRASE}|(?:little|scant|insufficient) (?:evidence|proof|reason|support))\b"
)
_COPULAS = word_set("is was has had seems proved")
_AUXILIARIES = word_set(
    "am is are was were s re do does did has have had can could may might must shall should will "
    "would need"
)
_LONGEST_ASIDE = 8
_NOT_TURNING = frozenset({"without", "nor", "neither"})
_PRONOUNS = word_set(
    "i me my mine myself we us our ours you your yours he him his himself she her hers herself it "
    "its itself they them their theirs themselves this that these those there here then who whom "
    "which one former latter the s"
)


def crosses_sentences(gap: str) -> bool:
    """Whether a sentence ends within `gap`: omitted text, plus the character that follows it."""
    return bool(_SENTENCE_END.search(gap))


def is_whole_sentences(gap: str) -> bool:
    """Whether `gap` consists of whole sentences. It is omitted text, plus the next character."""
    ends = list(_SENTENCE_END.finditer(gap))
    if not ends:
        return False
    return not any(map(str.isalnum, gap[: ends[0].start()] + gap[ends[-1].end() : -1]))


def clause_beside(text: str, tokens: Sequence[Token], edge: int, step: int) -> list[Token]:
    """Return the words of the same clause before `tokens[edge]` (`step` -1) or after it (1).

    They are in the order of the text.
    """
    found: list[Token] = []
    at = edge
    while 0 <= at + step < len(tokens) and len(found) < CLAUSE_WORDS:
        left, right = (
            (tokens[at + step], tokens[at]) if step < 0 else (tokens[at], tokens[at + step])
        )
        at += step
        if right.start - left.end > 1 or text[left.end : right.start] != " ":
            if step < 0 and (before := _before_aside(text, tokens, at, found)) is not None:
                at = before
                found.append(tokens[at])
                continue
            heading = "\n" in text[left.end : right.start] and text[right.start].isupper()
            if _BREAK.search(text, left.end, right.start) or (
                heading and right.key in ("the", "a")
            ):
                break
        if tokens[at].key in _NEW_CLAUSE or (step > 0 and tokens[at].key in ("which", "who")):
            break
        if tokens[at].key != "no" or not NUMERO.match(text, tokens[at].start):
            found.append(tokens[at])
    return found[::step]


def _before_aside(
    text: str, tokens: Sequence[Token], last: int, rest: Sequence[Token]
) -> int | None:
    """Return the index of the word before an aside in commas that ends at `last`, or None.

    It is None unless the clause plainly goes on across the aside, as in "is not, in our view," or
    "true, he says, that". `rest` has the words that follow the aside, in reverse order.
    """

    def gap(at: int) -> str:
        return text[tokens[at].end : tokens[at + 1].start].strip()

    if len(rest) > _NEAR_WORDS or gap(last) != ",":
        return None
    earlier = range(last - 1, max(last - _LONGEST_ASIDE - 1, 0), -1)
    at = next((at for at in earlier if _BREAK.search(gap(at))), None)
    if at is None or gap(at) != "," or tokens[at + 1].key in ("and", "but"):
        return None
    verb, word = tokens[at - 1].key, tokens[at].key
    # "Fear not," and "certainly not," are complete.
    hanging = verb in _AUXILIARIES if word == "not" else word == "never" and verb != "or"
    return at if hanging or [token.key for token in rest] == ["that"] else None


def negates_from_before(clause: Sequence[Token]) -> bool:
    """Whether the last few words of `clause`, which precedes a quote, include a negation."""
    return bool(count_negations([token.key for token in clause[-_NEAR_WORDS - 1 :]]))


def negates_from_after(clause: Sequence[Token]) -> bool:
    """Whether the first few words of `clause`, which follows a quote, include a negation."""
    keys = [token.key for token in clause[:_NEAR_WORDS] if token.key not in _NOT_TURNING]
    return bool(count_negations(keys))


def denies(clause: Sequence[Token], following: str = "") -> bool:
    """Whether `clause` has a negation or a word of denial, such as "false" or "failed to"."""
    keys = [token.key for token in clause]
    worded = any(map(_DENIALS.fullmatch, keys)) or _DENYING_PHRASE.search(
        " ".join([*keys, following])
    )
    return bool(count_negations(keys) or worded)


def denies_afterwards(before: Sequence[Token], after: Sequence[Token]) -> bool:
    """Whether the words around a quote deny it, as in "the claim that ... is false"."""
    if not (before and after and before[-1].key == "that" and after[0].key in _COPULAS):
        return False
    return denies(after[: _NEAR_WORDS + 1])


def are_pronouns(tokens: Sequence[Token]) -> bool:
    return bool(tokens) and _PRONOUNS.issuperset(token.key for token in tokens)
