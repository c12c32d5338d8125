"""Batches of top-10 keyword queries, beside Tantivy and bm25s."""

import csv
import json
import math
import os
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from benchmarks.corpus import WORD
from benchmarks.measure import ROUNDS, in_turns
from benchmarks.report import Table, median_and_range, ratio
from benchmarks.workload import Workload
from fuzzy_client import Client
from tests.harness.server import Server

DOCUMENT_WORDS = 200
BATCH, TOP = 1_000, 10
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

Record = Mapping[str, str]
# Takes the queries' texts, and gives each one's document ids, best first.
Ranker = Callable[[Sequence[str]], Sequence[Sequence[str]]]
Judged = Mapping[str, Mapping[str, int]]  # by a query's text, the gain of each document id


def run(workload: Workload) -> Iterator[Table]:
    rng = random.Random(workload.seed)
    texts = list(workload.corpus.rows(DOCUMENT_WORDS))
    records = [{"_id": str(number), "text": text} for number, text in enumerate(texts)]
    batches = [[_draw(texts, rng) for _ in range(BATCH)] for _ in range(ROUNDS + 1)]
    for batch in batches:  # bm25s refuses one that opens with nothing but stop words
        batch.insert(0, batch.pop(batch.index(max(batch, key=len))))
    yield _compare(f"{DOCUMENT_WORDS}-word documents", records, batches, {})
    if folder := workload.beir:
        records = _read(folder / "corpus.jsonl")
        queries = {each["_id"]: each["text"] for each in _read(folder / "queries.jsonl")}
        # A collection has too few queries for fresh batches, so these are samples of its own.
        # The warm-up's come from its documents.
        pool = list(queries.values()) * math.ceil(BATCH / len(queries))
        texts = [each["text"] for each in records if each["text"].strip()]
        batches = [[_draw(texts, rng) for _ in range(BATCH)]]
        batches += [rng.sample(pool, BATCH) for _ in range(ROUNDS)]
        judged: dict[str, dict[str, int]] = defaultdict(dict)
        with (folder / "qrels" / "test.tsv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                judged[queries[row["query-id"]]][row["corpus-id"]] = int(row["score"])
        yield _compare(folder.resolve().name, records, batches, judged)


def _draw(texts: Sequence[str], rng: random.Random) -> str:
    """2 to 8 words from anywhere in one document."""
    words = rng.choice(texts).split()
    return " ".join(rng.sample(words, min(rng.randint(2, 8), len(words))))


def _read(path: Path) -> list[Record]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def _compare(
    name: str, records: Sequence[Record], batches: Sequence[Sequence[str]], judged: Judged
) -> Table:
    def ask(rank: Ranker, number: int) -> None:
        rank(batches[number])

    with ExitStack() as stack:
        rankers = {
            (engine, mode): rank
            for engine, module, start in ENGINES
            if find_spec(module)
            for mode, rank in stack.enter_context(start(records)).items()
        }
        seconds = in_turns({key: partial(ask, rank) for key, rank in rankers.items()})
        ours, rows = median(next(iter(seconds.values()))), []
        for key, runs in seconds.items():
            rows.append([*key, median_and_range(runs), ratio(median(runs), ours)])
            if judged:
                quality = mean(map(ndcg, rankers[key](list(judged)), judged.values()))
                rows[-1].append(f"{quality:.4f}")
    rows += [[engine, "not installed"] for engine, module, _ in ENGINES if not find_spec(module)]
    header = ["Engine", "Mode", "Median batch (range)", "Time / fuzzygrid's"]
    title = f"{BATCH:,} top-{TOP} queries: {name} ({len(records):,} documents)"
    return Table(title, header + [f"nDCG@{TOP}"] * bool(judged), rows)


def ndcg(ranked: Sequence[str], gains: Mapping[str, int]) -> float:
    def total(values: Sequence[int]) -> float:
        return sum(gain / math.log2(place) for place, gain in enumerate(values[:TOP], 2))

    best = total(sorted(gains.values(), reverse=True))
    return total([gains.get(each, 0) for each in ranked]) / best if best else 0.0


def _whole_text(record: Record) -> str:
    return f"{record.get('title') or ''} {record['text']}"


@contextmanager
def _fuzzygrid(records: Sequence[Record]) -> Iterator[dict[str, Ranker]]:
    with TemporaryDirectory(prefix="rank-") as scratch:
        folder = Path(scratch, "corpus")
        folder.mkdir()
        with (folder / "corpus.jsonl").open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(each) + "\n" for each in records)
        with (
            Client.local(folder, data_dir=Path(scratch, "local")) as local,
            Server(folder, "--data-dir", Path(scratch, "data")) as server,
            Client(server.address) as remote,
        ):

            def rank(client: Client, queries: Sequence[str]) -> list[list[str]]:
                return [hits.ids for _, hits, _ in client.rank_many(queries, top=TOP)]

            yield {"`Client.local`": partial(rank, local), "with a server": partial(rank, remote)}


