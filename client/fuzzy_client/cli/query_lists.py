"""Runs `--queries FILE` for any command: sends the rows, prints answers and reports bad rows."""

import argparse
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from fuzzy_client import BatchedAnswer, Client, Quote, RankAnswer, ReuseAnswer
from fuzzy_client.cli.options import matches_no_source, open_client
from fuzzy_client.cli.outcomes import Outcome
from fuzzy_client.console.programs import TROUBLE
from fuzzy_client.console.terminal import ProgressBar
from fuzzy_client.files.inputs import count_lines, open_rows, shown_name
from fuzzy_core.streams import Stream

log = logging.getLogger(__name__)

A = TypeVar("A", BatchedAnswer, RankAnswer, ReuseAnswer)


def answer_list(
    arguments: argparse.Namespace,
    task: str,
    ask: Callable[[Client, Iterator[Quote], bool], Stream[A]],
    start_output: Callable[[], Callable[[A], int]],
) -> Outcome:
    """Answer each row of the `--queries` file, print the answers, and return the outcome.

    `ask` makes the call, and is told whether the rows come from a pipe. `start_output` returns a
    function that prints one answer and returns its number of results.
    """
    name = arguments.queries
    if (rows := open_rows(name, arguments.encoding)) is None:
        log.warning("there is no query in %s", shown_name(name))
        return Outcome(1, empty=False)
    total = count_lines(name) if sys.stderr.isatty() else None
    # A pipe's writer may be waiting for an answer; a file's rows can fill whole calls.
    live = name == "-" or not Path(name).is_file()
    found = empty = bad = 0
    with open_client(arguments) as client:
        write = start_output()
        with closing(ask(client, rows, live)) as answers, ProgressBar(task) as progress:
            for number, answer in enumerate(answers):
                if sys.stdout.isatty():  # the answers show progress, and the bar would cut in
                    progress.close()
                progress(task, number, total)
                if answer.error:
                    bad += 1
                    log.error("query %s: %s", answer.query, answer.error)
                    continue
                count = write(answer)
                found, empty = found + count, empty + (not count)
                if live:
                    sys.stdout.flush()
        if not found:
            matches_no_source(client, arguments)
    return Outcome(TROUBLE if bad else 0 if found else 1, empty=bool(empty))
