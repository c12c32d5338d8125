"""Draw fresh misquoted phrases from a folder, run the suites, and print Markdown."""

import argparse
import os
import platform
import random
import signal
import tempfile
from pathlib import Path
from typing import Any

import psutil

from benchmarks.corpus import Corpus
from benchmarks.peers import PEERS
from benchmarks.phrases import draw_phrases
from benchmarks.report import megabytes
from benchmarks.suites import SUITES
from benchmarks.workload import Workload


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def _report_steal(before: Any, after: Any) -> None:
    """A virtual machine's host can take a core away, which hurts the tools that use several."""
    stolen = getattr(after, "steal", 0) - getattr(before, "steal", 0)
    worked = after.user + after.system - before.user - before.system
    if stolen > 0.05 * worked:
        print(f"\nThe host withheld {stolen / (stolen + worked):.0%} of the CPU time asked for.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("folder", metavar="DIR", type=Path, help="any folder of text")
    add("--phrases", metavar="N", type=positive, default=200, help="how many (default: 200)")
    add("--seed", metavar="N", type=int, default=random.randrange(10**9), help="default: random")
    add("--only", nargs="+", choices=SUITES, default=list(SUITES), help="the suites to run")
    add("--peer-sample", metavar="N", type=positive, help="give scanning peers only N phrases")
    add("--outsider", metavar="FILE", type=Path, help="a long text unrelated to the others")
    add("--beir", metavar="DIR", type=Path, help="a judged collection in BEIR's layout, for rank")
    options = parser.parse_args()
    if not options.folder.is_dir():
        parser.error(f"{options.folder} is not a folder")
    if options.beir and not (options.beir / "qrels" / "test.tsv").is_file():
        parser.error(f"{options.beir} has no qrels/test.tsv")
    corpus = Corpus(options.folder.resolve())
    try:
        phrases = draw_phrases(corpus, options.phrases, random.Random(options.seed))
    except ValueError as error:
        parser.error(str(error))

    print(
        f"{megabytes(corpus.size)}, {len(corpus.documents):,} files, {sum(corpus.lengths):,} words;"
        f" {len(phrases)} phrases, seed {options.seed};"
        f" {os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}.",
        flush=True,
    )
    if missing := [peer.name for peer in PEERS if not peer.installed]:
        print(f"\nNot installed, so left out: {'; '.join(missing)}.")
    # The servers have sessions of their own, so only unwinding stops them.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="benchmarks-") as scratch:
        sample, outsider = options.peer_sample or len(phrases), options.outsider
        workload = Workload(
            corpus, phrases, sample, Path(scratch), options.seed, outsider, options.beir
        )
        for name in options.only:
            before = psutil.cpu_times()
            for table in SUITES[name](workload):
                print(f"\n{table}", flush=True)
            _report_steal(before, psutil.cpu_times())


if __name__ == "__main__":
    main()
