"""The same text in other shapes. Each function fills an empty folder."""

import json
import shutil
from itertools import cycle, islice
from pathlib import Path

from benchmarks.corpus import Corpus, files

TINY_WORDS = 20


def copies(corpus: Corpus, folder: Path, count: int = 10) -> None:
    for number in range(count):
        shutil.copytree(corpus.folder, folder / str(number))


def tiny_files(corpus: Corpus, folder: Path) -> None:
    for number, row in enumerate(islice(cycle(corpus.rows(TINY_WORDS)), 100_000)):
        (folder / str(number // 1000)).mkdir(exist_ok=True)
        (folder / str(number // 1000) / f"{number}.txt").write_text(row, encoding="utf-8")


def tiny_records(corpus: Corpus, folder: Path) -> None:
    with (folder / "records.jsonl").open("w", encoding="utf-8") as file:
        for number, row in enumerate(corpus.rows(TINY_WORDS)):
            print(json.dumps({"id": str(number), "text": row}), file=file)


def one_large_file(corpus: Corpus, folder: Path) -> None:
    with (folder / "large.txt").open("wb") as large:
        for path in cycle(files(corpus.folder)):
            large.write(path.read_bytes())
            if large.tell() >= 10**9:
                return
