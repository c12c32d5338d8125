"""How indexing grows: ten copies of the corpus, 100,000 tiny files, and one 1 GB file."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks import shapes
from benchmarks.corpus import files
from benchmarks.measure import FOUND_OR_NOT, memory
from benchmarks.report import Table, duration, megabytes
from benchmarks.workload import Shape, Workload
from tests.harness.server import environment, executable

SHAPES: dict[str, Shape] = {
    "The corpus": partial(shapes.copies, count=1),
    "Ten copies": shapes.copies,
    "100,000 files of 20 words": shapes.tiny_files,
    "One 1 GB file": shapes.one_large_file,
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