@contextmanager
def _tantivy(records: Sequence[Record]) -> Iterator[dict[str, Ranker]]:
    import tantivy
    from tantivy import Filter

    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", tokenizer_name="english", index_option="freq")
    builder.add_unsigned_field("number", fast=True)  # far quicker to read than a stored id
    index = tantivy.Index(builder.build())
    steps = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(Filter.lowercase())
    steps = steps.filter(Filter.stopword("english")).filter(Filter.stemmer("english"))
    index.register_tokenizer("english", steps.build())
    writer = index.writer(1_000_000_000, 1)  # one segment, which is the quickest to search
    for number, record in enumerate(records):
        document = tantivy.Document()
        document.add_text("text", _whole_text(record))
        document.add_unsigned("number", number)
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher, ids = index.searcher(), [each["_id"] for each in records]

    def rank_one(text: str) -> list[str]:
        # Its parser would take punctuation and "AND" as syntax.
        query, _ = index.parse_query_lenient(" ".join(WORD.findall(text.lower())), ["text"])
        hits = searcher.search(query, TOP, count=False).hits  # counting would turn pruning off
        return [ids[n] for n in searcher.fast_field_values("number", [at for _, at in hits])]

    def rank(queries: Sequence[str]) -> list[list[str]]:
        return list(map(rank_one, queries))

    with ThreadPoolExecutor(CORES) as pool:

        def rank_on_threads(queries: Sequence[str]) -> list[list[str]]:
            size = math.ceil(len(queries) / CORES)
            shares = [queries[at : at + size] for at in range(0, len(queries), size)]
            return list(chain.from_iterable(pool.map(rank, shares)))

        yield {"1 thread": rank} | {f"{CORES} threads": rank_on_threads for _ in range(CORES > 1)}


@contextmanager
def _bm25s(records: Sequence[Record]) -> Iterator[dict[str, Ranker]]:
    import bm25s
    import numpy as np
    import Stemmer

    stemmer = Stemmer.Stemmer("english")
    tokenize = partial(bm25s.tokenize, stopwords="en", stemmer=stemmer, show_progress=False)
    index = bm25s.BM25(k1=1.2, b=0.75, backend="numba")
    index.index(tokenize(list(map(_whole_text, records))), show_progress=False)
    ids = np.array([each["_id"] for each in records], dtype=object)

    def rank(threads: int, queries: Sequence[str]) -> list[list[str]]:
        found = index.retrieve(
            tokenize(queries), k=min(TOP, len(ids)), n_threads=threads, show_progress=False
        )
        return ids[found.documents].tolist()

    yield {f"Numba, {n} thread{'s' * (n > 1)}": partial(rank, n) for n in sorted({1, CORES})}


# Each with the module that it needs. Ours comes first, as the base of the ratios.
ENGINES = (
    ("fuzzygrid", "fuzzy_client", _fuzzygrid),
    ("Tantivy", "tantivy", _tantivy),
    ("bm25s", "bm25s", _bm25s),
)
