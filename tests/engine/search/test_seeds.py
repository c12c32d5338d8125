"""What the seed index finds word for word is what a plain scan finds."""

import random
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from fuzzy_engine.search import pages
from fuzzy_engine.segment.tokenizer import hashes_of
from tests.harness import engine, reference


@given(seed=st.integers(0, 10**6), length=st.integers(1, 12), kinds=st.integers(1, 4))
def test_a_sequence_is_found_wherever_a_scan_finds_it(seed, length, kinds):
    rng = random.Random(seed)
    vocabulary = ["ab", "ba", "é", "山"][:kinds]
    texts = {str(at): " ".join(rng.choices(vocabulary, k=rng.randrange(60))) for at in range(6)}
    phrase = " ".join(rng.choices(vocabulary, k=length))
    views = engine.deal(texts, rng.randint(1, 3), hidden=frozenset({"2"}))
    with mock.patch.multiple(pages, FIRST_FETCH=rng.choice([1, 500]), PAGE_MATCHES=3):
        found = engine.search(views, phrase, 1, sequence=True)
    del texts["2"]
    cleaned = " ".join(word for word, *_ in reference.words(phrase))
    assert found == [each for each in reference.search(texts, phrase, 1) if each.text == cleaned]


def test_different_words_have_different_hashes():
    assert len(set(hashes_of([f"w{number}" for number in range(10_000)]))) == 10_000
