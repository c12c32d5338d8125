"""An immutable, searchable set of documents, and its layout as bytes."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any
from unicodedata import is_normalized

import numpy as np
from numpy.typing import NDArray

from fuzzy_core.analysis.analyzers import ANALYZERS, Analyzer
from fuzzy_core.arrays import Bytes, Ids, Integers, NarrowIds
from fuzzy_documents.globs import composed
from fuzzy_engine.kernels.intrinsics import LANES
from fuzzy_engine.kernels.letter_kernels import describe_words
from fuzzy_engine.kernels.seed_kernels import hash_words
from fuzzy_engine.kernels.shape_kernels import TEXT_BLOCK, Stream, Tables
from fuzzy_engine.kernels.signature_kernels import (
    NARROW_LANES,
    WIDE_LANES,
    build_masks,
    build_units,
)
from fuzzy_engine.kernels.word_ids import COMMON, WordIds
from fuzzy_engine.kernels.word_table_kernels import ID, look_up_words
from fuzzy_engine.segment import saved_arrays
from fuzzy_engine.segment.aside_table import AsideTable
from fuzzy_engine.segment.field_table import FieldTable
from fuzzy_engine.segment.vocabulary import Vocabulary

# A posting has 16 bits for its document.
MOST_DOCUMENTS = 1 << 16

# For more windows than this at once, it is quicker to check all of the text.
_MOST_CHECKED_APART = 256


@dataclass(eq=False, repr=False)
class SegmentArrays:
    """All that is saved of some documents, in order of source and joined as `runs` describes."""

    analyzer_name: Bytes
    word_codes: NDArray[np.uint16]  # these three are `word_ids`
    rare_ids: Ids
    rare_starts: Ids
    spellings: Bytes  # the vocabulary as UTF-8, each word after a space
    spelling_starts: Integers  # by word id, and one past the last
    word_order: Ids  # see `vocabulary`
    bigram_ids: NarrowIds  # beside `spellings`; see `text_kernels.number_bigrams`
    bigram_keys: Integers  # by bigram id
    bigram_rows: Integers  # by bigram id
    narrow_rows: Integers  # likewise
    wide_rows: Integers  # likewise
    signatures: Bytes
    floor_levels: Integers
    document_starts: Integers  # first word of each document, and one past the last
    run_starts: Integers  # likewise, of each run
    run_positions: Integers  # likewise
    run_documents: Integers
    run_origins: Integers  # each run's position in its document; empty if all are bodies
    aside_rows: Integers  # see `aside_table`
    aside_labels: Bytes  # JSON
    posting_starts: Ids  # by word id; then, if there are titles, by word id again for those
    title_lengths: Integers  # in words, by document
    source_list: Bytes  # JSON
    detail_list: Bytes  # JSON: [id, title, url] for each document
    field_text: Bytes  # see `field_table`
    field_starts: Integers
    shapes: Bytes  # see `shape_kernels`
    shape_edges: Integers
    block_starts: Integers  # in `shape_stream`, and one past the last
    block_positions: Integers  # in the text, likewise
    shape_stream: Bytes
    postings: Ids  # see `posting_kernels`
    seed_starts: Ids  # see `seed_kernels`
    seed_places: Ids
    word_table: Ids  # see `word_table_kernels`
    word_blocks: NDArray[np.uint16]

    def serialize(self) -> Iterator[bytes | memoryview]:
        return saved_arrays.serialize(vars(self))


class Segment(SegmentArrays):
    """A saved segment. Each array is checked whole when it is first used, and not before."""

    def __init__(self, data: bytes | memoryview, *, trusted: bool = False) -> None:
        self.saved = saved_arrays.SavedArrays(data, trusted=trusted)
        self.is_searched = False  # whether a scan has brought it into this process's memory

    if not TYPE_CHECKING:  # or a type checker would let any misspelt name pass

        def __getattr__(self, name: str) -> Any:
            if name not in SegmentArrays.__annotations__:
                raise AttributeError(name)
            return vars(self).setdefault(name, self.saved.whole(name))

    @cached_property
    def word_count(self) -> int:
        return int(self.document_starts[-1])

    @cached_property
    def analyzer(self) -> Analyzer:
        return ANALYZERS[self.analyzer_name.tobytes().decode()]

    @cached_property
    def word_ids(self) -> WordIds:
        return WordIds(self.word_codes, self.rare_ids, self.rare_starts)

    @cached_property
    def sources(self) -> list[str]:
        return list(json.loads(self.source_list.tobytes()))

    @cached_property
    def details(self) -> list[tuple[str | None, str, str]]:
        return list(map(tuple, json.loads(self.detail_list.tobytes())))

    @cached_property
    def names(self) -> NDArray[np.object_]:
        """Three rows with an item for each document: its source, its id and its title."""
        ids, titles, _ = zip(*self.details, strict=True)
        return np.array([self.sources, [each or "" for each in ids], titles], object)

    @cached_property
    def asides(self) -> AsideTable:
        return AsideTable(self.aside_rows, self.aside_labels)

    @cached_property
    def fields(self) -> FieldTable:
        return FieldTable(self.field_text, self.field_starts)

    @cached_property
    def word_hashes(self) -> Integers:
        return hash_words(self.spellings, self.spelling_starts)

    def ids_of(self, hashes: Integers) -> Integers:
        """The ids of the words that have these hashes, with -1 for each that it lacks."""
        return np.ascontiguousarray(look_up_words(self.saved.handle, hashes)[:, ID])

    @cached_property
    def masks(self) -> Integers:
        """For each word of the vocabulary, the rows of the signatures that its bigrams fall in.

        They are not saved: they are quick to work out, and would add a tenth to the file.
        """
        return build_masks(self.bigram_ids, self.spelling_starts, self.bigram_rows, LANES)

    @cached_property
    def narrow_masks(self) -> Integers:
        """As `masks` but half as wide, and only for the commonest words."""
        common = self.spelling_starts[: COMMON + 1]
        return build_masks(self.bigram_ids, common, self.narrow_rows, NARROW_LANES)

    @cached_property
    def unit_masks(self) -> Integers:
        """Wide masks of the bigrams in each stretch of text, which long phrases use.

        They are made only when first needed, since they take 2.7 bytes a word.
        """
        masks = build_masks(self.bigram_ids, self.spelling_starts, self.wide_rows, WIDE_LANES)
        return build_units(self.word_ids, masks)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.spellings, self.spelling_starts, self.word_order)

    @cached_property
    def letter_sets(self) -> tuple[Ids, Bytes]:
        return describe_words(self.spellings, self.spelling_starts)

    @cached_property
    def bigram_by_key(self) -> dict[int, int]:
        return {key: bigram for bigram, key in enumerate(self.bigram_keys.tolist())}

    def page_out(self) -> None:
        """Give back the memory that a scan took. The system's page cache still has the bytes."""
        self.is_searched = False
        for name in ("signatures", "word_codes", "bigram_ids"):
            self.saved.page_out(name)
        for name in ("masks", "narrow_masks"):
            vars(self).pop(name, None)

    def words_within(self, starts: Integers, ends: Integers) -> WordIds:
        """`word_ids`, for a kernel that reads only these ranges. Only they need be checked."""
        if len(starts) > _MOST_CHECKED_APART or self.saved.is_checked("word_codes"):
            return self.word_ids
        codes = self.saved.in_parts("word_codes", starts, ends)
        return WordIds(codes, self.rare_ids, self.rare_starts)

    def text_within(self, starts: Integers, ends: Integers) -> tuple[WordIds, Tables, Stream]:
        """What `restore_text` takes, for the blocks that hold these ranges of words."""
        if len(starts) > _MOST_CHECKED_APART or self.saved.is_checked("shape_stream"):
            word_ids, stream = self.word_ids, self.shape_stream
        else:
            firsts = np.maximum(starts, 0) // TEXT_BLOCK
            lasts = np.minimum(ends // TEXT_BLOCK + 1, len(self.block_starts) - 1)
            word_ids = self.words_within(firsts * TEXT_BLOCK, lasts * TEXT_BLOCK)
            edges = self.block_starts[firsts], self.block_starts[lasts]
            stream = self.saved.in_parts("shape_stream", *edges)
        return word_ids, self._text_tables, (stream, *self.saved.file_of("shape_stream"))

    @cached_property
    def _text_tables(self) -> Tables:
        words, shapes = (self.spellings, self.spelling_starts), (self.shapes, self.shape_edges)
        return *words, *shapes, self.block_starts, self.block_positions

    def sources_starting(self, starts: Iterable[str]) -> Bytes:
        """Flag each document whose source, in NFC, has one of these starts."""
        names, documents = self._composed_sources
        flags = np.zeros(len(names), np.uint8)
        for start in starts:
            first = bisect_left(names, start)
            head = itemgetter(slice(len(start)))
            span = slice(first, bisect_right(names, start, first, key=head))
            flags[span if documents is None else documents[span]] = 1
        return flags

    @cached_property
    def _composed_sources(self) -> tuple[Sequence[str], Integers | None]:
        """The sources in NFC and in order, with the document of each if any was not in NFC."""
        if all(map(partial(is_normalized, "NFC"), self.sources)):
            return self.sources, None
        names = list(map(composed, self.sources))
        order = sorted(range(len(names)), key=names.__getitem__)
        return [names[at] for at in order], np.array(order, np.int64)

    def sources_holding(self, text: str) -> Bytes:
        """Flag each document whose source, in NFC, holds `text`. One search covers them all."""
        names, starts = self._joined_sources
        flags = np.full(len(starts), not text, np.uint8)
        found = [each.start() for each in re.finditer(re.escape(text), names)] if text else []
        flags[starts.searchsorted(found, "right") - 1] = 1
        return flags

    @cached_property
    def _joined_sources(self) -> tuple[str, Integers]:
        names = list(map(composed, self.sources))
        return "/".join(names), np.cumsum([0, *(len(each) + 1 for each in names[:-1])])

    def run_around(self, word: int) -> tuple[int, int]:
        """The first word of the run that holds this word, and its end."""
        following = int(self.run_starts.searchsorted(word, "right"))
        return int(self.run_starts[following - 1]), int(self.run_starts[following])

    def body_run(self, document: int) -> int:
        return int(self.run_documents.searchsorted(document))

    def origin(self, document: int) -> str:
        record = self.details[document][0]
        return self.sources[document].removesuffix("" if record is None else f"#{record}")
