"""How indexing grows: ten copies of the corpus, 100,000 tiny files, and one 1 GB file."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmarks.corpus import Corpus, files
from benchmarks.measure import FOUND_OR_NOT, memory
from benchmarks.report import Table, duration, megabytes
from benchmarks.server import environment, executable
from benchmarks.workload import Workload


def copies(corpus: Corpus, folder: Path, count: int) -> None:
    for number in range(count):
        shutil.copytree(corpus.folder, folder / str(number))


def tiny_files(corpus: Corpus, folder: Path) -> None:
    for number, row in enumerate(islice(cycle(corpus.rows(20)), 100_000)):
        (folder / str(number // 1000)).mkdir(exist_ok=True)
        (folder / str(number // 1000) / f"{number}.txt").write_text(row, encoding="utf-8")


def one_large_file(corpus: Corpus, folder: Path) -> None:
    with (folder / "large.txt").open("wb") as large:
        for path in cycle(files(corpus.folder)):
            large.write(path.read_bytes())
            if large.tell() >= 10**9:
                return


SHAPES: dict[str, Callable[[Corpus, Path], None]] = {
    "The corpus": lambda corpus, folder: copies(corpus, folder, 1),
    "Ten copies": lambda corpus, folder: copies(corpus, folder, 10),
    "100,000 files of 20 words": tiny_files,
    "One 1 GB file": one_large_file,
}


def run(workload: Workload) -> Iterator[Table]:
    rows = []
    for name, fill in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
            fill(workload.corpus, Path(folder))
            command = [executable("fuzzy-client"), "search", folder, workload.phrases[0], "0.75"]
            runs = [_watch([*command, "--data-dir", cache]) for _ in range(2)]
            sizes = [
                sum(path.stat().st_size for path in files(Path(each))) for each in (folder, cache)
            ]
        figures = [text for seconds, peak in runs for text in (duration(seconds), megabytes(peak))]
        rows.append([name, *map(megabytes, sizes), *figures])
    header = [
        "Input",
        "Text",
        "Index",
        "First run",
        "Its peak memory",
        "Second run",
        "Its peak memory",
    ]
    yield Table("Scale, with no server", header, rows)


def _watch(command: list[str]) -> tuple[float, int]:
    """Seconds taken, and the peak of the summed RSS of the command's processes."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, env=environment()) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, memory([process, *process.children(recursive=True)]))
            time.sleep(0.05)
    if process.returncode not in FOUND_OR_NOT:
        raise RuntimeError(f"fuzzy-client exited with status {process.returncode}")
    return time.perf_counter() - start, peak
