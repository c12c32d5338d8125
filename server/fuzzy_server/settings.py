"""The server's flags, parsed once."""

from collections.abc import Sequence
from dataclasses import dataclass

from fuzzy_engine.machine import usable_cores
from fuzzy_protos.backend import DEFAULT_HOST, DEFAULT_PORT
from fuzzy_protos.corpus import Corpus, add_corpus_arguments, corpus_from_arguments
from fuzzy_protos.queries import check_range
from fuzzy_protos.terminal import ArgumentParser

MOST_SHARDS = 1_024


@dataclass(frozen=True)
class Settings:
    corpus: Corpus
    host: str
    port: int
    shards: int
    watch: bool


def parse_settings(argv: Sequence[str] | None = None) -> Settings:
    parser = ArgumentParser(
        "fuzzy-server", description="Index a folder and serve fuzzy passage search over gRPC."
    )
    parser.add_argument("dir", nargs="?", metavar="DIR", help="the folder or file to search")
    parser.add_argument("--host", default=DEFAULT_HOST, metavar="H", help="default: %(default)s")
    parser.add_argument(
        "--port",
        type=int,
        default=DEFAULT_PORT,
        metavar="P",
        help="default: %(default)s; 0 picks a free one",
    )
    parser.add_argument(
        "--shards", type=int, default=usable_cores(), metavar="N", help="default: one a core"
    )
    parser.add_argument("--watch", action="store_true", help="follow changes to DIR")
    add_corpus_arguments(parser)
    arguments = parser.parse_args(argv)
    check_range("--port", arguments.port, 0, 65_535)
    check_range("--shards", arguments.shards, 1, MOST_SHARDS)
    if arguments.watch and not arguments.dir:
        parser.error("--watch needs a DIR to watch")
    corpus = corpus_from_arguments(arguments.dir, arguments)
    return Settings(corpus, arguments.host, arguments.port, arguments.shards, arguments.watch)
