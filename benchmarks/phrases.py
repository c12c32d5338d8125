"""Quote a corpus the way people do: nearly right."""

import random

from benchmarks.corpus import Corpus
from tests.harness.misquotes import misquote

# No text has these bigrams, so a search visits every shard and does no work there.
EMPTY = "ꙮꙮꙮ"


def draw_phrases(corpus: Corpus, count: int, rng: random.Random) -> list[str]:
    """Misquotations of passages of 3 to 12 words."""
    return [" ".join(misquote(corpus.passage(rng.randint(3, 12), rng), rng)) for _ in range(count)]
