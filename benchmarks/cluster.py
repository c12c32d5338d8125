"""Times the waits under faults, and the outages when the server and the head restart."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.harness.cluster.faults import (
    inflict,
    outage,
    restart_head,
    restart_server,
    steady_queries,
    write_corpus,
)
from tests.harness.cluster.operator import Cluster
from tests.harness.cluster.pods import obstacle


def main() -> int:
    parser = argparse.ArgumentParser(description="Time faults and restarts in a cluster.")
    parser.add_argument("--faults", type=int, default=30, metavar="N")
    count = parser.parse_args().faults
    if reason := obstacle():
        parser.error(reason)
    with tempfile.TemporaryDirectory() as folder:
        questions = write_corpus(Path(folder))
        with Cluster(Path(folder)) as cluster:
            cluster.await_replication()
            with steady_queries(cluster, questions) as tallies:
                for fault, seconds in inflict(cluster, count):
                    print(f"{fault}: full replication after {seconds:.1f} s", flush=True)
            for name, tally in tallies.items():
                print(
                    f"{name} query ({len(questions[name].answer):,} matches): "
                    f"{len(tally.seconds):,} right, {len(tally.problems)} wrong or failed, "
                    f"longest {max(tally.seconds, default=0):.2f} s",
                    *dict.fromkeys(tally.problems),
                    sep="\n  ",
                    flush=True,
                )
            for name, restart in (("front end", restart_server), ("head", restart_head)):
                seconds = outage(cluster, questions["short"], restart)
                print(f"{name} restarted: no answer for {seconds:.1f} s", flush=True)
    return any(tally.problems for tally in tallies.values())


if __name__ == "__main__":
    sys.exit(main())
