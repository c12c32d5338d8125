"""Asks the shards' indexes where a phrase may be from. `find` and `verify` both start with this."""

from fuzzy_coordinator.fanout import Fanout
from fuzzy_core.matches import Hit
from fuzzy_engine.protocol.lookup_messages import LikelyPlaces, LookUp

# A scan finds a few damaged copies that the index does not, but reads all of the corpus. Past this
# many words it would take far longer than the look-up, and need the corpus in memory.
MOST_SCANNED_WORDS = 50_000_000
# One slip can leave a phrase this short with no seed and no rare word, so it is always scanned for.
SEEDLESS_WORDS = 5
# A place is worth comparing if it has this share of the best one's score. A corpus that is too
# large to scan has many faint places by chance, so a first look there needs the second share.
_LEAST_SCORE, _LEAST_SCORE_IF_LARGE = 0.25, 0.5


def look_up(
    fanout: Fanout, words: list[str], most: int, width: int = 0, *, near: bool = False
) -> LikelyPlaces:
    """The `most` likeliest places in the whole corpus; see `LookUp`."""
    answers = fanout.ask(LookUp(words, most, width, near))
    hits = sorted((hit for each in answers for hit in each.hits), key=Hit.rank)[:most]
    selected = sum(each.selected_words for each in answers)
    share = _LEAST_SCORE if near or may_scan(len(words), selected) else _LEAST_SCORE_IF_LARGE
    hits = [hit for hit in hits if hit.score >= share * hits[0].score]
    return LikelyPlaces(
        hits,
        [sum(each.uses[at] for each in answers) for at in range(len(words))],
        selected,
        crowded=any(each.crowded and each.hits[:1] and each.hits[0] in hits for each in answers),
        has_every_seed=any(each.has_every_seed for each in answers),
    )


def may_scan(phrase_words: int, corpus_words: int) -> bool:
    """Whether to scan for a phrase when the index gives no clear answer."""
    return corpus_words <= MOST_SCANNED_WORDS or phrase_words <= SEEDLESS_WORDS
