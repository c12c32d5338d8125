"""Among many near copies, `find` and `verify` give the one that a plain comparison would."""

import random

import pytest
from rapidfuzz.distance import Levenshtein

from fuzzy_coordinator.find.finding import find
from fuzzy_coordinator.verify.sources import CorpusSources
from fuzzy_core.analysis.analyzers import ANALYZERS
from fuzzy_core.queries import FindRequest, QuoteCheck
from fuzzy_quotes.checker.verify import verify_quote
from tests.harness.engine import deal, fanout

ANALYZER = ANALYZERS["standard"]
LAYOUTS = pytest.mark.parametrize(("segments", "shards"), [(1, 1), (5, 3)])


def word(rng):
    return "".join(rng.choice("bdfgklmprstvz") + rng.choice("aeiou") for _ in range(3))


def edited(rng, words, edits):
    words = list(words)
    for _ in range(edits):
        at = rng.randrange(1, len(words) - 1)
        words[at : at + 1] = rng.choice([[word(rng)], [word(rng)], [], [word(rng), words[at]]])
    return words


def versions(rng, count, length):
    text = [word(rng) for _ in range(length)]
    return {f"v{at:03}": edited(rng, text, length // 50) for at in range(count)}


def contracts(rng, count):
    """One form, with every ninth word taken from a list, so no seed is rare."""
    form = [[word(rng) for _ in range(30 if at % 9 == 4 else 1)] for at in range(60)]
    return {f"c{at:04}": list(map(rng.choice, form)) for at in range(count)}


def corpus(documents, segments=1, shards=1):
    texts = {name: " ".join(words) for name, words in documents.items()}
    return fanout(deal(texts, segments), shards)


def found(shards, words):
    lists = find(shards, ANALYZER, FindRequest(" ".join(words)))
    return [each for own in lists for each in own.findings]


def verified(shards, words):
    return verify_quote(CorpusSources(shards), ANALYZER, QuoteCheck("1", " ".join(words)))


def edits_to(phrase, words):
    """The fewest edits of words that turn the phrase into any part of `words`."""
    row = [0] * (len(words) + 1)
    for line, ours in enumerate(phrase, 1):
        above, row = row, [line]
        for at, theirs in enumerate(words):
            row.append(min(above[at] + (ours != theirs), above[at + 1] + 1, row[-1] + 1))
    return min(row)


@LAYOUTS
def test_find_puts_an_exact_copy_first_among_versions(segments, shards):
    rng = random.Random(1)
    documents = versions(rng, 50, 400)
    served = corpus(documents, segments, shards)
    for length in (1, 2, 3, 8, 20, 21, 40, 100, 100, 300, 300, 300):
        start = rng.randrange(390 - length)
        phrase = rng.choice(list(documents.values()))[start : start + length]
        first = found(served, phrase)[0]
        assert (first.match.text, first.similarity) == (" ".join(phrase), 1)


@LAYOUTS
def test_find_puts_the_nearest_version_first_for_a_misquote(segments, shards):
    rng = random.Random(2)
    documents = versions(rng, 60, 200)
    served = corpus(documents, segments, shards)
    for _ in range(6):
        phrase = edited(rng, rng.choice(list(documents.values())), 2)
        nearest = min(documents, key=lambda name: Levenshtein.distance(phrase, documents[name]))
        assert found(served, phrase)[0].match.source == nearest


@pytest.mark.parametrize(
    ("phrase", "rival"),
    [
        ("1000", "10000"),  # the same bigrams
        ("lot 1000", "lot 10000"),
        ("the cat sat", "bathe cat sated"),  # the same letters
        ("pay 1000 to lot 7 by noon", "pay 10000 to lot 7 by noon"),
    ],
)
def test_find_puts_an_exact_copy_before_those_that_score_alike(phrase, rival):
    documents = {f"a{at:03}": [rival] for at in range(300)} | {"z": [phrase]}
    assert found(corpus(documents, 2, 2), [phrase])[0].match.source == "z"


@LAYOUTS
def test_verify_gives_the_nearest_of_5000_contracts(segments, shards):
    rng = random.Random(3)
    documents = contracts(rng, 5_000)
    served = corpus(documents, segments, shards)
    for length in (7, 12, 15, 25, 40, 60) * 4:
        quote = edited(rng, rng.choice(list(documents.values()))[:length], 1)
        answer = verified(served, quote)
        assert answer.verdict == "altered"
        assert edits_to(quote, documents[answer.match.source]) == 1


def test_a_misspelt_name_leads_to_its_own_contract():
    rng = random.Random(4)
    form = [word(rng) for _ in range(100)]
    documents = {f"c{at:04}": [*form[:14], word(rng) * 2, *form[14:]] for at in range(2_000)}
    served, quote = corpus(documents, 2, 2), documents["c1777"].copy()
    quote[14] = quote[14][:-1] + "y"
    assert verified(served, quote).match.source == "c1777"
    assert found(served, quote)[0].match.source == "c1777"


def test_verify_gives_the_nearest_contract_for_a_quote_with_an_ellipsis():
    rng = random.Random(5)
    form = [word(rng) for _ in range(45)]
    documents = {name: form + words for name, words in contracts(rng, 3_000).items()}
    ending = edited(rng, documents["c2888"][45:], 1)
    answer = verified(corpus(documents), [*form[:30], "...", *ending])
    assert documents[answer.match.source] == documents["c2888"]


@LAYOUTS
def test_the_nearest_copies_are_those_of_a_plain_comparison(segments, shards):
    rng = random.Random(6)
    documents = versions(rng, 40, 100)
    served = corpus(documents, segments, shards).within("v0[0-2]*")
    for _ in range(12):
        start = rng.randrange(50)
        phrase = rng.choice(list(documents.values()))[start : start + rng.randint(15, 50)]
        phrase = edited(rng, phrase, rng.randrange(3))
        plain = {name: edits_to(phrase, documents[name]) for name in documents if name < "v03"}
        ours = [plain[hit.source] for hit in served.nearest(phrase, 4)]
        assert ours == sorted(plain.values())[:4]
