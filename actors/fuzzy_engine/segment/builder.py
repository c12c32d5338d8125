"""Builds a segment from documents."""

import contextlib
import heapq
import json
from collections.abc import Iterable
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
import zstandard

from fuzzy_engine.analysis.analyzers import Analyzer
from fuzzy_engine.arrays import Bytes, Integers, view_bytes
from fuzzy_engine.cancellation import stop_if_cancelled
from fuzzy_engine.kernels import signature_kernels, text_kernels
from fuzzy_engine.kernels.intrinsics import LANES
from fuzzy_engine.kernels.posting_kernels import build_postings
from fuzzy_engine.kernels.seed_kernels import build_seeds, hash_words
from fuzzy_engine.kernels.signature_kernels import ROWS
from fuzzy_engine.kernels.text_kernels import TEXT_BLOCK
from fuzzy_engine.kernels.word_ids import WordIds
from fuzzy_engine.protocol.messages import SegmentPlace
from fuzzy_engine.segment import tokenizer
from fuzzy_engine.segment.aside_table import tabulate
from fuzzy_engine.segment.field_table import tabulate_fields
from fuzzy_engine.segment.layout import MOST_DOCUMENTS, Segment
from fuzzy_engine.segment.runs import Runs, hide, lay_out
from fuzzy_engine.segment.signatures import build_signatures
from fuzzy_engine.segment.vocabulary import order_words
from fuzzy_engine.sources.documents import Document

_DICTIONARY_BYTES, _DICTIONARY_SAMPLES = 32 << 10, 400
_LONG = 1 << 20  # characters
_BLOCKS_AT_ONCE = 4096


