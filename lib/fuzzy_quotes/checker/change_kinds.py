"""Names the kind of each difference between a quote and its source."""

from collections.abc import Sequence

import regex

from fuzzy_core.results import DifferenceKind
from fuzzy_quotes.checker.alignment import alike
from fuzzy_quotes.checker.tokens import Token, tokenize


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# English, and the commonest of some other languages where they are not English words too.
_NEGATIONS = word_set(
    "not no never none nor neither nothing nobody nowhere cannot without hardly scarcely "
    "rarely seldom "
    "dont doesnt didnt isnt arent wasnt werent cant wont couldnt shouldnt wouldnt hasnt havent "
    "nicht nichts kein keine keinem keinen keiner keines nie niemals niet geen nooit ikke "
    "pas jamais nunca nao не нет ни 不 没"
)
_SELDOM = word_set("rarely seldom")  # negations that cannot stand for the others
_UNITS = word_set("one two three four five six seven eight nine")
_TENS = word_set("twenty thirty forty fifty sixty seventy eighty ninety")
_SCALES = word_set("hundred thousand million billion trillion dozen")
_NUMBER_WORDS = (
    (_UNITS - {"one"})
    | _TENS
    | _SCALES
    | word_set(
        "zero ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen half "
        "twice third fourth fifth sixth seventh eighth ninth tenth"
    )
)
_FRACTIONS = word_set("half quarter third quarters thirds")
_NEGATING_PREFIXES = ("un", "in", "im", "il", "ir", "non", "dis")
_CLAUSE_BREAK = regex.compile(r"(?i)[,;:.!?()—–]|--|\b(?:and|but|yet|while|although|though)\b")
_PUNCTUATION = regex.compile(r"[,;:.!?()—–]|--")
_MOVES_ON = regex.compile(
    r"(?i)\bbut\b|(?:(?<!\b(?:mrs?|ms|dr|st|prof|\p{L}))[;.!?]\W*|\b(?:and|or|yet)\W*)$"
)
# As in "declined to about half".
_OPENS_AMOUNT = "|".join(
    sorted(_NUMBER_WORDS | word_set("one a an the its their about around nearly almost less under"))
)
# These negate the verb or adjective that follows them, and nothing further on.
NEGATING_PHRASE = (
    r"(?:fail(?:s|ed|ing|ure)?|refus(?:e[sd]?|ing)|declin(?:e[sd]?|ing)|unable|unlikely|unwilling"
    rf"|impossible)\s+to(?!\s+(?:\W?\d|(?:{_OPENS_AMOUNT})\b))"
)
_NEGATES_LAST_WORD = regex.compile(
    rf"(?i)\b(?:{NEGATING_PHRASE}(?:\s+(?:be|have))?(?:\s+\p{{L}}+)?"
    r"|(?:(?:far\s+from|anything\s+but)(?:\s+being)?|unlikely\s+that)\s+\p{L}+)$"
)
_LONE_NEGATION = regex.compile(r"(?i),\s*(?:not|never)\s*,")
# Not an answer that a footnote's mark or a numbered paragraph follows.
NUMERO = regex.compile(
    r"(?i)\bno\.(?=[^\S\n]*+\n?[^\S\n]*+\d)"
    r"(?<!\b(?:sa(?:id|ys?|ying)|vot(?:e[sd]?|ing)|answer(?:ed| is| was)|replied|or)\sno\.)"
)


def classify(quote: Sequence[Token], source: Sequence[Token], previous: str = "") -> DifferenceKind:
    """`previous` is the word before both, which tells the "t" of "don't" from any other."""
    ours, theirs = [token.key for token in quote], [token.key for token in source]
    if len(quote) == len(source) == 1 and quote[0].stem is not None:
        (before, after), word = quote[0].stem, theirs[0]
        stem = before + after
        kept = word.startswith(stem) or word.endswith(stem)
        # "h[o]ld" for "held". A tense changes the last syllable, as "hyp[er]tension" does not.
        if len(after) < 4 and 0 < len(word) - len(stem) < 3:
            kept |= word.startswith(before) and word.endswith(after)
        if kept and _numbers(quote) == _numbers(source) and not _flips(ours, theirs, previous):
            return "editorial"
    closed_up = "".join(ours) == "".join(theirs)
    if closed_up and not any(token.numeric for token in (*quote, *source)):
        return "spelling"  # "nonzero" and "non-zero"
    if _numbers(quote) != _numbers(source) and not _misread(quote, source):
        return "number"
    if closed_up:
        return "spelling"
    if _flips(ours, theirs, previous):
        return "negation"
    if not ours or not theirs:
        return "addition" if ours else "omission"
    pairwise = len(ours) == len(theirs) and all(map(alike, ours, theirs))
    return "spelling" if pairwise else "wording"


def classify_brackets(
    quote: Sequence[Token], source: Sequence[Token], previous: str
) -> DifferenceKind:
    """An editor may put words in place of the source's, but not turn its sense or its figures."""
    keys = [token.key for token in quote], [token.key for token in source]
    if _flips(*keys, previous) or _SELDOM.isdisjoint(keys[0]) != _SELDOM.isdisjoint(keys[1]):
        return "negation"
    ours, theirs = _numbers(quote), _numbers(source)
    scaled = previous[-1:].isdigit() and _NUMBER_WORDS.intersection(ours)  # "910 [million]"
    return "number" if ours != theirs and ((ours and theirs) or scaled) else "editorial"


