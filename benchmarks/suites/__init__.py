"""The registry. A suite turns a workload into tables, and stops whatever it starts."""

from collections.abc import Callable, Iterator

from benchmarks.report import Table
from benchmarks.suites import (
    answers,
    command,
    corners,
    crawl,
    find,
    formats,
    index,
    interfaces,
    load,
    local,
    quotes,
    rank,
    reuse,
    scale,
    search,
    shards,
    site,
    stream,
    top,
    transport,
)
from benchmarks.workload import Workload

SUITES: dict[str, Callable[[Workload], Iterator[Table]]] = {
    "search": search.run,
    "index": index.run,
    "command": command.run,
    "stream": stream.run,
    "formats": formats.run,
    "corners": corners.run,
    "interfaces": interfaces.run,
    "top": top.run,
    "find": find.run,
    "quotes": quotes.run,
    "answers": answers.run,
    "reuse": reuse.run,
    "rank": rank.run,
    "local": local.run,
    "site": site.run,
    "crawl": crawl.run,
    "shards": shards.run,
    "transport": transport.run,
    "load": load.run,
    "scale": scale.run,
}
