"""`find` and `verify` on a corpus that is taken to be too large to scan."""

import random

import pytest

from fuzzy_client import Client
from fuzzy_engine import shard
from fuzzy_engine.protocol.messages import Best
from tests.harness.misquotes import COMMON, misquote

RNG = random.Random(5)
VOCABULARY = ["".join(RNG.choices("etaoinshrdlucmf", k=RNG.randint(4, 9))) for _ in range(20_000)]


def prose(size):
    return [
        RNG.choice(COMMON) if RNG.random() < 0.45 else VOCABULARY[int(20_000 ** RNG.random()) - 1]
        for _ in range(size)
    ]


TEXTS = {f"{number:02}": prose(RNG.choice([40, 700, 20_000])) for number in range(30)}
STORM = (
    "The lighthouse stood on a reef, and all that winter the keeper, who was an old man, had but "
    "little paraffin in the store. So it was that the great schooner struck."
)


@pytest.fixture(scope="module")
def client():
    texts = {name: " ".join(words) for name, words in TEXTS.items()}
    with Client.from_texts(texts | {"storm": STORM}) as opened:
        yield opened


@pytest.fixture(autouse=True)
def no_scans(monkeypatch):
    monkeypatch.setattr("fuzzy_coordinator.lookups.MOST_SCANNED_WORDS", 0)
    monkeypatch.setattr("fuzzy_coordinator.find.scans.LAST_SCAN_CORPUS_WORDS", 0)
    monkeypatch.delitem(vars(shard)["_HANDLERS"], Best)


def passages(count, sizes):
    rng = random.Random(count)
    for _ in range(count):
        name = rng.choice(list(TEXTS))
        size = min(rng.choice(sizes), len(TEXTS[name]))
        # Many lie at a document's ends, where a block also holds its neighbour's words.
        start = rng.choice([0, len(TEXTS[name]) - size, rng.randint(0, len(TEXTS[name]) - size)])
        yield name, start, TEXTS[name][start : start + size], rng


def test_an_exact_copy_is_first(client):
    for name, start, words, _ in passages(150, [6, 9, 30, 300, 700]):
        first = client.find(" ".join(words))[0]
        assert (first.match.source, first.match.word) == (name, start)
        assert (first.similarity, first.kind) == (1, "order")


def test_a_misquote_is_traced_by_find_and_by_verify(client):
    for name, start, words, rng in passages(120, [12, 20, 40, 300]):
        quote = " ".join(misquote(words, rng))
        (checked,) = client.verify(quote)
        for match in (client.find(quote)[0].match, checked.match):
            assert match.source == name
            assert abs(match.word - start) < len(words)


def test_a_phrase_with_no_three_words_in_a_row_is_found_by_its_rare_words(client):
    first = client.find("all winter a keeper an aged man had only little more paraffin in store")[0]
    assert (first.match.source, first.kind, first.stands_out) == ("storm", "order", True)


def test_rare_words_in_another_order_are_offered_as_such(client):
    (found,) = client.find("schooner paraffin reef keeper lighthouse winter")
    assert (found.match.source, found.kind, found.stands_out) == ("storm", "rare_words", True)
    assert found.match.excerpt.startswith("lighthouse stood")
    assert found.match.excerpt.endswith("great schooner")


def test_common_words_alone_never_stand_out(client):
    assert not any(each.stands_out for each in client.find("zygote so it was that the great quark"))
    found = client.find("So it was that the")
    assert (found[0].match.source, found[0].similarity) == ("storm", 1)
    assert not any(each.stands_out for each in found)


def test_a_source_that_is_left_out_gives_nothing(client):
    for name, _, words, _ in passages(30, [12, 40]):
        other = next(each for each in TEXTS if each != name)
        assert {each.match.source for each in client.find(" ".join(words), source=other)} <= {other}
        assert client.find(" ".join(words), source=name)[0].similarity == 1


def test_a_passage_with_a_slip_in_every_rare_word_is_found(client):
    quote = "the lighthonse stoood on a reefs and all thatt wintcr the keepr"
    first = client.find(quote)[0]
    assert (first.match.source, first.stands_out) == ("storm", True)
    (checked,) = client.verify(quote)
    assert (checked.verdict, checked.match.source) == ("altered", "storm")


def test_a_short_phrase_with_no_word_intact_is_scanned_for_in_passing(tmp_path, monkeypatch):
    monkeypatch.undo()
    monkeypatch.setattr("fuzzy_coordinator.lookups.MOST_SCANNED_WORDS", 0)
    (tmp_path / "a.txt").write_text(
        f"{STORM} Theharbour lightwas outbefore thestorm camein. {STORM}"
    )
    with Client.local(tmp_path) as local:
        for _ in range(2):  # the second reads what the first paged out
            first = local.find("the harbour light was out before the storm came in")[0]
            assert (first.match.excerpt[:10], first.stands_out) == ("Theharbour", True)
