import contextlib
import math
import random
import unicodedata
from itertools import pairwise
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzy_documents.corpus import ANALYZER_NAMES
from fuzzy_engine.search import pages, passages, windows
from tests.harness import engine, reference

ALPHABETS = ["ab", "abcdE1", "abcdefghijklmnopqrstuvwxyz", "aéЯж山のßｶﾞ"]
GAPS = [" "] * 8 + [", ", "\n", "\r\n", "\r", "\f", " 😀 "]


def made_up(rng, alphabet, sizes):
    vocabulary = ["".join(rng.choices(alphabet, k=rng.randint(1, 7))) for _ in range(150)]

    def text(words):
        joined = "".join(rng.choice(vocabulary) + rng.choice(GAPS) for _ in range(words))
        return unicodedata.normalize("NFC", rng.choice(["", "“"]) + joined)

    return {f"{rng.choice('aZé')}{index}": text(size) for index, size in enumerate(sizes)}


def misquote(rng, documents, length, analyzer):
    words = [word for text in documents.values() for word, *_ in reference.words(text, analyzer)]
    first = rng.randrange(max(len(words) - length, 0) + 1)
    chosen = words[first : first + length] or ["a"]
    return " ".join(word if rng.random() < 0.85 else word[1:] + "q" for word in chosen)


@given(
    seed=st.integers(0, 10**6),
    analyzer=st.sampled_from(ANALYZER_NAMES),
    alphabet=st.sampled_from(ALPHABETS),
    sizes=st.lists(st.sampled_from([0, 1, 2, 7, 8, 9, 63, 65, 511, 513]), min_size=1, max_size=5),
    length=st.sampled_from([1, 2, 3, 4, 5, 8, 9, 10, 17, 18, 30, 41, 50, 90, 130, 200]),
    segments=st.integers(1, 3),
)
def test_search_equals_the_reference(seed, analyzer, alphabet, sizes, length, segments):
    rng = random.Random(seed)
    documents = made_up(rng, alphabet, sizes)
    phrase = misquote(rng, documents, length, analyzer)
    views = engine.deal(documents, segments, analyzer)
    every = reference.search(documents, phrase, 0, analyzer)
    # Thresholds that some window meets exactly, and the least that it then misses.
    scores = sorted({match.score for match in every}, reverse=True)
    edges = scores[:3] + rng.sample(scores, min(len(scores), 2))
    for threshold in [0, 0.5, 0.75, 1, *edges, *(math.nextafter(edge, 1) for edge in edges)]:
        expected = [match for match in every if match.score >= threshold]
        assert engine.search(views, phrase, threshold) == expected


@pytest.mark.parametrize(("length", "bigrams"), [(18, 64), (40, 128), (2000, 256)])
def test_long_phrases(length, bigrams):
    rng = random.Random(length)
    documents = made_up(rng, ALPHABETS[2], [length + 90])
    phrase = misquote(rng, documents, length, "standard")
    assert len(set(pairwise(phrase))) > bigrams
    expected = reference.search(documents, phrase, 0.6)
    assert expected
    assert engine.search(engine.deal(documents, 1), phrase, 0.6) == expected


@pytest.mark.parametrize("length", [47, 48, 49, 72, 97, 150])
def test_a_long_phrase_is_found_wherever_it_starts(length):
    # Every word has bigrams of its own, so one word too few or too many in a bound loses a match.
    words = [chr(0xAC00 + 2 * at) + chr(0xAC01 + 2 * at) for at in range(length + 80)]
    views = engine.deal({"a": " ".join(words)}, 1)
    for start in range(81):
        found = engine.search(views, " ".join(words[start : start + length]), 1)
        assert [match.word for match in found] == [start]


