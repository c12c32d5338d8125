"""Names the kind of each difference between a quote and its source."""

from collections.abc import Sequence

import regex

from fuzzy_protos.results import DifferenceKind
from fuzzy_server.coordinator.quotes.alignment import alike
from fuzzy_server.coordinator.quotes.tokens import Token, tokenize


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


# English, and the commonest of some other languages where they are not English words too.
_NEGATIONS = _words(
    "not no never none nor neither nothing nobody nowhere cannot without hardly scarcely "
    "dont doesnt didnt isnt arent wasnt werent cant wont couldnt shouldnt wouldnt hasnt havent "
    "nicht kein keine nie pas jamais nunca nao не нет ни 不 没"
)
_NUMBER_WORDS = _words(
    "zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety "
    "hundred thousand million billion trillion half twice dozen"
)
_NEGATING_PREFIXES = ("un", "in", "im", "il", "ir", "non", "dis")
_CLAUSE_BREAK = regex.compile(r"(?i)[,;:.!?()—–]|--|\b(?:and|but|yet|while|although|though)\b")
_PUNCTUATION = regex.compile(r"[,;:.!?()—–]|--")
_MOVES_ON = regex.compile(
    r"(?i)\bbut\b|(?:(?<!\b(?:mrs?|ms|dr|st|prof|\p{L}))[;.!?]\W*|\b(?:and|or|yet)\W*)$"
)


def classify(quote: Sequence[Token], source: Sequence[Token], previous: str = "") -> DifferenceKind:
    """`previous` is the word before both, which tells the "t" of "don't" from any other."""
    ours, theirs = [token.key for token in quote], [token.key for token in source]
    if len(quote) == len(source) == 1 and quote[0].stem is not None:
        stem, word = quote[0].stem, theirs[0]
        kept = word.startswith(stem) or word.endswith(stem)
        if kept and _numbers(quote) == _numbers(source) and not _flips(ours, theirs, previous):
            return "editorial"
    if _numbers(quote) != _numbers(source):
        return "number"
    if "".join(ours) == "".join(theirs):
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
    if _flips([token.key for token in quote], [token.key for token in source], previous):
        return "negation"
    ours, theirs = _numbers(quote), _numbers(source)
    scaled = previous[-1:].isdigit() and _NUMBER_WORDS.intersection(ours)  # "910 [million]"
    return "number" if ours != theirs and ((ours and theirs) or scaled) else "editorial"


def hides_negation(gap: str, previous: str) -> bool:
    """Whether the text that an ellipsis leaves out, after the word `previous`, negates the quote.

    It does if it has a negation in the clause that the quote resumes; or in the one that the quote
    breaks off, unless the source then moves on. One in an aside, as in "dawn, with no wind, and
    reached", does not count.
    """
    resumed, broken_off = (
        [token.key for token in tokenize(clause)]
        for clause in (_CLAUSE_BREAK.split(gap)[-1], _PUNCTUATION.split(gap)[0])
    )
    return bool(
        _negations(resumed) or (_negations(broken_off, previous) and not _MOVES_ON.search(gap))
    )


def _flips(ours: list[str], theirs: list[str], previous: str) -> bool:
    if _negations(ours, previous) != _negations(theirs, previous):
        return True
    shorter, longer = sorted(("".join(ours), "".join(theirs)), key=len)
    if len(shorter) > 3 and any(longer == prefix + shorter for prefix in _NEGATING_PREFIXES):
        return True
    # "hopeless" and "hopeful", "carelessly" and "carefully"
    return "less" in longer and longer.replace("less", "ful") == shorter


def _negations(keys: Sequence[str], previous: str = "") -> int:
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


_SLIP = regex.compile(r"^\p{L}+\d{1,2}\p{L}+$")