def hides_negation(gap: str, previous: str, following: str) -> bool:
    """Whether the text that an ellipsis leaves out, between those two words, negates the quote.

    It does if it has a negation in the clause that the quote resumes; or in the one that the quote
    breaks off, unless the source then moves on. One in an aside, as in "dawn, with no wind, and
    reached", does not count.
    """
    lone = previous not in _NEGATIONS and _LONE_NEGATION.search(gap.rsplit(".", 1)[-1])
    if lone or _NEGATES_LAST_WORD.search(gap + following):
        return True
    gap = NUMERO.sub("", gap)
    resumed, broken_off = (
        [token.key for token in tokenize(clause)]
        for clause in (_CLAUSE_BREAK.split(gap)[-1], _PUNCTUATION.split(gap)[0])
    )
    return bool(
        count_negations(resumed)
        or (count_negations(broken_off, previous) and not _MOVES_ON.search(gap))
    )


def number_goes_on(keys: Sequence[str], at: int) -> int:
    """How many words from `at` on belong to the number in words that ends there."""
    end = at
    while 0 < end < len(keys):
        last, (word, following, third) = keys[end - 1], [*keys[end : end + 3], "", ""][:3]
        counts = last in _NUMBER_WORDS or last == "one" or last[-1].isdigit()
        if word == "and" and counts and following in ("a", *_UNITS) and third in _FRACTIONS:
            end += 3
        elif (
            word == "and" and last in _SCALES and (following in _NUMBER_WORDS or following == "one")
        ):
            end += 2
        elif (
            (counts and word in _SCALES)
            or (last in _TENS and word in _UNITS)
            or (last in _SCALES and word in _NUMBER_WORDS | _UNITS)
        ):
            end += 1
        else:
            break
    return end - at


def is_citation(text: str) -> bool:
    """Whether some words that a quote leaves out only cite a case, a statute or a work."""
    return (
        bool(_CITING.search(text))
        and len(_PROSE.findall(text)) <= 2
        and not count_negations(
            [token.key for token in tokenize(text) if text[token.end : token.end + 1] != "."]
        )
    )


def is_bare_citation(text: str) -> bool:
    """Likewise, with no word of prose, such as "unless" or "overruled"."""
    return not _PROSE.search(text) and is_citation(text)


def is_reference_mark(text: str) -> bool:
    """Whether all that a quote leaves out between two words is a mark such as "[12]"."""
    return bool(_REFERENCE_MARK.fullmatch(text))


def _misread(quote: Sequence[Token], source: Sequence[Token]) -> bool:
    """Whether a number in words stands against a word like it that is none, as "six" and "fix"."""
    if len(quote) != 1 or len(source) != 1 or quote[0].numeric or source[0].numeric:
        return False
    keys = {quote[0].key, source[0].key}
    return (
        bool(keys - _NUMBER_WORDS - _UNITS)
        and alike(*keys)
        and not any(
            key.removesuffix("s") in _SCALES or key.endswith("th") for key in keys - _NUMBER_WORDS
        )
    )


def _flips(ours: list[str], theirs: list[str], previous: str) -> bool:
    if count_negations(ours, previous) != count_negations(theirs, previous):
        return True
    if ["non"] in (ours, theirs) and not (ours and theirs):
        return True
    shorter, longer = sorted(("".join(ours), "".join(theirs)), key=len)
    if len(shorter) > 3 and any(longer == prefix + shorter for prefix in _NEGATING_PREFIXES):
        return True
    # "hopeless" and "hopeful", "carelessly" and "carefully"
    return "less" in longer and longer.replace("less", "ful") == shorter


def count_negations(keys: Sequence[str], previous: str = "") -> int:
    return sum(
        key in _NEGATIONS or (key == "t" and before.endswith("n"))
        for before, key in zip([previous, *keys], keys, strict=False)
    )


def _numbers(tokens: Sequence[Token]) -> list[str]:
    # A digit inside a word, as in "is1and", is more likely a scanner's slip than a figure.
    return [
        token.key
        for token in tokens
        if token.key in _NUMBER_WORDS or (token.numeric and not _SLIP.search(token.key))
    ]


_CITING = regex.compile(
    r"\bv\.\s|\d+\s+\p{Lu}[\w. ]*\.\s*\w*\s*\d|\b[Ii]d\.|\b[Ii]bid|§|\b\d{4}\)|\bsupra\b"
)
# One that touches its word may be an index, as in "argv[1]".
_REFERENCE_MARK = regex.compile(
    r"""[\s.,;:!?"”’)]+(?:\[[1-9]\d{0,2}(?:[,–-]\s?[1-9]\d{0,2})*\][,–-]?\s*+)++[\s.,;:!?"“‘(]*"""
)
_PROSE = regex.compile(r"\b(?!see|also|supra|quoting|citing|the|and)\p{Ll}{3,}\b(?!\.)")
_SLIP = regex.compile(r"^\p{L}+\d{1,2}\p{L}+$")