def build_segment(documents: Iterable[Document], analyzer: Analyzer) -> Segment:
    """A segment of one or more documents, whose sources differ."""
    ordered = sorted(documents, key=attrgetter("source"))
    assert len(ordered) <= MOST_DOCUMENTS
    runs = lay_out(ordered)
    text = runs.text
    # Unless the caller keeps them, this frees the strings, which take up to four times the text.
    ordered = [
        document._replace(text="") if len(document.text) > _LONG else document
        for document in ordered
    ]

    numbering = tokenizer.WordNumbering(analyzer)
    run_starts = np.zeros(len(runs.offsets), np.int64)
    block_starts = []
    words = 0
    for offset, piece, edges in tokenizer.pieces(hide(text, runs.hidden), analyzer):
        stop_if_cancelled()
        numbering.add(piece, edges)
        starts = edges[::2] + offset
        run_starts += np.searchsorted(starts, runs.offsets)
        block_starts.append(starts[-words % TEXT_BLOCK :: TEXT_BLOCK].copy())
        words += len(starts)
    first_runs = runs.documents.searchsorted(np.arange(len(ordered) + 1))
    document_starts = run_starts[first_runs]
    # The first block takes in whatever comes before the first word.
    block_offsets = np.concatenate(([0], np.concatenate(block_starts)[1:], [len(text)]))
    # Titles are in no window, but their words need ids for the postings.
    titles = [analyzer.words(document.title) if document.title else [] for document in ordered]
    numbering.add_cleaned(list(chain.from_iterable(titles)))
    ids, spellings, word_counts = numbering.finish()
    word_ids, title_lengths = ids[:words], np.array(list(map(len, titles)))

    spelling_starts = tokenizer.spelling_starts(spellings)
    wide_ids, bigram_keys = text_kernels.number_bigrams(spellings)
    bigram_ids = wide_ids.astype(np.uint16) if len(bigram_keys) <= 1 << 16 else wide_ids
    uses = word_counts.repeat(np.diff(spelling_starts))
    counts = np.bincount(bigram_ids, uses, len(bigram_keys)).astype(np.int64)
    commonest = np.argsort(-counts[1:], kind="stable") + 1
    bigram_rows = _balance_rows(counts, commonest, ROWS)
    masks = signature_kernels.build_masks(bigram_ids, spelling_starts, bigram_rows, LANES)
    postings, posting_starts = build_postings(word_ids, document_starts, len(spelling_starts) - 1)
    if title_lengths.any():
        title_starts = np.append(0, title_lengths.cumsum())
        more, more_starts = build_postings(ids[words:], title_starts, len(spelling_starts) - 1)
        posting_starts = np.concatenate((posting_starts, more_starts[1:] + len(postings)))
        postings = np.concatenate((postings, more))
    dictionary, frames, frame_starts = _compress(text, block_offsets)
    run_positions, block_positions = _positions(text, runs.offsets), _positions(text, block_offsets)
    run_origins = _origins(runs, run_positions[first_runs])
    run_documents, hidden_edges = runs.documents, runs.hidden
    del runs, text, piece  # before the signatures take as much again
    aside_rows, aside_labels = tabulate(ordered)
    field_text, field_starts = tabulate_fields(ordered)
    seed_starts, seed_places = build_seeds(word_ids, hash_words(spellings, spelling_starts))
    signatures, floor_levels = build_signatures(word_ids, masks)
    packed = WordIds.pack(word_ids)
    return Segment(
        analyzer_name=view_bytes(analyzer.name.encode()),
        word_codes=packed.codes,
        rare_ids=packed.rare,
        rare_starts=packed.rare_starts,
        spellings=spellings,
        spelling_starts=spelling_starts,
        word_order=order_words(spellings, spelling_starts),
        bigram_ids=bigram_ids,
        bigram_keys=bigram_keys,
        bigram_rows=bigram_rows,
        narrow_rows=_balance_rows(counts, commonest, ROWS // 2),
        wide_rows=_wide_rows(commonest),
        signatures=signatures,
        floor_levels=floor_levels,
        document_starts=document_starts,
        run_starts=run_starts,
        run_positions=run_positions,
        run_documents=run_documents,
        run_origins=run_origins,
        hidden_edges=hidden_edges,
        aside_rows=aside_rows,
        aside_labels=_json_array(aside_labels),
        postings=postings,
        posting_starts=posting_starts,
        title_lengths=title_lengths,
        source_list=_json_array([document.source for document in ordered]),
        detail_list=_json_array([(each.id, each.title, each.url) for each in ordered]),
        field_text=field_text,
        field_starts=field_starts,
        text_dictionary=view_bytes(dictionary),
        text_blocks=frames,
        block_starts=frame_starts,
        block_positions=block_positions,
        seed_starts=seed_starts,
        seed_places=seed_places,
    )


def build_in_memory(documents: Iterable[Document], analyzer: Analyzer) -> SegmentPlace:
    data = b"".join(build_segment(documents, analyzer).serialize())
    return SegmentPlace("", 0, len(data), 0, data)


def _positions(text: Bytes, offsets: Integers) -> Integers:
    return text_kernels.count_positions(text, np.zeros_like(offsets), offsets)


def _origins(runs: Runs, document_positions: Integers) -> Integers:
    """Where in its document each run's original stands. No rows if there are only bodies."""
    if len(runs.documents) < len(document_positions):
        return document_positions[:0]
    return _positions(runs.text, runs.originals) - document_positions[runs.documents]


def _balance_rows(bigram_counts: Integers, commonest: Integers, count: int) -> Integers:
    """Give each bigram, commonest first, to the row that is least used so far."""
    rows = np.zeros(len(bigram_counts), np.int64)
    loads = [(0, row) for row in range(count)]
    for bigram in commonest:
        load, row = loads[0]
        rows[bigram] = row
        heapq.heapreplace(loads, (load + int(bigram_counts[bigram]), row))
    return rows


def _wide_rows(commonest: Integers) -> Integers:
    """The commonest bigrams get a row each, and the others share as many again."""
    rows, ranks = np.zeros(len(commonest) + 1, np.int64), np.arange(len(commonest))
    rows[commonest] = ranks % ROWS + ROWS * (ranks >= ROWS)
    return rows


def _compress(text: Bytes, offsets: Integers) -> tuple[bytes, Bytes, Integers]:
    """A zstd dictionary, which makes up for how small blocks are; their frames; and the starts."""
    dictionary = b""
    if step := len(offsets) // _DICTIONARY_SAMPLES:
        samples: list[Any] = [text[start : start + 2_000].tobytes() for start in offsets[:-1:step]]
        with contextlib.suppress(zstandard.ZstdError):  # it finds nothing to learn in some text
            dictionary = zstandard.train_dictionary(
                _DICTIONARY_BYTES, samples, k=256, d=8, f=16, steps=1, split_point=1.0, level=1
            ).as_bytes()
    compressor = zstandard.ZstdCompressor(1, zstandard.ZstdCompressionDict(dictionary))
    # One call for many blocks: taking the GIL back after each would stall behind other threads.
    spans = np.column_stack((offsets[:-1], np.diff(offsets))).astype(np.uint64)
    joined, starts = bytearray(), [0]
    for first in range(0, len(spans), _BLOCKS_AT_ONCE):
        some = spans[first : first + _BLOCKS_AT_ONCE].tobytes()
        frames = compressor.multi_compress_to_buffer(zstandard.BufferWithSegments(text.data, some))
        for index in range(len(frames)):
            joined += frames[index].tobytes()
            starts.append(len(joined))
    return dictionary, np.frombuffer(memoryview(joined).toreadonly(), np.uint8), np.array(starts)


def _json_array(value: object) -> Bytes:
    return view_bytes(json.dumps(value, separators=(",", ":")).encode())
