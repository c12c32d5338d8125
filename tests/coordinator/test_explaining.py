import random
from collections import Counter

import pytest

from fuzzy_client import Client, InvalidInputError
from fuzzy_coordinator import explaining
from tests.harness.support import client, public_data, records


@pytest.fixture(scope="module")
def words():
    """A file and a bit, with a long tail of rare words."""
    rng = random.Random(3)
    return [f"w{int(rng.random() ** 6 * 200_000)}" for _ in range(1_104_321)]


@pytest.fixture(scope="module")
def files(words):
    return list(explaining.files(words))


def false_positive_rate(files, probes):
    absent = [f"absent-{number}" for number in range(probes)]  # no word has a hyphen
    filters = [block.bloom for file in files for block in file.walk()]
    passed = sum(word in bloom for bloom in filters for word in absent)
    return passed / (probes * len(filters))


def test_the_layout_keeps_every_word_in_order(words, files):
    assert [[len(stripe.parts) for stripe in file.parts] for file in files] == [[10] * 10, [10, 1]]
    assert [word for file in files for block in file.walk() for word in block.words] == words


def test_no_occurrence_is_missed(words, files):
    counts = Counter(words)
    for word in [min(counts), max(counts), words[-1], *random.Random(1).sample(list(counts), 200)]:
        read = [group for file in files for group in file.groups_to_read(word, use_bloom=True)]
        assert sum(group.words.count(word) for group in read) == counts[word]


def test_false_positives_are_rare(files):
    assert 0.0005 < false_positive_rate(files, 5_000) <= 0.0015


@pytest.mark.slow
def test_false_positives_are_rare_in_real_text():
    with Client.local(public_data("canon")) as local:
        files = list(explaining.files(match.text for match in local.search("x", 0)))
    assert false_positive_rate(files, 20_000) <= 0.0015


def test_each_way_reads_only_what_it_cannot_skip():
    found = explaining.measure(["a", "z"] * 5_000 + ["a", "b"] * 5_000 + ["m", "é"], "m")
    assert found[:6] == (20_002, 1, 3, 1, 2, 1)
    assert found.word_bytes == 20_003


def test_an_empty_corpus():
    assert not any(explaining.measure([], "word"))


def test_explain_agrees_with_a_search(server):
    (found,) = records(
        client("locate", "Zilver", "--explain", "--server", server.address, "--format", "jsonl")
    )
    assert (found["words"], found["groups"]) == (600_010, 61)
    assert found["occurrences"] == found["groups_holding"] == found["groups_bloom"] == 1


def test_explain_takes_one_exact_word(server):
    refused = client("locate", "fox", "--explain", "--edits", 1, "--server", server.address)
    assert refused.returncode == 2
    assert "--edits" in refused.stderr
    with Client.from_texts("a b") as local, pytest.raises(InvalidInputError, match="one word"):
        local.explain("a b")
