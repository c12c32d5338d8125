"""What every suite is given."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.corpus import Corpus
from benchmarks.server import Server, executable


@dataclass(frozen=True)
class Workload:
    corpus: Corpus
    phrases: list[str]
    peer_sample: int  # slow peers get only this many of the phrases
    scratch: Path  # removed when the run ends
    seed: int
    outsider: Path | None  # a book that is unrelated to the corpus's other files
    beir: Path | None = None  # a judged collection: corpus.jsonl, queries.jsonl, qrels/test.tsv

    def serve(self, *arguments: str) -> Server:
        """A server on the corpus. Suites share its saved index, so that is built once."""
        return Server(self.corpus.folder, "--data-dir", self.scratch / "data", *arguments)


def search_command(server: Server, phrase: str, threshold: float) -> list[str]:
    client = executable("fuzzy-client")
    return [client, "search", phrase, str(threshold), "--server", server.address]
