"""Decides what kind of change a difference is: number, negation, spelling, wording and so on."""

from collections.abc import Sequence

import regex

from fuzzy_core.results import DifferenceKind
from fuzzy_quotes.checker.alignment import alike
from fuzzy_quotes.checker.tokens import Token, tokenize


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# English negations, and the commonest ones of other languages that are not also English words.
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
# Words that start an amount. Before one, as in "declined to about half", nothing is negated.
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
# "No." as in "No. 5". It is not the answer "no." followed by the number of a note or a paragraph.
NUMERO = regex.compile(
    r"(?i)\bno\.(?=[^\S\n]*+\n?[^\S\n]*+\d)"
    r"(?<!\b(?:sa(?:id|ys?|ying)|vot(?:e[sd]?|ing)|answer(?:ed| is| was)|replied|or)\sno\.)"
)


def classify(quote: Sequence[Token], source: Sequence[Token], previous: str = "") -> DifferenceKind:
    """Return the kind of change by which the words `quote` differ from the words `source`.

    `previous` is the word before both, which tells the "t" of "don't" from any other "t".
    """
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
    """Return the kind of change made by an editor's words in brackets in place of `source`.

    It is "editorial", unless the words add or drop a negation or change a number.
    """
    keys = [token.key for token in quote], [token.key for token in source]
    if _flips(*keys, previous) or _SELDOM.isdisjoint(keys[0]) != _SELDOM.isdisjoint(keys[1]):
        return "negation"
    ours, theirs = _numbers(quote), _numbers(source)
    scaled = previous[-1:].isdigit() and _NUMBER_WORDS.intersection(ours)  # "910 [million]"
    return "number" if ours != theirs and ((ours and theirs) or scaled) else "editorial"


def hides_negation(gap: str, previous: str, following: str) -> bool:
    """Whether the text that an ellipsis leaves out (`gap`) has a negation that affects the quote.

    `previous` and `following` are the words on either side. A negation counts in the clause that
    the quote resumes. It also counts in the clause that the quote breaks off, unless the source
    then starts a new one. A negation in an aside, as in "dawn, with no wind, and reached", does not
    count.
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
    """Count the words from `keys[at]` on that continue a number, as "hundred" continues "two"."""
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
    """Whether `text` just cites a case, a statute or a work, with very little prose."""
    return (
        bool(_CITING.search(text))
        and len(_PROSE.findall(text)) <= 2
        and not count_negations(
            [token.key for token in tokenize(text) if text[token.end : token.end + 1] != "."]
        )
    )


def is_bare_citation(text: str) -> bool:
    """Whether `text` is a citation with no word of prose, such as "unless" or "overruled"."""
    return not _PROSE.search(text) and is_citation(text)


def is_reference_mark(text: str) -> bool:
    """Whether `text` is only a reference mark such as "[12]", with the punctuation around it."""
    return bool(_REFERENCE_MARK.fullmatch(text))


def _misread(quote: Sequence[Token], source: Sequence[Token]) -> bool:
    """Whether one word is a number and the other is a likely slip for it, as "fix" for "six"."""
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
    """Whether one list of words negates the other, with a word like "not" or an affix like "un"."""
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
    """Count the negations among the words `keys`. `previous` is the word before them."""
    return sum(
        key in _NEGATIONS or (key == "t" and before.endswith("n"))
        for before, key in zip([previous, *keys], keys, strict=False)
    )


def _numbers(tokens: Sequence[Token]) -> list[str]:
    """Return the keys of the tokens that are numbers, in figures or in words."""
    # A digit inside a word, as in "is1and", is more likely a scanner's slip than a figure.
    return [
        token.key
        for token in tokens
        if token.key in _NUMBER_WORDS or (token.numeric and not _SLIP.search(token.key))
    ]


_CITING = regex.compile(
    r"\bv\.\s|\d+\s+\p{Lu}[\w. ]*\.\s*\w*\s*\d|\b[Ii]d\.|\b[Ii]bid|§|\b\d{4}\)|\bsupra\b"
)
# A bracketed number that touches its word is not matched: it may be an index, as in "argv[1]".
_REFERENCE_MARK = regex.compile(
    r"""[\s.,;:!?"”’)]+(?:\[[1-9]\d{0,2}(?:[,–-]\s?[1-9]\d{0,2})*\][,–-]?\s*+)++[\s.,;:!?"“‘(]*"""
)
_PROSE = regex.compile(r"\b(?!see|also|supra|quoting|citing|the|and)\p{Ll}{3,}\b(?!\.)")
_SLIP = regex.compile(r"^\p{L}+\d{1,2}\p{L}+$")
