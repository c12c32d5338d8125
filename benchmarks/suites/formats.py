"""Every place of the commonest word, in each format, beside the greps."""

import shutil
from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.measure import output, timed
from benchmarks.report import Table, duration
from benchmarks.workload import Workload, search_command
from fuzzy_client import Client
from tests.harness.server import executable

ROUNDS = 3


def run(workload: Workload) -> Iterator[Table]:
    (word,) = workload.corpus.commonest(1)
    with workload.serve() as server, Client(server.address) as client:
        search = search_command(server, word, 0.75)
        commands = {
            f"`search --format {name}`": [*search, "--format", name]
            for name in ("plain", "jsonl", "csv", "pretty")
        }
        commands["`locate`"] = [executable("fuzzy-client"), "locate", word, *search[-2:]]
        for grep in ("rg --no-ignore -iwnbo", "ugrep -r -iwnbo", "ugrep -r -iwnbo -Z1"):
            if shutil.which(grep.split()[0]):
                commands[f"`{grep}`"] = [*grep.split(), word, str(workload.corpus.folder)]
        ways = {"`Client.search`": lambda: sum(1 for _ in client.search(word))}
        matches = ways["`Client.search`"]()
        ways |= {name: partial(output, command) for name, command in commands.items()}
        rows = [
            [name, duration(median(timed(way)[0] for _ in range(ROUNDS)))]
            for name, way in ways.items()
        ]
    yield Table(f"The {matches:,} matches of “{word}”", ["Way", "Median"], rows)
