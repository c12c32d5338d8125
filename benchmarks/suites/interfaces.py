"""Each command through Python, the command line and the web page, against a running server."""

import random
import re
import urllib.request
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from urllib.parse import urlencode

from benchmarks.measure import FOUND_OR_NOT, output, timed
from benchmarks.phrases import misquote
from benchmarks.report import Table, duration
from benchmarks.server import executable
from benchmarks.workload import Workload
from fuzzy_client import Client

ROUNDS = 9


def run(workload: Workload) -> Iterator[Table]:
    rng, file = random.Random(workload.seed), workload.scratch / "input.txt"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def measure(length: int, action: Callable[[str], object] | None) -> str:
        """On fresh text each time. The first round loads what the command needs."""
        seconds = []
        for _ in range(ROUNDS + 1) if action else ():
            words = misquote(workload.corpus.passage(max(length, 5), rng), rng)
            text = " ".join(words) if length > 1 else max(words, key=len)
            file.write_text(text, encoding="utf-8")
            seconds.append(timed(partial(action, text))[0])
        return duration(median(seconds[1:])) if seconds else ""

    with workload.serve("--web", "0") as server, Client(server.address) as client:
        site = re.findall(r"web page is at (\S+)", server.log())[0]

        def command(*words: object) -> Callable[[str], object]:
            """None stands for the text."""
            tail = "--server", server.address, "--format", "jsonl"
            return lambda text: output(
                [executable("fuzzy-client"), *(str(word or text) for word in words), *tail],
                ok=FOUND_OR_NOT,
            )

        def page(path: str = "", **fields: str) -> Callable[[str], object]:
            return lambda text: direct.open(
                f"{site}{path}?{urlencode(fields | {'q': text})}"
            ).read()

        ways = [
            (
                "`search`",
                8,
                lambda text: list(client.search(text)),
                command("search", None),
                page(threshold="0.75"),
            ),
            (
                "`search --top 20`",
                8,
                lambda text: list(client.search(text, top=20)),
                command("search", None, "--top", 20),
                page(),
            ),
            (
                "`verify`, 40 words",
                40,
                lambda text: list(client.verify(text)),
                command("verify", file),
                page(mode="quotes"),
            ),
            ("`reuse`, 500 words", 500, client.reuse, command("reuse", file), None),
            ("`rank`, with snippets", 5, client.rank, command("rank", None), page(mode="keywords")),
            ("`locate`", 1, lambda text: list(client.locate(text)), command("locate", None), None),
            ("`cloud`", 1, client.cloud, command("cloud", None), page("explore")),
            ("`status`", 1, lambda _: client.status(), command("status"), page("corpus")),
            ("`add`, 500 words", 500, lambda _: client.add(file), command("add", file), None),
        ]
        rows = [
            [name, *(measure(length, each) for each in actions)] for name, length, *actions in ways
        ]
        client.remove(str(file))
    yield Table("Each command, median", ["Command", "Python", "Command line", "Web page"], rows)
