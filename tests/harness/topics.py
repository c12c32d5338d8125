"""Judges the category of a cloud against labelled texts."""

import csv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fuzzy_coordinator.topics.categories import categorize
from fuzzy_core.analysis.analyzers import ANALYZERS
from fuzzy_core.analysis.term import is_telling

STANDARD = ANALYZERS["standard"]
CLASSES = {"1": "person", "3": "person", "13": "person", "8": "animal", "9": "music", "10": "book"}
CLASSES |= {"4": "location", "5": "location", "11": "location", "14": "film or TV"}


def category_of(text: str) -> str:
    counts = Counter(filter(is_telling, STANDARD.words(text)))
    return categorize(sorted(counts, key=lambda word: (-counts[word], word)))[0]


def judge(path: Path) -> Iterator[tuple[str, str]]:
    """The right category and ours, for each row whose class has one."""
    with path.open(encoding="utf-8", newline="") as file:
        yield from (
            (CLASSES[key], category_of(text)) for key, text in csv.reader(file) if key in CLASSES
        )
