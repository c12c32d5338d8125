"""A whole `fuzzy-client search DIR ...` with no server, beside the fuzzy grep that it replaces."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmarks.measure import FOUND_OR_NOT, in_turns, output
from benchmarks.report import Table, median_and_range, ratio
from benchmarks.workload import Workload
from tests.harness.server import executable

PHRASES = 21
UGREP = "`ugrep -r -i -Z3`"
EXAMPLES = Path(__file__).parents[2] / "examples" / "corpus"


def run(workload: Workload) -> Iterator[Table]:
    yield _after_installing(workload.scratch)
    folder, phrases = str(workload.corpus.folder), workload.phrases[: PHRASES + 1]

    def ours(number: int) -> None:
        command = [executable("fuzzy-client"), "search", folder, phrases[number], "0.75"]
        cache = workload.scratch / f"local-{number}"
        output(command, ok=FOUND_OR_NOT, env={"XDG_CACHE_HOME": str(cache)})

    def ugrep(number: int) -> None:
        output(["ugrep", "-r", "-i", "-Z3", "-e", phrases[number], folder], ok=FOUND_OR_NOT)

    ways: dict[str, Callable[[int], object]] = {
        "First run, which indexes": ours,
        "Later runs": ours,
    }
    ways |= {UGREP: ugrep} if shutil.which("ugrep") else {}
    ways[""] = lambda number: shutil.rmtree(workload.scratch / f"local-{number}")
    seconds = in_turns(ways, max(len(phrases) - 1, 0))
    del seconds[""]
    base = median(seconds.get(UGREP) or [0])
    rows = [
        [name, median_and_range(each), ratio(median(each), base)]
        for name, each in seconds.items()
        if each
    ]
    yield Table("With no server", ["Command", "Median (range)", "Time / ugrep's"], rows)


def _after_installing(scratch: Path) -> Table:
    """With no kernel compiled, and no index."""
    search = [
        executable("fuzzy-client"),
        "search",
        str(EXAMPLES),
        "the harbor light was out",
        "0.6",
    ]

    def way(output_format: str) -> None:
        empty = tempfile.mkdtemp(dir=scratch)
        folders = {"NUMBA_CACHE_DIR": f"{empty}/kernels", "XDG_CACHE_HOME": empty}
        output([*search, "--format", output_format], env=folders)

    seconds = in_turns({"plain": lambda _: way("plain"), "pretty": lambda _: way("pretty")})
    rows = [[f"`{name}`", median_and_range(each)] for name, each in seconds.items()]
    return Table("The first search after installing", ["Format", "Median (range)"], rows)
