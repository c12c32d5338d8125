"""A folder of text as the peers see it. Independent of the product, so it cannot favour it."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

_SOLO = "\u3040-\u30ff\u4e00-\u9fff"  # kana and Han, which are written without spaces
WORD = re.compile(rf"[^\W_{_SOLO}]+|[{_SOLO}]")


def files(folder: Path) -> list[Path]:
    """Every file under `folder`, in an order that keeps seeded runs repeatable."""
    return sorted(path for path in folder.rglob("*") if path.is_file())


class Corpus:
    """Each visible text file as lower-case words joined by single spaces."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.size = 0  # bytes of the original text
        self.documents: list[str] = []
        self.paths: list[Path] = []  # beside `documents`
        for path in files(folder):
            if any(part.startswith(".") for part in path.relative_to(folder).parts):
                continue
            data = path.read_bytes()
            if b"\0" not in data and (words := WORD.findall(data.decode(errors="replace").lower())):
                self.size += len(data)
                self.paths.append(path)
                self.documents.append(" ".join(words))
        self.lengths = [document.count(" ") + 1 for document in self.documents]

    def commonest(self, count: int) -> list[str]:
        words = Counter(chain.from_iterable(map(str.split, self.documents)))
        return [word for word, _ in words.most_common(count)]

    def passage(self, length: int, rng: random.Random) -> list[str]:
        return self.words(*self.place(length, rng), length)

    def place(self, length: int, rng: random.Random, but: int | None = None) -> tuple[int, int]:
        """A document and a word where `length` words follow, each place being equally likely."""
        starts = [max(0, words - length + 1) * (at != but) for at, words in enumerate(self.lengths)]
        if not any(starts):
            raise ValueError(f"no text file under {self.folder} has {length} words")
        (chosen,) = rng.choices(range(len(starts)), weights=starts)
        return chosen, rng.randrange(starts[chosen])

    def words(self, document: int, start: int, length: int) -> list[str]:
        return self.documents[document].split(" ", start + length)[start : start + length]

    def rows(self, length: int) -> Iterator[str]:
        """The text cut into runs of `length` words."""
        for document in self.documents:
            words = document.split(" ")
            for start in range(0, len(words), length):
                yield " ".join(words[start : start + length])
