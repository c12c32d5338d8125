"""The kernels that read a saved segment a part at a time, against plain lists of its words."""

import random
from collections import Counter

import numpy as np
import pytest

from fuzzy_engine.kernels.chunk_kernels import read_words
from fuzzy_engine.kernels.seed_kernels import find_sequence, gather_seeds
from fuzzy_engine.kernels.word_table_kernels import ABSENT, ID, LIST, USES, look_up_words
from fuzzy_engine.segment.tokenizer import hashes_of
from tests.harness import engine


@pytest.fixture(
    scope="module", params=[(1, 1), (3, 2), (9_000, 3), (20_000, 500), (150_000, 10**6)]
)
def text(request):
    size, vocabulary = request.param
    rng = random.Random(size)
    words = [f"w{int(vocabulary ** rng.random()) * rng.randint(1, 9)}" for _ in range(size)]
    words = [f"w{rng.randrange(vocabulary)}" for _ in words] if vocabulary > 500 else words
    return words, engine.segment(engine.deal({"a": " ".join(words)}, 1)[0])


def test_any_range_of_words_is_read(text):
    words, segment = text
    vocabulary, rng = segment.vocabulary.words(), random.Random(0)
    for _ in range(50):
        start = rng.randint(0, len(words))
        end = min(start + rng.randrange(700), len(words))
        ids = read_words(segment.saved.handle, start, end)
        assert [vocabulary[each] for each in ids] == words[start:end]


def test_the_word_table_has_each_word_with_its_uses_and_blocks(text):
    words, segment = text
    uses, vocabulary, blocks = Counter(words), segment.vocabulary.words(), {}
    for place, word in enumerate(words):
        blocks.setdefault(word, []).append(place // 256)
    *rows, absent = look_up_words(segment.saved.handle, hashes_of([*uses, "absent"])).tolist()
    assert (absent[ID], absent[USES]) == (-1, 0)
    for word, row in zip(uses, rows, strict=True):
        assert (vocabulary[row[ID]], row[USES]) == (word, uses[word])
        assert (row[LIST] == ABSENT) == (uses[word] > 256)
        if row[LIST] != ABSENT:
            assert segment.word_blocks[row[LIST] :][: uses[word]].tolist() == blocks[word]


def test_every_place_of_a_sequence_is_found(text):
    words, segment = text
    rng = random.Random(1)
    for _ in range(12):
        start, first = rng.randrange(len(words)), rng.choice([0, rng.randrange(len(words))])
        wanted = [*words[start:][:9], "w1", "w1"][: rng.choice([3, 3, 4, 9])]
        places = [at for at in range(first, len(words)) if words[at : at + len(wanted)] == wanted]
        for limit in (2, 10**6):
            found = find_sequence(segment.saved.handle, hashes_of(wanted), first, limit)
            assert found.tolist() == places[:limit]


def test_gathered_seeds_lack_no_place(text):
    words, segment = text
    places_by_seed, sought = {}, [*words[:300], "absent", "w1", "w1"]
    for at in range(len(words) - 2):
        places_by_seed.setdefault(tuple(words[at : at + 3]), []).append(at)
    hashes, edges = hashes_of(sought), np.array([0, len(sought)])
    spans, places = gather_seeds(segment.saved.handle, segment.ids_of(hashes), hashes, edges)
    for at, (low, high) in enumerate(spans[:-2]):
        seed = sought[at : at + 3]
        own = [each for each in places[low:high].tolist() if words[each : each + 3] == seed]
        assert own == places_by_seed.get(tuple(seed), [])