@pytest.mark.parametrize("length", [10, 30, 70])
def test_a_phrase_that_may_miss_more_bigrams_than_a_mask_has_rows(length):
    rng = random.Random(length)
    syllables = [chr(code) for code in range(0xAC00, 0xAE00)]
    words = ["".join(rng.choices(syllables, k=700 // length)) for _ in range(2 * length + 30)]
    documents, phrase = {"a": " ".join(words)}, " ".join(words[9 : 9 + length])
    expected = reference.search(documents, phrase, 0.5)
    assert engine.search(engine.deal(documents, 1), phrase, 0.5) == expected != []


@pytest.mark.parametrize("filler", ["—", "😀", "·"])
def test_context_that_is_cut_short_has_whole_characters(filler):
    text = f"a{filler * 99}.fox.{filler * 99}b"
    (match,) = engine.search(engine.deal({"a": text}, 1), "fox", 1, context=1)
    kept = filler * (39 // len(filler.encode()))
    assert (match.before, match.after) == (f"{kept}.", f".{kept}")


def test_a_phrase_is_found_across_every_edge_of_a_large_segment():
    phrase = "silver lantern by the harbour wall at dusk"
    words = ["0"] * 140_000
    edges = [8, 512, 2048, 4096, 65_536, 131_072]
    for offset in range(1, 8):
        starts = [edge - offset for edge in edges] + [len(words) - 8]
        placed = list(words)
        for start in starts:
            placed[start : start + 8] = phrase.split()
        found = engine.search(engine.deal({"a": " ".join(placed)}, 1), phrase, 1)
        assert [match.word for match in found] == starts


@given(
    seed=st.integers(0, 10**6),
    page=st.sampled_from([1, 3, 50]),
    hide=st.booleans(),
    late=st.booleans(),
)
def test_shards_pages_and_deletions_do_not_change_the_answer(seed, page, hide, late):
    rng = random.Random(seed)
    documents = made_up(rng, "abc", [rng.randrange(12) for _ in range(20)])
    hidden = frozenset(rng.sample(sorted(documents), 5) if hide else ())
    views = engine.deal(documents, 9, hidden=hidden)
    live = {source: text for source, text in documents.items() if source not in hidden}
    expected = reference.search(live, "ab ca", 0.3)
    limits = {"PAGE_MATCHES": page, "FIRST_FETCH": page, "PAGE_BYTES": 20 * page}
    with mock.patch.multiple(pages, **limits, PAGE_SECONDS=-1 if late else math.inf):
        assert engine.search(views, "ab ca", 0.3, shards=1) == expected
        assert engine.search(views, "ab ca", 0.3, shards=7) == expected


@pytest.mark.parametrize("limit", [{"PAGE_MATCHES": 1}, {"PAGE_BYTES": 1}, {"PAGE_SECONDS": -1}])
def test_each_limit_ends_a_page_and_changes_nothing(limit):
    documents = made_up(random.Random(1), "abc", [30] * 6)
    views, expected = engine.deal(documents, 2), reference.search(documents, "ab ca", 0.3)

    def pages_needed(limits):
        send = engine.InlineShards.send
        with (
            mock.patch.multiple(pages, **({"PAGE_SECONDS": math.inf} | limits)),
            mock.patch.object(engine.InlineShards, "send", autospec=True, side_effect=send) as sent,
        ):
            assert engine.search(views, "ab ca", 0.3) == expected
        return sent.call_count

    assert pages_needed(limit) > pages_needed({}) == 1


@given(seed=st.integers(0, 10**6), context=st.sampled_from([1, 5, 600]))
def test_context_is_the_neighbouring_text_of_the_same_document(seed, context):
    documents = made_up(random.Random(seed), "abcé", [3, 510, 0, 40])
    words = {source: reference.words(text) for source, text in documents.items()}
    for match in engine.search(engine.deal(documents, 1), "ab ca", 0.4, context=context):
        text, own = documents[match.source], words[match.source]
        first, following = match.word - context, match.word + 2 + context
        assert match.before == text[own[first][1] if first >= 0 else 0 : match.start]
        assert match.after == text[match.end : own[following][1] if following < len(own) else None]


@pytest.mark.parametrize(
    ("documents", "phrase", "threshold", "expected"),
    [
        ({"a": "a zilver lantern"}, "silver lantern", 0.8, [(2, 16, 11 / 13)]),
        ({"a": "plan planet"}, "plan", 1, [(0, 4, 1)]),
        ({"a": "plan planet"}, "plan", 0.6, [(0, 4, 1), (5, 11, 0.6)]),
        ({"a": "x y xx"}, "x", 1, [(0, 1, 1)]),
        ({"a": "x y"}, "x", 0, [(0, 1, 1), (2, 3, 0)]),
        ({"a": "red", "b": "fox"}, "red fox", 1, []),
        # 0.56 * 25 rounds up past 14, so a bound worked out that way would lose this.
        ({"a": "abcdefghijklmno"}, "abcdefghijklmnopqrstuvwxyz", 0.56, [(0, 15, 14 / 25)]),
    ],
)
def test_known_scores(documents, phrase, threshold, expected):
    found = engine.search(engine.deal(documents, 1), phrase, threshold)
    assert [(match.start, match.end, match.score) for match in found] == expected


@pytest.mark.slow
def test_more_bigrams_than_sixteen_bits_can_number():
    rng = random.Random(1)
    syllables = [chr(code) for code in range(0xAC00, 0xAE00)]
    words = ["".join(rng.choices(syllables, k=30)) for _ in range(3_000)]
    documents = {"a": " ".join(words)}
    views = engine.deal(documents, 1)
    assert len(engine.segment(views[0]).bigram_keys) > 1 << 16
    phrase = " ".join(words[-2:])[3:]
    expected = reference.search(documents, phrase, 0.4)
    assert expected
    assert engine.search(views, phrase, 0.4) == expected


@given(
    seed=st.integers(0, 10**6),
    alphabet=st.sampled_from(["a", "ab", "abcdefgh"]),
    length=st.sampled_from([1, 2, 4, 9]),
    slack=st.sampled_from([None, 0, 1, 3]),
    threshold=st.sampled_from([None, 0, 0.4, 0.7, 1]),
    top=st.sampled_from([1, 3, 100]),
    shards=st.integers(1, 7),
    small_pages=st.booleans(),
)
def test_passages_slack_and_top_equal_the_reference(
    seed, alphabet, length, slack, threshold, top, shards, small_pages
):
    rng = random.Random(seed)
    documents = made_up(rng, alphabet, [rng.randrange(20) for _ in range(8)])
    phrase = misquote(rng, documents, length, "standard")
    length, reach = len(phrase.split()), slack or 0
    lengths = range(max(length - reach, 1), length + reach + 1)
    views = engine.deal(documents, 5)

    def expect(default):
        least = default if threshold is None else threshold
        return reference.passages(
            reference.search(documents, phrase, least, lengths=lengths), length
        )

    with contextlib.ExitStack() as patches:
        if small_pages:
            patches.enter_context(mock.patch.multiple(pages, PAGE_MATCHES=2, FIRST_FETCH=1))
            patches.enter_context(mock.patch.multiple(passages, PAGE_SECONDS=0))
        found = engine.search(views, phrase, threshold, shards, passages=slack is None, slack=slack)
        assert found == expect(0.75)[0]
        assert (
            engine.search(views, phrase, threshold, shards, top=top, slack=slack)
            == expect(0)[1][:top]
        )


@pytest.mark.slow
def test_top_raises_its_threshold_without_losing_a_passage():
    rng = random.Random(5)
    documents = made_up(rng, "abcdefgh", [9_000, 9_000, 9_000])
    views = engine.deal(documents, 2)
    for _ in range(5):
        phrase = misquote(rng, documents, 5, "standard")
        every = engine.search(views, phrase, 0, passages=True)
        expected = sorted(every, key=lambda match: -match.score)[:10]
        assert engine.search(views, phrase, None, 2, top=10) == expected


@given(seed=st.integers(0, 10**6), length=st.sampled_from([1, 3, 9, 10, 25]))
def test_exact_sequences_equal_the_reference(seed, length):
    rng = random.Random(seed)
    words = [rng.choice(["a", "ab", "a", "a", "a", "a"]) for _ in range(90)]
    documents = {"x": " ".join(words[:40]), "y": " ".join(words[40:]), "z": " ".join(words)}
    phrase = " ".join(words[(first := rng.randrange(60)) : first + length])
    expected = [match for match in reference.search(documents, phrase, 1) if match.text == phrase]
    with mock.patch.multiple(pages, FIRST_FETCH=2):
        assert engine.search(engine.deal(documents, 2), phrase, 1, sequence=True) == expected


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("*.md", ["a/c.md"]),
        ("a", ["a/b.txt", "a/c.md"]),
        ("b.txt", ["a/b.txt", "b.txt"]),
        ("./b.txt", ["b.txt"]),
        ("x [1].txt", ["x [1].txt"]),
        ("http://site/docs/*", ["http://site/docs/d"]),
    ],
)
def test_a_glob_chooses_sources(glob, expected):
    names = ["a/b.txt", "a/c.md", "b.txt", "x [1].txt", "http://site/docs/d", "http://site/e"]
    found = engine.search(engine.deal(dict.fromkeys(names, "fox"), 2), "fox", 1, source=glob)
    assert [match.source for match in found] == expected


@pytest.fixture(scope="module")
def varied():
    """Several tiles, and more distinct words than two bytes can number."""
    rng = random.Random(7)
    common = ["".join(rng.choices("etaoinshr", k=rng.randint(1, 6))) for _ in range(300)]
    rare = ("".join(rng.choices("etaoinshrdlu", k=7)) for _ in range(10**6))
    words = [rng.choice(common) if rng.random() < 0.5 else next(rare) for _ in range(150_000)]
    return words, engine.deal({"a": " ".join(words)}, 1)


@pytest.mark.parametrize("length", [1, 3, 8, 12, 19])
def test_a_varied_segment_gives_every_window_in_steps_of_any_size(varied, length):
    words, views = varied
    phrase = " ".join(words[149_000 : 149_000 + length])
    ours = set(pairwise(phrase))
    bigrams = (set(pairwise(" ".join(words[at : at + length]))) for at in range(150_001 - length))
    scores = [len(each & ours) / len(each | ours) for each in bigrams]
    for threshold in sorted(scores, reverse=True)[:3_000:999]:
        expected = [(at, score) for at, score in enumerate(scores) if score >= threshold]
        for work in (0, windows.STEP_WORK):
            with mock.patch.object(windows, "STEP_WORK", work):
                found = engine.search(views, phrase, threshold)
            assert [(match.word, match.score) for match in found] == expected
        assert [match.text.split() for match in found] == [
            words[at : at + length] for at, _ in expected
        ]


def test_passages_are_the_same_in_steps_of_any_size(varied):
    words, views = varied
    phrase = " ".join(words[70_000:70_005])
    expected = engine.search(views, phrase, 0.25, slack=2)
    assert len(expected) > 100
    with mock.patch.object(windows, "STEP_WORK", 0):
        assert engine.search(views, phrase, 0.25, slack=2) == expected
