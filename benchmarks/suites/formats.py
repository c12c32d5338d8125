"""Every place of the commonest word, in each format, beside the greps."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.measure import drain, in_turns
from benchmarks.report import Table, median_and_range
from benchmarks.workload import Workload, search_command
from fuzzy_client import Client
from tests.harness.server import executable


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
        matches = sum(1 for _ in client.search(word))
        ways: dict[str, Callable[[int], object]] = {
            "`Client.search`": lambda _: sum(1 for _ in client.search(word))
        }
        ways |= {name: partial(_run, command) for name, command in commands.items()}
        rows = [[name, median_and_range(each)] for name, each in in_turns(ways).items()]
    yield Table(f"The {matches:,} matches of “{word}”", ["Way", "Median (range)"], rows)


def _run(command: list[str], _round: int) -> None:
    drain(command)
