"""Finds the words that are a few edits from another, and then their places."""

from collections.abc import Mapping, Sequence

import numpy as np

from fuzzy_engine.kernels.letter_kernels import describe_words, flag_near
from fuzzy_engine.kernels.posting_kernels import gather_terms
from fuzzy_engine.kernels.word_kernels import find_words
from fuzzy_engine.protocol.keyword_messages import NearWords
from fuzzy_engine.search.windows import Windows
from fuzzy_engine.segment.selection import Selection
from fuzzy_engine.segment.tokenizer import as_vocabulary


def near_words(selections: Sequence[Selection], request: NearWords) -> dict[str, tuple[int, int]]:
    from rapidfuzz import distance, process

    scorer = (distance.OSA if request.typed else distance.Levenshtein).distance
    letters, length = (each.item() for each in describe_words(*as_vocabulary([request.word])))
    found: dict[str, tuple[int, int]] = {}
    for selection in selections:
        segment = selection.segment
        ids = flag_near(*segment.letter_sets, letters, length, request.edits).nonzero()[0]
        words = segment.vocabulary.spell(ids.astype(np.uint32))
        near = process.extract(
            request.word, words, scorer=scorer, score_cutoff=request.edits, limit=None
        )
        ids = ids[[index for _, _, index in near]]
        _, counts, starts = gather_terms(
            segment.postings, segment.posting_starts, ids, np.arange(len(ids) + 1), selection.flags
        )
        totals = np.diff(np.append(0, counts.cumsum())[starts]).tolist()
        for (word, edits, _), total in zip(near, totals, strict=True):
            if total:  # or it is only in deleted documents, or in titles
                found[word] = edits, found.get(word, (0, 0))[1] + int(total)
    least = min((edits for edits, _ in found.values()), default=0)
    return {word: each for word, each in found.items() if each[0] == least or not request.typed}


class Spellings:
    """Some spellings of a word, each with its score, whose places can be found in a segment."""

    def __init__(self, scores: Mapping[str, float]) -> None:
        self._words, self._scores = list(scores), np.array(list(scores.values()))

    def find(self, selection: Selection, start: int, limit: int) -> tuple[Windows, int]:
        """Find up to `limit` places from `start` on, and give the word up to which that is all."""
        segment = selection.segment
        ids, starts = segment.vocabulary.find(self._words, "word")
        order, scores = ids.argsort(), self._scores[starts[1:] > starts[:-1]]
        places, which, stop = find_words(
            segment.word_ids,
            segment.masks,
            segment.signatures,
            segment.run_starts,
            selection.run_flags,
            ids[order],
            start,
            selection.end,
            limit,
        )
        return Windows(places, places + 1, scores[order[which]]), stop
