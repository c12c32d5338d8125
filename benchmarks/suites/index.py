"""What an index costs in time, memory and disk, over and above an empty folder's."""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.corpus import files
from benchmarks.measure import FOUND_OR_NOT, memory, output, timed
from benchmarks.peers import PG_TRGM
from benchmarks.postgres import trigram_index
from benchmarks.report import Table, duration, megabytes, ratio
from benchmarks.workload import Workload, search_command
from tests.harness.server import Server

SEARCHES = 10  # a mapped index is not resident until searches have touched it
OPEN_LOCALLY = """
import sys
from fuzzy_client import Client
with Client.local(sys.argv[1]) as client:
    client.status()
"""


@dataclass(frozen=True)
class Cost:
    seconds: dict[str, float]
    sizes: dict[str, int]


def run(workload: Workload) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # An empty folder alone would not compile the kernels that build an index.
        primer = folder / "primer.txt"
        primer.write_text("\n".join(workload.phrases), encoding="utf-8")
        _cost(folder, workload)
        primer.unlink()
        empty = _cost(folder, workload)
    full = _cost(workload.corpus.folder, workload)

    peer = None
    if PG_TRGM.installed:
        with trigram_index(workload.corpus) as index:
            peer = index.build_seconds
    rows = []
    for name, seconds in full.seconds.items():
        added = seconds - empty.seconds[name]
        speedups = [ratio(peer, base) if peer else "n/a" for base in (seconds, added)]
        rows.append([name, duration(seconds), speedups[0], duration(added), speedups[1]])
    if peer:
        rows.append(["`pg_trgm`, `CREATE INDEX` alone", duration(peer), "", "", ""])
    header = ["Build", "Whole", "`pg_trgm` / whole", "Less an empty folder", "`pg_trgm` / that"]
    yield Table("Index time", header, rows)

    rows = []
    for name, size in full.sizes.items():
        added = size - empty.sizes[name]
        sizes = map(megabytes, (empty.sizes[name], size, added))
        rows.append([name, *sizes, ratio(added, workload.corpus.size)])
    yield Table("Index size", ["Measure", "Empty", "Loaded", "Added", "Added / text"], rows)


def _cost(folder: Path, workload: Workload) -> Cost:
    """Index `folder` from nothing: once in a server, then once without."""
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryDirectory() as cache:
        served, server = timed(lambda: Server(folder, "--data-dir", data))
        with server:
            for phrase in workload.phrases[:SEARCHES]:
                output(search_command(server, phrase, 0.5), ok=FOUND_OR_NOT)
            sizes = {
                "Server memory, sum of PSS": memory(server.processes(), "pss"),
                "Server memory, sum of RSS": memory(server.processes(), "rss"),
                "On disk": sum(path.stat().st_size for path in files(Path(data))),
            }
        command = [sys.executable, "-c", OPEN_LOCALLY, str(folder)]
        local, _ = timed(lambda: output(command, env={"XDG_CACHE_HOME": cache}))
    return Cost({"`fuzzy-server`, to ready": served, "`Client.local`, new process": local}, sizes)
