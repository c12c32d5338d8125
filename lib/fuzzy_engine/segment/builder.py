"""Builds a segment from documents."""

import heapq
import json
from collections.abc import Iterable
from itertools import chain
from operator import attrgetter

import numpy as np

from fuzzy_core.analysis.analyzers import Analyzer
from fuzzy_core.arrays import Bytes, Integers, view_bytes
from fuzzy_core.cancellation import stop_if_cancelled
from fuzzy_documents.documents import Document
from fuzzy_engine.kernels import signature_kernels
from fuzzy_engine.kernels.intrinsics import LANES
from fuzzy_engine.kernels.posting_kernels import build_postings
from fuzzy_engine.kernels.seed_kernels import build_seeds, hash_words
from fuzzy_engine.kernels.signature_kernels import ROWS
from fuzzy_engine.kernels.text_kernels import count_positions, number_bigrams
from fuzzy_engine.kernels.word_ids import WordIds
from fuzzy_engine.kernels.word_table_kernels import build_word_table
from fuzzy_engine.protocol.messages import SegmentPlace
from fuzzy_engine.segment import tokenizer
from fuzzy_engine.segment.aside_table import tabulate
from fuzzy_engine.segment.field_table import tabulate_fields
from fuzzy_engine.segment.layout import MOST_DOCUMENTS, SegmentArrays
from fuzzy_engine.segment.runs import Runs, hide, lay_out
from fuzzy_engine.segment.shapes import ShapeWriter
from fuzzy_engine.segment.signatures import build_signatures
from fuzzy_engine.segment.vocabulary import order_words

_LONG = 1 << 20  # characters


def build_segment(documents: Iterable[Document], analyzer: Analyzer) -> SegmentArrays:
    """Build a segment from one or more documents, whose sources must differ."""
    ordered = sorted(documents, key=attrgetter("source"))
    assert len(ordered) <= MOST_DOCUMENTS
    runs = lay_out(ordered)
    text = runs.text
    # Unless the caller keeps them, this frees the strings, which take up to four times the text.
    ordered = [
        document._replace(text="") if len(document.text) > _LONG else document
        for document in ordered
    ]

    numbering, shapes = tokenizer.Numbering(), ShapeWriter(text)
    run_starts = np.zeros(len(runs.offsets), np.int64)
    for offset, piece, edges in tokenizer.pieces(hide(text, runs.hidden), analyzer):
        stop_if_cancelled()
        ids, originals = tokenizer.number_words(piece, edges)
        numbering.add(ids, cleaned := tokenizer.clean(originals, analyzer))
        edges += offset
        shapes.add(edges, ids, originals, cleaned)
        run_starts += np.searchsorted(edges[::2], runs.offsets)
    first_runs = runs.documents.searchsorted(np.arange(len(ordered) + 1))
    document_starts, words = run_starts[first_runs], run_starts[-1]
    block_positions = count_positions(text, shapes.close())
    run_positions = count_positions(text, runs.offsets)
    run_origins, run_documents = _origins(runs, run_positions[first_runs]), runs.documents
    del runs, text, piece  # before the arrays below take as much again
    stored = shapes.finish()

    # Titles are in no window, but their words need ids for the postings.
    titles = [analyzer.words(document.title) if document.title else [] for document in ordered]
    titled = list(chain.from_iterable(titles))
    numbering.add(np.arange(len(titled), dtype=np.uint32), tokenizer.as_vocabulary(titled)[0])
    ids, spellings, word_counts = numbering.finish()
    word_ids, title_lengths = ids[:words], np.array(list(map(len, titles)))

    spelling_starts = tokenizer.spelling_starts(spellings)
    wide_ids, bigram_keys = number_bigrams(spellings)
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
    aside_rows, aside_labels = tabulate(ordered)
    field_text, field_starts = tabulate_fields(ordered)
    word_hashes = hash_words(spellings, spelling_starts)
    seed_starts, seed_places = build_seeds(word_ids, word_hashes)
    body_counts = word_counts - np.bincount(ids[words:], minlength=len(word_counts))
    word_table, word_blocks = build_word_table(word_ids, word_hashes, body_counts)
    packed = WordIds.pack(word_ids)
    del ids, word_ids
    signatures, floor_levels = build_signatures(packed, masks)
    return SegmentArrays(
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
        aside_rows=aside_rows,
        aside_labels=_json_array(aside_labels),
        postings=postings,
        posting_starts=posting_starts,
        title_lengths=title_lengths,
        source_list=_json_array([document.source for document in ordered]),
        detail_list=_json_array([(each.id, each.title, each.url) for each in ordered]),
        field_text=field_text,
        field_starts=field_starts,
        shapes=stored.shapes,
        shape_edges=stored.edges,
        shape_stream=stored.stream,
        block_starts=stored.block_starts,
        block_positions=block_positions,
        seed_starts=seed_starts,
        seed_places=seed_places,
        word_table=word_table,
        word_blocks=word_blocks,
    )


def build_in_memory(documents: Iterable[Document], analyzer: Analyzer) -> SegmentPlace:
    data = b"".join(build_segment(documents, analyzer).serialize())
    return SegmentPlace("", 0, len(data), 0, data)


def _origins(runs: Runs, document_positions: Integers) -> Integers:
    """Say where in its document each run's text stands. It has no rows if all runs are bodies."""
    if len(runs.documents) < len(document_positions):
        return document_positions[:0]
    return count_positions(runs.text, runs.originals) - document_positions[runs.documents]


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
    """Choose a row of the wide masks for each bigram.

    The commonest get a row each, and the others share as many again.
    """
    rows, ranks = np.zeros(len(commonest) + 1, np.int64), np.arange(len(commonest))
    rows[commonest] = ranks % ROWS + ROWS * (ranks >= ROWS)
    return rows


def _json_array(value: object) -> Bytes:
    return view_bytes(json.dumps(value, separators=(",", ":")).encode())
