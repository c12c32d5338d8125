"""Parses and checks the flags of `fuzzy-server`."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

from fuzzy_client.console.corpus_flags import add_corpus_arguments, corpus_options
from fuzzy_client.console.terminal import ArgumentParser
from fuzzy_coordinator.crawl.guard import CrawlPolicy
from fuzzy_core.queries import check_range
from fuzzy_documents.corpus import Corpus, to_location
from fuzzy_protos.backend import DEFAULT_HOST, DEFAULT_PORT


@dataclass(frozen=True)
class Settings:
    corpus: Corpus
    watch: bool
    host: str
    port: int
    shards: int | None
    replicas: int
    ray_address: str | None
    max_calls: int
    token_file: Path | None
    tls_cert: Path | None
    tls_key: Path | None
    health_port: int | None
    metrics_port: int | None
    log_format: str
    log_queries: bool
    web: int | None
    web_host: list[str]
    accounts: Path | None
    crawl_policy: CrawlPolicy

    def __post_init__(self) -> None:
        for name in ("port", "web", "health_port", "metrics_port"):
            check_range(f"--{name.replace('_', '-')}", getattr(self, name), 0, 65_535)
        check_range("--shards", self.shards, 1, 1_024)
        check_range("--replicas", self.replicas, 1, 16)
        check_range("--max-calls", self.max_calls, 1, 4_096)


def parse_settings(argv: Sequence[str] | None = None) -> Settings:
    parser = _parser()
    arguments = parser.parse_args(argv)
    if arguments.watch and not arguments.dir:
        parser.error("--watch needs a DIR to watch")
    if bool(arguments.tls_cert) != bool(arguments.tls_key):
        parser.error("--tls-cert and --tls-key go together")
    if arguments.metadata and not arguments.dir:
        parser.error("--metadata needs a DIR to describe; `add` has its own")
    path = None if arguments.dir is None else to_location(arguments.dir)
    arguments.corpus = Corpus(path, **corpus_options(arguments))
    return Settings(**{field.name: getattr(arguments, field.name) for field in fields(Settings)})


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "fuzzy-server", description="Index a folder and serve fuzzy passage search over gRPC."
    )
    add = parser.add_argument
    add("dir", nargs="?", metavar="DIR", help="the folder, file or s3:// address to search")
    add("--watch", action="store_true", help="follow changes to DIR")
    add("--host", default=DEFAULT_HOST, metavar="H", help="default: %(default)s")
    add(
        "--port",
        type=int,
        default=DEFAULT_PORT,
        metavar="P",
        help="default: %(default)s; 0 picks a free port",
    )
    add_corpus_arguments(parser)

    add = parser.add_argument_group("web page and crawler").add_argument
    add("--web", type=int, metavar="PORT", help="serve the web page too")
    add(
        "--web-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a host name by which browsers reach the page",
    )
    add(
        "--accounts", type=Path, metavar="F", help="the accounts file (default: in the data folder)"
    )
    add(
        "--allow-private-crawl",
        action="store_const",
        dest="crawl_policy",
        const=CrawlPolicy.ANY,
        default=CrawlPolicy.PUBLIC,
        help="fetch private and local addresses too",
    )

    add = parser.add_argument_group("cluster").add_argument
    add(
        "--shards",
        type=int,
        metavar="N",
        help="parts searched in parallel (default: one per core, divided by --replicas)",
    )
    add("--replicas", type=int, default=1, metavar="R", help="copies of each shard (default: 1)")
    add("--ray-address", metavar="A", help="join the Ray cluster whose head is at HOST:PORT")
    add(
        "--max-calls",
        type=int,
        default=256,
        metavar="N",
        help="most calls at once (default: %(default)s)",
    )

    add = parser.add_argument_group("access").add_argument
    add("--token-file", type=Path, metavar="F", help="lines of `read TOKEN` or `write TOKEN`")
    add("--tls-cert", type=Path, metavar="F", help="the certificate chain, as PEM")
    add("--tls-key", type=Path, metavar="F", help="the certificate's private key, as PEM")

    add = parser.add_argument_group("operations").add_argument
    add("--health-port", type=int, metavar="P", help="serve gRPC health here too, without TLS")
    add("--metrics-port", type=int, metavar="P", help="serve Prometheus metrics")
    add("--log-format", choices=("text", "json"), default="text", help="json logs each call too")
    add("--log-queries", action="store_true", help="log each call, with its phrase")
    return parser
