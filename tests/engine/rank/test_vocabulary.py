"""Look-ups in the saved order equal a pass over every word."""

from itertools import pairwise, product
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzy_core.analysis import english
from fuzzy_core.analysis.analyzers import ANALYZERS
from fuzzy_documents.documents import Document
from fuzzy_engine.segment.builder import build_segment
from fuzzy_engine.segment.layout import Segment

ROOTS = "a d sk id ug ear hop happ poss rel gener internation жук é 7"
ENDINGS = """s es ies ied ed eed ing ingly edly y ly ying ational tional ency ancy ably ently izer
ization ation ator alism ality ally fulness ously iveness ivity ibility bly logy logist lessly alize
icate icity ical ful ness ative ement e ll"""
WORDS = sorted(set(map("".join, product(ROOTS.split(), *[["", *ENDINGS.split()]] * 2))))
KEYS = {"word": WORDS, "prefix": WORDS, "stem": english.stems(WORDS)}


@pytest.fixture(scope="module")
def vocabulary():
    built = build_segment([Document("words", " ".join(WORDS))], ANALYZERS["standard"])
    return Segment(b"".join(built.serialize())).vocabulary


def test_a_word_starts_with_the_beginning_of_its_stem():
    pairs = zip(WORDS, KEYS["stem"], strict=True)
    assert not [word for word, stem in pairs if not word.startswith(english.beginning_of(stem))]


@given(st.data(), st.sampled_from(list(KEYS)))
def test_a_look_up_finds_every_word(vocabulary, data, lookup):
    words = vocabulary.words()
    keys = english.stems(words) if lookup == "stem" else words
    cut = st.builds(lambda key, end: key[:end], st.sampled_from(KEYS[lookup]), st.integers(1, 30))
    terms = data.draw(st.lists(cut | st.sampled_from(["0", "zz", "\U0002a6d6", "a d"]), max_size=3))
    ids, starts = vocabulary.find(terms, lookup)
    for term, start, end in zip(terms, starts[:-1], starts[1:], strict=True):
        fits = str.startswith if lookup == "prefix" else str.__eq__
        assert sorted(ids[start:end]) == [at for at, key in enumerate(keys) if fits(key, term)]


def test_serial_numbers_are_not_each_compared_with_every_other():
    serials = [f"{number:014}" for number in range(500)]
    arrays = build_segment([Document("serials", " ".join(serials))], ANALYZERS["standard"])
    built = Segment(b"".join(arrays.serialize()))
    terms = [serials[7], "0" * 13, *serials[::-5], serials[7], "absent"]
    with mock.patch("fuzzy_engine.segment.vocabulary.pick_by_spelling", side_effect=AssertionError):
        ids, starts = built.vocabulary.find(terms, "word")
    words = built.vocabulary.words()
    found = [[words[each] for each in ids[start:end]] for start, end in pairwise(starts)]
    assert found == [[term] * (term in serials) for term in terms]
