import csv
import json
import math
import random
from collections import Counter, defaultdict
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from fuzzy_coordinator import ranking, searching
from fuzzy_core.analysis import english
from fuzzy_core.analysis.analyzers import ANALYZERS
from fuzzy_core.queries import SCORERS, LocateRequest, RankRequest
from fuzzy_documents.documents import Document
from fuzzy_engine.protocol.keyword_messages import CountTerms, Terms
from fuzzy_engine.protocol.messages import SegmentView
from fuzzy_engine.segment.builder import build_in_memory
from tests.harness import engine, reference
from tests.harness.support import public_data

STANDARD = ANALYZERS["standard"]
WORDS = [
    "the",
    "a",
    "of",
    "run",
    "runs",
    "running",
    "runner",
    "fox",
    "foxes",
    "sky",
    "skies",
    "é",
    "éa",
    "жук",
    "7",
]


def rank(views, queries, shards=1, **options):
    """For each query, its (source, score) pairs."""
    answers = []
    for part in ranking.rank(
        engine.fanout(views, shards), STANDARD, RankRequest(queries, **options)
    ):
        hits = iter(zip((part.sources[at] for at in part.documents), part.scores, strict=True))
        answers += [[next(hits) for _ in range(count)] for count in part.counts]
    return answers


def deal(documents, count, hidden=frozenset()):
    hands = filter(None, (documents[first::count] for first in range(count)))
    return [SegmentView(build_in_memory(hand, STANDARD), hidden) for hand in hands]


def rank_plainly(documents, query, scorer, prefix, english_off):
    bm25 = scorer == "bm25"
    stop = english.stop_words() if bm25 and not english_off else set()

    def key(word):
        return english.stems([word])[0] if bm25 and not english_off and not prefix else word

    def matches(term, word):
        return word.startswith(term) if prefix else key(word) == term

    texts = {each.source: STANDARD.words(f"{each.text} {each.title * bm25}") for each in documents}
    lengths = {source: sum(word not in stop for word in words) for source, words in texts.items()}
    mean = sum(lengths.values()) / len(texts) or 1
    asked = STANDARD.words(query)
    terms = Counter(map(key, [word for word in asked if word not in stop] or asked))
    scores = Counter()
    for term, repeats in terms.items():
        counts = {source: sum(matches(term, word) for word in own) for source, own in texts.items()}
        holding = sum(map(bool, counts.values()))
        for source, count in filter(lambda item: item[1], counts.items()):
            idf = math.log(1 + (len(texts) - holding + 0.5) / (holding + 0.5))
            scores[source] += {
                "bm25": repeats * idf * count * 2.2 / (count + 0.3 + 0.9 * lengths[source] / mean),
                "tfidf": repeats / holding * count / holding,
                "count": count,
            }[scorer]

    def order(source):
        hits = (at for at, word in enumerate(texts[source]) if any(matches(t, word) for t in terms))
        return -scores[source], next(hits) * (scorer == "count"), source

    return [(source, scores[source]) for source in sorted(scores, key=order)]


@given(
    seed=st.integers(0, 10**6),
    scorer=st.sampled_from(SCORERS),
    prefix=st.booleans(),
    english_off=st.booleans(),
    top=st.sampled_from([1, 3, 50]),
)
def test_ranking_equals_the_reference_whatever_the_layout(seed, scorer, prefix, english_off, top):
    rng = random.Random(seed)

    def text(most):
        return " ".join(rng.choices(WORDS, k=rng.randrange(most)))

    documents = [Document(f"{rng.random():.9f}", text(9), title=text(3)) for _ in range(25)]
    live, queries = documents[5:], [text(4) + " " + rng.choice(WORDS) for _ in range(4)]
    options = {
        "scorer": scorer,
        "prefix": prefix,
        "no_stemming": english_off,
        "keep_stop_words": english_off,
    }
    whole = rank(deal(live, 1), queries, top=50, **options)
    hidden = frozenset(each.origin for each in documents[:5])
    assert rank(deal(documents, 7, hidden), queries, 3, top=top, **options) == [
        own[:top] for own in whole
    ]
    for query, found in zip(queries, whole, strict=True):
        expected = rank_plainly(live, query, scorer, prefix, english_off)
        assert dict(found) == pytest.approx(dict(expected))
        assert found == (
            expected if scorer == "count" else sorted(found, key=lambda h: (-h[1], h[0]))
        )


@pytest.mark.parametrize("shards", [1, 2])
def test_a_word_in_half_of_the_documents_scores_above_zero(shards):
    ((hit,),) = rank(engine.deal({"a": "red fox", "b": "blue jay"}, 2), ["fox"], shards)
    assert hit[0] == "a"
    assert hit[1] > 0


def test_a_kept_document_count_serves_only_the_same_question():
    documents = [
        Document("a", "runs"),
        Document("b", "running run"),
        Document("c", "", title="run"),
    ]
    whole = engine.fanout(deal(documents, 1))

    def holding(fanout, lookup="stem", titles=True):
        (found,) = fanout.ask(CountTerms(Terms(["fox", "run"], lookup, titles, False)))
        return found.holding.tolist()

    for _ in range(2):
        assert holding(whole) == [0, 3]
        assert holding(whole, titles=False) == [0, 2]
        assert holding(whole, "word", titles=False) == [0, 1]
        assert holding(whole.within("a")) == [0, 1]
        assert holding(replace(whole, hidden=frozenset("a"))) == [0, 2]


