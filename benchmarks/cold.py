"""What `find` and `verify` cost when none of the index is in memory. It needs Linux.

Run `python -m benchmarks.cold DIR`, on a folder of plain text. The index is built, dropped from the
page cache, and served again.
"""

import argparse
import os
import random
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.corpus import files
from benchmarks.measure import memory, timed
from benchmarks.releases import Inputs
from benchmarks.report import Table, duration, megabytes
from fuzzy_client import Client
from tests.harness.server import Server


def drop_from_cache(paths: list[Path]) -> None:
    for path in paths:
        with path.open("rb") as file:
            os.fsync(file.fileno())  # only clean pages can be dropped
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def bytes_read(server: Server) -> int:
    """From the disk, by all of a server's processes, for any file."""
    return sum(each.io_counters().read_bytes for each in server.processes())


def measure(folder: Path, data: Path, calls: int, rng: random.Random) -> Table:
    inputs = Inputs(files(folder), rng)
    phrases = [inputs.sought() for _ in range(calls + 1)]
    Server(folder, "--data-dir", data).stop()
    text, index = (sum(path.stat().st_size for path in files(each)) for each in (folder, data))
    drop_from_cache(files(data))
    starting, server = timed(lambda: Server(folder, "--data-dir", data))
    with server, Client(server.address) as client:
        before = memory(server.processes(), "pss")
        first, _ = timed(lambda: client.find(phrases.pop()))
        opening = bytes_read(server)
        seconds = sorted(
            timed(lambda p=phrase, n=turn: client.find(p) if n % 2 else list(client.verify([p])))[0]
            for turn, phrase in enumerate(phrases)
        )
        grown, later = memory(server.processes(), "pss") - before, bytes_read(server) - opening
    rows = [
        ["Starting; the first answer", f"{duration(starting)}; {duration(first)}"],
        ["Read up to then", f"{megabytes(opening)}, {opening / index:.1%} of the index"],
        [f"{calls} calls: the median", duration(median(seconds))],
        ["Their 95th percentile", duration(seconds[len(seconds) * 19 // 20])],
        ["Read for them", megabytes(later)],
        ["Memory added (PSS)", f"{megabytes(grown)}, {grown / text:.1%} of the text"],
    ]
    return Table("From a cold page cache", ["Measure", "Figure"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--calls", type=int, default=200, help="half `find` and half `verify`")
    parser.add_argument("--data-dir", type=Path, help="to keep the index between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="benchmarks-") as scratch:
        data = options.data_dir or Path(scratch)
        print(measure(options.folder, data, options.calls, random.Random()))


if __name__ == "__main__":
    main()
