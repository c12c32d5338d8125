"""A whole `fuzzy-site` run on the corpus as web pages, beside only parsing them."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from benchmarks.measure import output, timed
from benchmarks.report import Table, duration, ratio
from benchmarks.workload import Workload
from tests.harness.server import executable

PAGE_WORDS, PARAGRAPH_WORDS = 2_000, 50


def run(workload: Workload) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, queries = Path(scratch), Path(scratch, "queries.txt")
        queries.write_text("\n".join(max(each.split(), key=len) for each in workload.phrases))
        pages = []
        for number, text in enumerate(workload.corpus.rows(PAGE_WORDS)):
            words = text.split()
            starts = range(0, len(words), PARAGRAPH_WORDS)
            body = "".join(f"<p>{' '.join(words[at : at + PARAGRAPH_WORDS])}</p>" for at in starts)
            pages.append(folder / f"{number}.html")
            pages[-1].write_text(f"<!doctype html><body>{body}", encoding="utf-8")
        command = [executable("fuzzy-site"), "-path", scratch, "-query", str(queries)]
        command += ["-results", str(folder / "results.json"), "-threads", "2"]
        ours = min(timed(lambda: output(command))[0] for _ in range(2))  # the first may compile
        floor, _ = timed(lambda: [len(LexborHTMLParser(p.read_bytes()).text()) for p in pages])
    row = [f"{len(pages):,}", duration(ours), duration(floor), ratio(ours, floor)]
    yield Table("fuzzy-site", ["Pages", "Whole command", "Parsing alone", "Ratio"], [row])
