"""An immutable, searchable set of documents, and its layout as bytes."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from operator import itemgetter
from typing import Any
from unicodedata import is_normalized

import numpy as np
from numpy.typing import NDArray

from fuzzy_core.analysis.analyzers import ANALYZERS, Analyzer
from fuzzy_core.arrays import Bytes, Ids, Integers, NarrowIds
from fuzzy_documents.globs import composed
from fuzzy_engine.kernels.intrinsics import LANES
from fuzzy_engine.kernels.letter_kernels import describe_words
from fuzzy_engine.kernels.seed_kernels import hash_words
from fuzzy_engine.kernels.shape_kernels import Stream, Tables
from fuzzy_engine.kernels.signature_kernels import (
    NARROW_LANES,
    WIDE_LANES,
    build_masks,
    build_units,
)
from fuzzy_engine.kernels.word_ids import COMMON, WordIds
from fuzzy_engine.mapping import file_of
from fuzzy_engine.segment.aside_table import AsideTable
from fuzzy_engine.segment.field_table import FieldTable
from fuzzy_engine.segment.vocabulary import Vocabulary

# A posting has 16 bits for its document.
MOST_DOCUMENTS = 1 << 16

_ALIGNMENT = 64


@dataclass(frozen=True, eq=False)
class Segment:
    """Documents in order of source. Their text is joined as `runs` describes."""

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
    # The rest come last, so that they can be paged out.
    shape_stream: Bytes
    postings: Ids  # see `posting_kernels`
    seed_starts: Ids  # see `seed_kernels`
    seed_places: Ids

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
        """Of the words that have these hashes, with -1 for each that it lacks."""
        order = self._ids_by_hash
        ids = order.take(self.word_hashes.searchsorted(hashes, sorter=order), mode="clip")
        return np.where(self.word_hashes[ids] == hashes, ids, -1)

    @cached_property
    def _ids_by_hash(self) -> Integers:
        return self.word_hashes.argsort()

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

    @cached_property
    def stored_text(self) -> tuple[WordIds, Tables, Stream]:
        words, shapes = (self.spellings, self.spelling_starts), (self.shapes, self.shape_edges)
        tables = *words, *shapes, self.block_starts, self.block_positions
        return self.word_ids, tables, (self.shape_stream, *file_of(self.shape_stream))

    def prepare(self) -> None:
        """Work out now what the first query would otherwise wait for."""
        _ = self.sources, self.masks, self.narrow_masks, self.bigram_by_key

    @property
    def cold_bytes(self) -> int:
        cold = self.shape_stream, self.postings, self.seed_starts, self.seed_places
        return sum(each.nbytes for each in cold)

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

    def serialize(self) -> Iterator[bytes | memoryview]:
        """The length of a JSON header, the header, then each array on a 64-byte boundary."""
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        layout = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
        header = json.dumps(layout).encode()
        parts = [len(header).to_bytes(8, "little") + header]
        for part in parts + [array.reshape(-1).view(np.uint8).data for array in arrays.values()]:
            yield part
            yield bytes(-len(part) % _ALIGNMENT)

    @classmethod
    def view(cls, data: bytes | memoryview) -> "Segment":
        """The segment whose arrays are read-only views of `data`."""
        offset = 8 + int.from_bytes(data[:8], "little")
        arrays: dict[str, Any] = {}
        for name, (dtype, shape) in json.loads(bytes(data[8:offset])).items():
            offset += -offset % _ALIGNMENT
            arrays[name] = np.ndarray(shape, dtype, data, offset)
            offset += arrays[name].nbytes
        return cls(**arrays)
