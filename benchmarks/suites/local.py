"""A whole `fuzzy-client search DIR ...` with no server, beside the fuzzy grep that it replaces."""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from statistics import median

from benchmarks.measure import FOUND_OR_NOT, output, timed
from benchmarks.report import Table, duration, ratio
from benchmarks.workload import Workload
from tests.harness.server import executable

PHRASES = 21
UGREP = "`ugrep -r -i -Z3`"


def run(workload: Workload) -> Iterator[Table]:
    folder = str(workload.corpus.folder)
    seconds = defaultdict(list)
    # The first round compiles the kernels, and is not counted.
    for round_number, phrase in enumerate([workload.phrases[-1], *workload.phrases[:PHRASES]]):
        with tempfile.TemporaryDirectory() as cache:
            ours = [executable("fuzzy-client"), "search", folder, phrase, "0.75"]
            commands = {"First run, which indexes": ours, "Later runs": ours}
            if shutil.which("ugrep"):
                commands[UGREP] = ["ugrep", "-r", "-i", "-Z3", "-e", phrase, folder]
            for name, command in commands.items():
                call = partial(output, command, ok=FOUND_OR_NOT, env={"XDG_CACHE_HOME": cache})
                seconds[name] += [timed(call)[0]][:round_number]
    medians = {name: median(values) for name, values in seconds.items()}
    rows = [
        [name, duration(each), ratio(each, medians.get(UGREP, 0))] for name, each in medians.items()
    ]
    yield Table("With no server", ["Command", "Median", "Time / ugrep's"], rows)
