import os
import random
import tracemalloc
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzy_core.analysis.analyzers import ANALYZERS
from fuzzy_core.matches import Hit
from fuzzy_documents.corpus import ANALYZER_NAMES
from fuzzy_engine.kernels.chunk_kernels import DamagedChunkError
from fuzzy_engine.mapping import Mapping
from fuzzy_engine.protocol.messages import Read
from fuzzy_engine.segment import tokenizer
from fuzzy_engine.segment.layout import Segment
from fuzzy_engine.segment.original_text import read_documents
from fuzzy_engine.segment.selection import Selection
from tests.harness import engine

WORDS = ["the", "The", "THE", "tHe", "I", "1A", "Éa", "ÉA", "éA", "aÉ", "Straße", "ﬁn", "山"]
GAPS = [" ", "", "\0", " \0\0", "\r\n", "\r", "\f", ", ", "\u00ad", " " * 40, "—" * 30]
texts = st.lists(st.sampled_from([*WORDS, "Long" * 9, "w" * 33, *GAPS, " "])).map("".join)


def restored(segment):
    return {each.source: each.text for each in read_documents(Selection(segment))}


@given(
    st.dictionaries(st.sampled_from("abc"), texts | st.text(), min_size=1),
    st.sampled_from(ANALYZER_NAMES),
    st.sampled_from([1, 7, 1000]),
)
def test_any_text_comes_back_exactly(documents, analyzer, piece_bytes):
    with mock.patch.object(tokenizer, "PIECE_BYTES", piece_bytes):
        (view,) = engine.deal(documents, 1, analyzer)
    assert restored(engine.segment(view)) == documents


@pytest.mark.parametrize("words", [255, 256, 257, 512, 270_000])
def test_many_shapes_and_blocks_come_back_from_a_file(tmp_path, words):
    rng = random.Random(words)
    text = "".join(f"{rng.choice(GAPS)} é{rng.randrange(9_999)}" for _ in range(words))
    assert len(ANALYZERS["standard"].words(text)) == words
    (view,) = engine.deal({"a": text}, 1)
    size = (path := tmp_path / "segment").write_bytes(view.place.data)
    with path.open("rb") as file:
        assert restored(Segment(memoryview(Mapping.of(file, 0, size)))) == {"a": text}


def test_a_long_hit_is_read_whole_beside_a_short_one_inside_it():
    words = [f"Word{at}" for at in range(900)]
    hits = [Hit("a", 250, 600), Hit("a", 260, 2)]
    (found,) = engine.fanout(engine.deal({"a": " ".join(words)}, 1)).ask(Read(hits))
    assert [found[hit].excerpt.split() for hit in hits] == [words[250:850], words[260:262]]


def test_text_that_is_nearly_all_gaps_is_indexed_in_little_memory():
    text = "".join(f"row {str(at) * 300}\n" for at in range(1_000, 2_000))
    engine.deal({"a": "loads the kernels"}, 1, "letters")
    tracemalloc.start()
    try:
        with mock.patch.object(tokenizer, "PIECE_BYTES", 1 << 16):
            (view,) = engine.deal({"a": text}, 1, "letters")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 10 * len(text)
    assert restored(engine.segment(view)) == {"a": text}


def test_a_file_that_cannot_be_read_gives_an_error_and_no_text(tmp_path):
    (view,) = engine.deal({"a": "The harbour light"}, 1)
    size = (path := tmp_path / "segment").write_bytes(view.place.data)
    with path.open("rb") as file, Path(os.devnull).open("rb") as empty:
        mapping = Mapping.of(file, 0, size)
        os.dup2(empty.fileno(), mapping.descriptor)
    with pytest.raises(OSError, match="the saved index could not be read"):
        restored(Segment(memoryview(mapping), trusted=True))
    with pytest.raises(DamagedChunkError):
        restored(Segment(memoryview(mapping)))