def test_a_count_too_large_for_one_posting():
    assert rank(engine.deal({"a": "la " * 140_000}, 1), ["la"], scorer="count") == [
        [("a", 140_000)]
    ]


def test_snippets_and_suggestions():
    text = "fox " + "filler " * 100 + "😀 The red foxes ran. " + "filler " * 100 + "harbour"
    fanout = engine.fanout(engine.deal({"a": text, "b": "harbour harbors"}, 2), 2)
    request = RankRequest(["red fox habrour qqqqq"], snippets=True, suggest=True)
    (answer,) = ranking.rank(fanout, STANDARD, request)
    (snippet,) = answer.snippets
    spans = zip(snippet.highlights[::2], snippet.highlights[1::2], strict=True)
    assert [snippet.text[start:end] for start, end in spans] == ["red", "foxes"]
    assert text[snippet.start :].startswith(snippet.text)
    assert answer.suggestions == [("habrour", "harbour"), ("qqqqq", "")]


@given(seed=st.integers(0, 10**6), edits=st.integers(0, 2))
def test_locate_equals_the_reference(seed, edits):
    rng = random.Random(seed)
    words = ["".join(rng.choices("abé", k=rng.randint(1, 5))) for _ in range(1_500)]
    documents = {name: " ".join(words[at::3]) for at, name in enumerate("xyz")}
    fanout = engine.fanout(engine.deal(documents, 2, hidden=frozenset("z")), 2)
    del documents["z"]
    (word,) = STANDARD.words(words[0])
    every = reference.search(documents, word, 0)
    found = searching.locate(fanout, STANDARD, LocateRequest(words[0], edits))
    expected = [match for match in every if Levenshtein.distance(match.text, word) <= edits]
    assert [match for batch in found for match in batch.matches()] == expected


def records(path):
    with path.open() as lines:
        return list(map(json.loads, lines))


def test_tfidf_on_the_toy_corpus():
    rows = records(public_data("enwiki/toy_corpus.jsonl"))
    views = deal([Document(row["id"], row["text"], title=row["title"]) for row in rows], 2)
    (found,) = rank(views, ["the population"], scorer="tfidf")
    assert [(name, round(score, 4)) for name, score in found] == [
        ("5", 1.0833),
        ("2", 0.4722),
        ("3", 0.1111),
    ]


def test_the_default_reaches_published_bm25_on_scifact():
    folder, relevant = public_data("scifact"), defaultdict(set)
    with (folder / "qrels/test.tsv").open() as labels:
        for row in csv.DictReader(labels, delimiter="\t"):
            relevant[row["query-id"]].add(row["corpus-id"])
    corpus = [
        Document(r["_id"], r["text"], title=r["title"]) for r in records(folder / "corpus.jsonl")
    ]
    queries = [row for row in records(folder / "queries.jsonl") if row["_id"] in relevant]

    def gain(flags):
        return sum(flag / math.log2(place + 2) for place, flag in enumerate(flags))

    found = rank(deal(corpus, 2), [row["text"] for row in queries])
    gains = [
        gain(name in relevant[row["_id"]] for name, _ in hits)
        / gain([1] * len(relevant[row["_id"]]))
        for row, hits in zip(queries, found, strict=True)
    ]
    assert sum(gains) / len(gains) >= 0.679


@pytest.mark.parametrize(
    ("query", "first", "second"),
    [
        ("北京", "他今天在北京的一家很小的书店里买了三本书", "北风，南京，北方，东京"),
        ("ปลา", "วันนี้เราไปตลาดเพื่อซื้อปลาสดมาทำกับข้าว", "ปี ลิง มา ป่า ลม"),
        ("last will", "her last will was read", "at last, the last one"),
        ("Gatsby's car", "Gatsby drove a car", "Tom's son's wife's car"),
    ],
)
def test_keywords_count_as_a_reader_means_them(query, first, second):
    documents = [Document("a", second), Document("b", first), Document("c", "other words")]
    for segments in (1, 3):
        assert [source for source, _ in rank(deal(documents, segments), [query])[0]] == ["b", "a"]


def test_a_pair_of_characters_is_scored_as_a_term():
    texts = ["北京北京", "京北", "北", "京 北京", "南"]
    documents = [Document(str(at), text, title="题") for at, text in enumerate(texts)]
    views = deal(documents, 1)
    whole, stray = (dict(each) for each in rank(views, ["北京 西安", "北 京"], b=0))
    idf = math.log(1 + 3.5 / 2.5)
    gains = {source: whole[source] - 0.1 * stray[source] for source in stray}
    assert gains == pytest.approx({"0": idf * 4.4 / 3.2, "1": 0, "2": 0, "3": idf})


def test_a_suggestion_is_spelt_as_a_document_has_it():
    views = deal([Document("a", "Русский язык, naïve")], 1)
    request = RankRequest(["русскый naïeve"], suggest=True)
    (answer,) = ranking.rank(engine.fanout(views), STANDARD, request)
    assert answer.suggestions == [("русскый", "русский"), ("naïeve", "naïve")]
