import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from fuzzy_client import Client


@pytest.mark.slow
@given(
    seed=st.integers(0, 10**6),
    alphabet=st.sampled_from(["ab", "abcq1", "жюя7", "abcdefghijklmnopqrstuvwxyz"]),
    edits=st.sampled_from([1, 2]),
)
def test_locate_gives_every_word_within_the_edits(seed, alphabet, edits):
    rng = random.Random(seed)
    word = "".join(rng.choices(alphabet, k=rng.choice([1, 3, 7, 90])))

    def changed():
        text = word
        for _ in range(rng.randrange(5)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(["", *alphabet]) + text[at + rng.randrange(2) :]
        return text or "a"

    words = [changed() if rng.random() < 0.2 else "0000000" for _ in range(700)]
    expected = [at for at, each in enumerate(words) if Levenshtein.distance(word, each) <= edits]
    with Client.from_texts(" ".join(words)) as local:
        assert [match.word for match in local.locate(word, edits=edits)] == expected


def test_words_longer_than_a_byte_can_count_are_near_each_other():
    with Client.from_texts(" ".join("q" * length for length in range(253, 259))) as local:
        assert [len(match.text) for match in local.locate("q" * 255, edits=1)] == [254, 255, 256]
