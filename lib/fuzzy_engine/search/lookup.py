"""Finds where a phrase may be from by looking up its seeds and rare words, with no scan."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fuzzy_core.analysis.rarity import word_weights
from fuzzy_core.arrays import Ids, Integers
from fuzzy_core.matches import Hit
from fuzzy_engine.kernels import lookup_kernels
from fuzzy_engine.kernels.chain_kernels import SAME
from fuzzy_engine.kernels.lookup_kernels import RUN, SEGMENT, START
from fuzzy_engine.kernels.posting_kernels import gather_terms
from fuzzy_engine.kernels.reuse_kernels import find_shared
from fuzzy_engine.kernels.word_ids import WordIds
from fuzzy_engine.kernels.word_table_kernels import ID, USES
from fuzzy_engine.protocol.lookup_messages import LikelyPlaces, LookUp, LookUpPieces
from fuzzy_engine.protocol.reuse_messages import Shared
from fuzzy_engine.search.near_spellings import near_spellings
from fuzzy_engine.segment.selection import Selection
from fuzzy_engine.segment.tokenizer import hashes_of

# So many of a phrase's rarest words vote, and a quarter of its words besides.
_VOTERS = 8
# So many cells are read for each place that is wanted.
_CELLS_A_PLACE = 4
# What two words in the phrase's order add to a window's score, in the units of `word_weights`.
_IN_ORDER = 1.5
# With this share of the best window's score, the last one given is a near copy too.
_NEAR_COPY = 0.8


class _Text(NamedTuple):
    """The stretches of a shard that are likeliest to hold a phrase; see `read_cells`."""

    stretches: Integers
    words: Ids
    edges: Integers
    slots: Integers  # for each word of the phrase, its number among the distinct ones
    uses: Integers  # of each distinct word, in the selected documents
    has_every_seed: bool
    has_more_cells: bool  # whether some that were not read had nearly the most votes


def look_up(selections: Sequence[Selection], request: LookUp) -> LikelyPlaces:
    selections = [each for each in selections if each.words]
    if not selections:
        return LikelyPlaces([], [0] * len(request.words), 0, crowded=False, has_every_seed=False)
    size, total = len(request.words), sum(each.words for each in selections)
    width = request.width or size + size // 4 + 2
    text = _read_likeliest(selections, request.words, request.most, width, near=request.near)
    bonus = 0.0 if request.width else _IN_ORDER
    weights = np.array(word_weights(text.uses.tolist(), total))
    windows, scores = lookup_kernels.best_windows(
        text.words, text.edges, text.slots, weights, bonus, width, request.most
    )
    hits, most = [], weights.sum() + bonus * (size - 1)
    for (stretch, start, end), score in zip(windows.tolist(), scores.tolist(), strict=True):
        source, _, shift = _source_of(selections, text, stretch)
        hits.append(Hit(source, start + shift, end - start, score / most))
    is_full = len(scores) == request.most and scores[-1] >= _NEAR_COPY * scores[0]
    return LikelyPlaces(
        hits,
        text.uses[text.slots].tolist(),
        total,
        crowded=is_full or text.has_more_cells,
        has_every_seed=text.has_every_seed,
    )


def look_up_pieces(selections: Sequence[Selection], request: LookUpPieces) -> list[Shared]:
    selections = [each for each in selections if each.words]
    if not selections:
        return []
    size = len(request.words)
    text = _read_likeliest(selections, request.words, request.most, size + size // 4)
    spans, places = _seeds_among(text)
    pieces = []
    # The stretches make a tiny segment, whose words are numbered as the phrase's are.
    for stretch, start, end, source_start, source_end, score in find_shared(
        text.slots,
        spans,
        np.empty(0),
        np.array([0, size]),
        WordIds.pack(text.words),
        places,
        _read_only(text.edges),
        np.ones(len(text.stretches), np.uint8),
        request.least,
        len(text.words),
        np.empty((0, 3), np.int64),
    ):
        source, run, shift = _source_of(selections, text, stretch)
        span = source_start + shift, source_end + shift
        pieces.append(Shared(source, run, start, end, *span, score / SAME))
    return pieces


def _seeds_among(text: _Text) -> tuple[Integers, Ids]:
    """Where the stretches have each seed of the phrase, as `gather_seeds` gives that."""
    ours, theirs = (
        words[:-2] << 32 | words[1:-1] << 16 | words[2:]
        for words in (text.slots, text.words.astype(np.int64))
    )
    known = text.words < len(text.uses)
    places = (known[:-2] & known[1:-1] & known[2:]).nonzero()[0]
    places = places[theirs[places].argsort(kind="stable")]
    spans = np.zeros((len(text.slots), 2), np.int64)
    spans[:-2, 0] = theirs[places].searchsorted(ours)
    spans[:-2, 1] = theirs[places].searchsorted(ours, "right")
    return spans, places.astype(np.uint32)


def _read_likeliest(
    selections: Sequence[Selection],
    words: Sequence[str],
    most: int,
    reach: int,
    *,
    near: bool = False,
) -> _Text:
    """Read around the `most` likeliest starts of the phrase, as far as `reach` on each side."""
    handles = np.array([each.handle for each in selections])
    hashes, slots = np.unique(hashes_of(words), return_inverse=True)
    rows = lookup_kernels.look_up_in_all(handles, hashes)
    uses = np.sum(list(map(_selected_uses, selections, rows)), 0)
    held = uses[slots].nonzero()[0]
    rarest = held[uses[slots[held]].argsort(kind="stable")[: _VOTERS + len(words) // 4]]
    voters = np.column_stack((rarest, slots[rarest], uses[slots[rarest]]))
    meanings = np.arange(len(hashes))
    if near:
        places, near_rows, near_uses = near_spellings(selections, handles, words, uses[slots])
        numbers = len(hashes) + np.arange(len(places))
        voters = np.concatenate((voters, np.column_stack((places, numbers, near_uses))))
        rows = np.ascontiguousarray(np.concatenate((rows, near_rows), 1))
        meanings = np.append(meanings, slots[places])
    best, has_every_seed = lookup_kernels.best_cells(
        handles, hashes[slots], slots, rows, voters, _CELLS_A_PLACE * most
    )
    votes, cells = best[:, 0], best[:, 1:]
    cells = cells[np.lexsort(cells.T[::-1])]
    return _Text(
        *lookup_kernels.read_cells(handles, cells, rows, np.append(meanings, len(hashes)), reach),
        slots,
        uses,
        has_every_seed,
        has_more_cells=len(votes) == _CELLS_A_PLACE * most and votes[-1] > _NEAR_COPY * votes[0],
    )


def _selected_uses(selection: Selection, rows: Integers) -> Integers:
    """Count the words of these rows of the word table in the selected documents alone.

    A count that took in the others would tell a caller what they hold.
    """
    segment, uses = selection.segment, rows[:, USES].copy()
    if selection.words < segment.word_count:
        (held,) = uses.nonzero()
        lists = rows[held, ID], np.arange(len(held) + 1)
        _, counts, starts = gather_terms(
            segment.postings, segment.posting_starts, *lists, selection.flags
        )
        uses[held] = np.diff(np.append(0, counts.cumsum())[starts])
    return uses


def _source_of(selections: Sequence[Selection], text: _Text, stretch: int) -> tuple[str, int, int]:
    """A stretch's source, the first word of its run there, and what to add to a place among
    `text.words` to get the word's number in that source."""
    row = text.stretches[stretch].tolist()
    segment = selections[row[SEGMENT]].segment
    document = segment.run_documents.item(row[RUN])
    opening = segment.document_starts.item(document)
    shift = row[START] - text.edges.item(stretch) - opening
    return segment.sources[document], segment.run_starts.item(row[RUN]) - opening, shift


def _read_only(array: Integers) -> Integers:
    """Mark an array read-only, as a saved one is, so that the same compiled kernel takes it."""
    array.flags.writeable = False
    return array
