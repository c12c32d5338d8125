"""Divides what documents share into stretches, each of which holds one text or a part of one.

The *depth* of a word is the number of pairs that cover it. Where two texts meet on a page, few
pairs cross from one to the other, so the depth has a valley.
"""

import numpy as np

from fuzzy_coordinator.reprints.printings import Flags
from fuzzy_core.arrays import Integers
from fuzzy_core.cancellation import stop_if_cancelled

# An alignment can run past its text's end by chance, so this much of each end adds no depth.
_MARGIN = 5
# A pair can cross this many words that do not match. A wider valley is itself shared text.
_WIDEST_GAP = 40
# A valley divides a stretch if `_DEEP_SHARE` of the stretch is `_DEEP` times as deep as the valley.
# Two famous lines in a story are deep too, but they are a small part of it.
_DEEP_SHARE, _DEEP = 2 / 3, 2


def find_bridges(pairs: Integers, documents: Integers) -> Integers:
    """Find the gaps after which two documents resume matching each other, as spans.

    One of the documents is damaged there, so the gap is no sign that a text ends.
    """
    owners = documents[:, 0].searchsorted(pairs[:, :, 0], "right")
    order = np.lexsort((pairs[:, 0, 0], *owners.T))
    pairs, owners = pairs[order], owners[order]
    gaps = np.stack((pairs[:-1, :, 1], pairs[1:, :, 0]), axis=2)
    shorter, longer = np.sort(np.diff(gaps)[:, :, 0]).T
    lengths = np.diff(pairs[:, 0])[:, 0]
    bridged = (
        (owners[:-1] == owners[1:]).all(axis=1)
        & (shorter >= 0)
        & (longer - shorter <= _WIDEST_GAP)
        & (longer <= lengths[:-1] + lengths[1:])
    )
    bridges: Integers = gaps[bridged].reshape(-1, 2)
    return bridges


def find_stretches(spans: Integers, bridges: Integers) -> Integers:
    """Divide the words that `spans` cover into stretches, cutting where few spans cross.

    Returns the stretches in order, with no overlap. Bridges add depth only to covered words.
    """
    margins = np.minimum(_MARGIN, (spans[:, 1] - spans[:, 0] - 1) // 2)
    layers = spans + np.outer(margins, (1, -1)), np.add(bridges, (-_MARGIN, _MARGIN))
    edges = np.unique(np.concatenate(layers))
    covered, bridged = (_depths(edges, each) for each in layers)
    kept, floors = covered > 0, [np.empty((0, 2), np.int64)]
    depths = np.where(kept, covered + bridged, 0)
    level = 1
    while _DEEP * level <= depths.max():
        stop_if_cancelled()
        for low, high in (valleys := _valleys(edges, depths, kept, level)).tolist():
            kept[low:high] = False
        floors.append(edges[valleys] + (2 * _MARGIN, -2 * _MARGIN))
        level += 1 + level // 4
    wide = np.concatenate(floors)
    wide = wide[wide[:, 1] - wide[:, 0] + 2 * _MARGIN > _WIDEST_GAP]
    found = np.concatenate((edges[_true_ranges(kept)], wide))
    found = found[found[:, 0].argsort()]
    middles = (found[:-1, 1] + found[1:, 0]) // 2
    found += (-_MARGIN, _MARGIN)
    found[:-1, 1] = np.minimum(found[:-1, 1], middles)
    found[1:, 0] = np.maximum(found[1:, 0], middles)
    return found


def _depths(edges: Integers, spans: Integers) -> Integers:
    """Count the spans that cover each interval between one of `edges` and the next."""
    starts, ends = (np.sort(each).searchsorted(edges[:-1], "right") for each in spans.T)
    return starts - ends


def _valleys(edges: Integers, depths: Integers, kept: Flags, level: int) -> Integers:
    """Find the valleys no deeper than `level` that divide a stretch, as index ranges in `edges`."""
    deep = np.append(0, (np.diff(edges) * (depths >= _DEEP * level)).cumsum())
    stretches, hills = _true_ranges(kept), _true_ranges(kept & (depths > level))
    hills = hills[deep[hills[:, 1]] > deep[hills[:, 0]]]
    owners = stretches[:, 0].searchsorted(hills[:, 0], "right") - 1
    lows, highs = stretches[owners].T
    margins = 2 * _MARGIN * np.bincount(owners)[owners]
    divided = deep[highs] - deep[lows] + margins >= _DEEP_SHARE * (
        edges[highs] - edges[lows] + 2 * _MARGIN
    )
    between = np.column_stack((hills[:-1, 1], hills[1:, 0]))
    valleys: Integers = between[(owners[:-1] == owners[1:]) & divided[1:]]
    return valleys


def _true_ranges(flags: Flags) -> Integers:
    """Return the start and end of each sequence of consecutive true flags."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def cut_pairs(pairs: Integers, stretches: Integers) -> tuple[Integers, Integers]:
    """Cuts pairs into pieces whose two spans each lie in one stretch.

    Returns the pieces, and the index of each one's pair. The shape of pairs is (n, 2, 2).
    """
    origins = np.arange(len(pairs))
    for side in range(2):
        firsts = stretches[:, 1].searchsorted(pairs[:, side, 0], "right")
        counts = stretches[:, 0].searchsorted(pairs[:, side, 1]) - firsts
        rows = np.arange(len(pairs)).repeat(counts)
        bounds = stretches[np.arange(len(rows)) + (firsts - counts.cumsum() + counts)[rows]]
        own, other = pairs[rows, side], pairs[rows, 1 - side]
        pairs = np.empty((len(rows), 2, 2), np.int64)
        pairs[:, side] = own.clip(bounds[:, :1], bounds[:, 1:])
        shares = (pairs[:, side] - own[:, :1]) / np.diff(own)
        pairs[:, 1 - side] = other[:, :1] + np.rint(shares * np.diff(other))
        # Drop very short pieces, which come only from cutting the other span in proportion.
        kept = (np.diff(pairs).min(axis=(1, 2)) > 2 * _MARGIN) | (np.diff(shares)[:, 0] > 0.5)
        pairs, origins = pairs[kept], origins[rows[kept]]
    return pairs, origins
