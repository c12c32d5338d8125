"""What every suite is given."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.corpus import Corpus
from tests.harness.server import Server, executable

Shape = Callable[[Corpus, Path], None]


@dataclass(frozen=True)
class Workload:
    corpus: Corpus
    phrases: list[str]
    peer_sample: int  # slow peers get only this many of the phrases
    scratch: Path  # removed when the run ends
    seed: int
    outsider: Path | None  # a book that is unrelated to the corpus's other files
    beir: Path | None = None  # a judged collection: corpus.jsonl, queries.jsonl, qrels/test.tsv

    def serve(self, *arguments: str, shape: Shape | None = None) -> Server:
        """A server on the corpus, or on it in another shape. Suites share the saved indexes."""
        folder = self.scratch / shape.__name__ if shape else self.corpus.folder
        if shape and not folder.exists():
            folder.mkdir()
            shape(self.corpus, folder)
        return Server(folder, "--data-dir", self.scratch / "data", *arguments)


def search_command(server: Server, phrase: str, threshold: float) -> list[str]:
    client = executable("fuzzy-client")
    return [client, "search", phrase, str(threshold), "--server", server.address]
