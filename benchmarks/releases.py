"""Compare this checkout with another release, or with itself on a larger folder.

The two servers take turns, on the same inputs.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks import caller
from benchmarks.corpus import WORD, files
from benchmarks.measure import memory, timed
from benchmarks.report import Table, duration, megabytes, ratio, spread
from tests.harness.misquotes import misquote
from tests.harness.server import Server, environment

_SAMPLE_BYTES = 1 << 14
_TURN = 10  # inputs that one release gets before the other does


class Inputs:
    """Passages from places that are all equally likely. It reads little, whatever the corpus."""

    def __init__(self, paths: list[Path], rng: random.Random) -> None:
        self._paths, self._sizes, self.rng = paths, [each.stat().st_size for each in paths], rng

    def passage(self, length: int) -> list[str]:
        while True:
            (path,) = self.rng.choices(self._paths, self._sizes)
            with path.open("rb") as file:
                file.seek(self.rng.randrange(path.stat().st_size))
                words = WORD.findall(file.read(_SAMPLE_BYTES).decode(errors="replace").lower())
            if len(words) > length + 1:
                return words[1 : length + 1]

    def misquoted(self, length: int) -> str:
        return " ".join(misquote(self.passage(length), self.rng))

    def phrase(self) -> str:
        return self.misquoted(self.rng.randint(3, 12))

    def sought(self) -> str:
        return self.misquoted(self.rng.randint(8, 30))

    def word(self) -> str:
        return max(self.passage(12), key=len)


def draws(
    inside: Inputs, outside: Inputs, phrases: int
) -> dict[str, tuple[int, Callable[[], object]]]:
    """For each of the caller's tasks, how many inputs a run has, and what makes one."""
    fewer = max(phrases // 10, 3)
    made = [
        (phrases, inside.sought),
        (fewer, lambda: " ".join(outside.passage(outside.rng.randint(8, 30)))),
        *[(phrases, inside.phrase)] * 3,
        (1, lambda: [inside.phrase() for _ in range(phrases)]),
        (fewer, lambda: inside.misquoted(40)),
        (fewer, lambda: " ".join(outside.passage(40))),
        (max(fewer // 5, 1), lambda: inside.misquoted(500)),
        *[(fewer, inside.word)] * 2,
        (fewer, lambda: inside.misquoted(5)),
    ]
    return dict(zip(caller.TASKS, made, strict=True))


@dataclass
class Release:
    programs: Path  # the `bin` of its environment
    folder: Path
    data: Path

    def serve(self) -> Server:
        program = self.programs / "fuzzy-server"
        return Server(self.folder, "--data-dir", self.data, program=program)

    @contextmanager
    def calls(self, server: Server) -> Iterator[Callable[[str, list[object]], list[float]]]:
        command = [self.programs / "python", "-P", caller.__file__, server.address]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, text=True, env=environment(), **pipes) as process:

            def call(task: str, inputs: list[object]) -> list[float]:
                print(json.dumps([task, inputs]), file=process.stdin, flush=True)
                return json.loads(process.stdout.readline())

            yield call


def idle_memory(programs: Path, scratch: Path) -> int:
    """Of a server with next to nothing to hold. This also compiles its kernels."""
    (folder := Path(tempfile.mkdtemp(dir=scratch)) / "texts").mkdir()
    (folder / "one.txt").write_text("a few words of text")
    release = Release(programs, folder, folder.with_name("data"))
    release.serve().stop()
    with release.serve() as server:
        return memory(server.processes(), "pss")


def compare(releases: list[Release], tasks: dict, runs: int) -> Iterator[Table]:
    texts = [sum(path.stat().st_size for path in files(each.folder)) for each in releases]
    idle = [idle_memory(each.programs, each.data.parent) for each in releases]
    costs: dict[str, list[str]] = {"Indexing": [], "Restarting": []}
    with ExitStack() as stack:
        for release in releases:
            for times in costs.values():
                seconds, server = timed(release.serve)
                times.append(duration(seconds))
                server.stop()
        servers = [stack.enter_context(each.serve()) for each in releases]
        calls = [stack.enter_context(r.calls(s)) for r, s in zip(releases, servers, strict=True)]
        rows = []
        for task, (count, draw) in tasks.items():
            warming = [draw()]
            firsts = [duration(call(task, warming)[0]) for call in calls]
            results = []
            for _ in range(runs):
                inputs = [draw() for _ in range(count)]
                _bring_into_cache([path for each in releases for path in files(each.data)])
                results.append(_run(calls, task, inputs))
            row = [task, str(count), *_summary(results, median), *firsts]
            rows.append(row)
            if task.startswith("`find`, 8"):
                rows.append(["Its 95th percentile", "", *_summary(results, _slowest_in_20), "", ""])
            print(" | ".join(row), file=sys.stderr, flush=True)
            if task == "`--top 10`":
                held = (memory(each.processes(), "pss") for each in servers)
                added = [own - least for own, least in zip(held, idle, strict=True)]
                costs["Memory added, after the searches (PSS)"] = _sizes(added, texts)
    stored = [sum(path.stat().st_size for path in files(each.data)) for each in releases]
    costs["On disk"] = _sizes(stored, texts)
    header = ["Task", "Inputs a run", "This", "Other", "Times faster", "First call", "Other's"]
    yield Table(f"Medians of {runs} runs", header, rows)
    rows = [[name, *figures] for name, figures in costs.items()]
    yield Table("Costs, once each", ["Measure", "This", "Other"], rows)


def _bring_into_cache(paths: list[Path]) -> None:
    """Read these files through, since some machines drop idle pages within minutes."""
    room = bytearray(1 << 20)
    for path in paths:
        with path.open("rb", buffering=0) as file:
            while file.readinto(room):
                pass


def _summary(results: list[list[list[float]]], figure: Callable[[list[float]], float]) -> list[str]:
    """Each server's median over the runs of a figure, and how many times faster the first is."""
    ours, theirs = ([figure(run[server]) for run in results] for server in (0, 1))
    gains = [other / own for own, other in zip(ours, theirs, strict=True)]
    return [duration(median(ours)), duration(median(theirs)), spread(gains)]


def _slowest_in_20(seconds: list[float]) -> float:
    return sorted(seconds)[len(seconds) * 19 // 20]


def _run(calls: list, task: str, inputs: list[object]) -> list[list[float]]:
    """Each server's time for each input."""
    seconds: list[list[float]] = [[] for _ in calls]
    for start in range(0, len(inputs), _TURN):
        for own, call in zip(seconds, calls, strict=True):
            own += call(task, inputs[start : start + _TURN])
    return seconds


def _sizes(sizes: list[int], texts: list[int]) -> list[str]:
    pairs = zip(sizes, texts, strict=True)
    return [f"{megabytes(size)}, {ratio(size, text)} the text" for size, text in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.releases", description=__doc__)
    add = parser.add_argument
    add("folder", metavar="DIR", type=Path, help="any folder of plain text")
    add("other", metavar="VENV", type=Path, help="an environment that has the other release")
    add("outsider", metavar="FILE", type=Path, help="a long text that DIR lacks")
    add("--other-folder", metavar="DIR", type=Path, help="for the other server (default: DIR)")
    add("--only", metavar="WORD", action="append", help="only the tasks with this in their names")
    add("--phrases", metavar="N", type=int, default=200, help="for each run (default: 200)")
    add("--runs", metavar="N", type=int, default=5, help="default: 5")
    add("--seed", metavar="N", type=int, default=random.randrange(10**9), help="default: random")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    print(f"Seed {options.seed}.", flush=True)
    inputs = Inputs(files(options.folder), rng), Inputs([options.outsider], rng)
    with tempfile.TemporaryDirectory(prefix="benchmarks-") as scratch:
        releases = [
            Release(Path(sys.executable).parent, options.folder, Path(scratch, "this")),
            Release(
                options.other / "bin",
                options.other_folder or options.folder,
                Path(scratch, "other"),
            ),
        ]
        tasks = {
            name: each
            for name, each in draws(*inputs, options.phrases).items()
            if any(word in name for word in options.only or [""])
        }
        for table in compare(releases, tasks, options.runs):
            print(f"\n{table}", flush=True)


if __name__ == "__main__":
    main()
