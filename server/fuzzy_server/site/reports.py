"""The two JSON files that `fuzzy-site` writes."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import repeat
from pathlib import Path

from fuzzy_client import Client
from fuzzy_client.files.saving import save_file
from fuzzy_core.analysis.analyzers import Analyzer
from fuzzy_core.hits import hits_by_query
from fuzzy_core.queries import MOST_RANKED, Query, RankRequest


def inverted_index(client: Client) -> dict[str, dict[str, list[int]]]:
    """Map each word to the pages that have it, and to its positions in each, from 1."""
    index: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    current, position = None, 0
    # At threshold 0, a phrase of one word matches every word in turn.
    for batch in client.search_batches(Query("x", 0, text_only=True)):
        for own in batch.by_source():
            if own.source != current:
                current, position = own.source, 0
            for word in batch.text[own.start : own.end]:
                position += 1
                index[word][own.source].append(position)
    return dict(sorted(index.items()))


def rankings(
    client: Client, analyzer: Analyzer, lines: Iterable[str], *, exact: bool
) -> list[dict[str, object]]:
    """Rank the pages for each distinct query in `lines`, in the form of the results file."""
    queries = sorted({" ".join(sorted(analyzer.words(line))) for line in lines} - {""})
    request = RankRequest(queries, scorer="count", top=MOST_RANKED, prefix=not exact)
    results = [
        [
            {"where": source, "count": int(count), "index": first + 1}
            for source, count, first in zip(
                hits.sources, hits.scores, hits.first_words, strict=True
            )
        ]
        for ranking in client.rank_batches(request)
        for hits in hits_by_query(ranking, repeat(""))
    ]
    return [{"queries": query, "results": own} for query, own in zip(queries, results, strict=True)]


def write_json(path: Path, value: object) -> None:
    text = json.dumps(value, indent="\t", ensure_ascii=False)
    # In this format, even an empty list or object closes on a line of its own.
    text = re.sub(r"(?m)^(\t*)(.*[\[{])([\]}],?)$", r"\1\2\n\1\3", text)
    save_file(path, text.encode())
