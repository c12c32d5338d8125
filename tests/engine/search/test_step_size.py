"""The work between two chances to cancel is bounded."""

import random

from fuzzy_client import Client
from fuzzy_engine.search import passages


def test_a_step_holds_few_windows_whatever_the_slack(monkeypatch):
    rng, held, unbeaten = random.Random(1), [], passages.unbeaten
    words = ["".join(rng.choices("etaoinshrdlu", k=5)) for _ in range(40_000)]

    def counting(starts, *rest):
        held.append(len(starts))
        return unbeaten(starts, *rest)

    monkeypatch.setattr(passages, "unbeaten", counting)
    with Client.from_texts(" ".join(words)) as local:
        best, *_ = local.search(" ".join(words[30_000:30_030]), top=10_000, slack=20)
    assert (best.word, best.score) == (30_000, 1)
    assert max(held) < 300_000 < sum(held)
