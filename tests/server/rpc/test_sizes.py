"""A client with gRPC's stock limit gets large answers, and ours gets all of each."""

import json

import grpc
import pytest

from fuzzy_client import Client
from fuzzy_core import results
from fuzzy_protos.v1 import fuzzygrid_pb2 as pb
from fuzzy_protos.v1.fuzzygrid_pb2_grpc import FuzzyGridStub
from fuzzy_protos.wire import from_message
from tests.harness.server import Server
from tests.harness.support import write_files

RECORDS, SKIPPED = 5_000, 1_200


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    rows = (
        {
            "id": f"r{at}",
            "title": "-" * 1_000,
            "text": "den fox" if at % 2 else "fox " * (2 + at % 7),
        }
        for at in range(RECORDS)
    )
    files = {"rows.jsonl": "\n".join(map(json.dumps, rows))}
    files["wide.txt"] = "an otter swims up" + "-" * 4_300_000 + " the cold brown river"
    deep = "/".join(["d" * 240] * 15)
    files |= {f"{deep}/{at}.txt": b"\0\1\2" * 9 for at in range(SKIPPED)}
    with (
        Server(write_files(folder / "corpus", files), "--data-dir", folder / "data") as server,
        grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel,
        Client(server.address) as ours,
    ):
        yield FuzzyGridStub(channel), ours


@pytest.mark.slow
def test_a_status_is_cut_and_says_so(large):
    stock, ours = large
    status, whole = from_message(stock.GetStatus(pb.StatusRequest())), ours.status()
    assert len(whole.skipped) == SKIPPED
    assert status.skipped == whole.skipped[: len(status.skipped)] != []
    assert f"{len(status.skipped)} of {SKIPPED} skipped" in status.notices[-1].text
    assert (status.documents, status.notices[:-1]) == (whole.documents, whole.notices)


@pytest.mark.slow
def test_documents_are_listed_whole(large):
    stock, ours = large
    lists = map(from_message, stock.ListDocuments(pb.StatusRequest()))
    listed = [each for part in lists for each in part.documents]
    assert len(listed) == RECORDS + 1
    assert listed == list(ours.documents())


def hits(ranking):
    return [
        (ranking.sources[at], ranking.titles[at], score)
        for at, score in zip(ranking.documents, ranking.scores, strict=True)
    ]


@pytest.mark.slow
def test_a_ranking_is_divided_between_queries(large):
    stock, ours = large
    queries = ["den", "!", "fox"]
    parts = list(stock.Rank(pb.RankRequest(queries=queries, top=3_000)))
    assert [part.counts for part in parts] == [[RECORDS // 2], [-1, 3_000]]
    expected = [
        hit for each in ("den", "fox") for hit in ours.rank(each, top=3_000, snippets=False)
    ]
    assert [hit for part in parts for hit in hits(part)] == [
        (hit.source, hit.title, hit.score) for hit in expected
    ]


@pytest.mark.slow
def test_one_query_is_divided_on_request(large):
    stock, ours = large
    parts = list(stock.Rank(pb.RankRequest(queries=["fox"], top=RECORDS, in_parts=True)))
    assert [(part.counts, part.more) for part in parts] == [([2_500], True), ([2_500], False)]
    assert [hit for part in parts for hit in hits(part)] == [
        (hit.source, hit.title, hit.score) for hit in ours.rank("fox", top=RECORDS, snippets=False)
    ]


@pytest.mark.slow
def test_a_huge_verification_holds_up_no_other(large):
    stock, ours = large
    quotes = ["an otter swims up the cold brown river", "the cold brown river"]
    answers = list(stock.Verify(pb.QuoteCheck(text=each) for each in quotes))
    assert [each.verdict for each in answers] == ["error", "verbatim"]
    assert len(next(ours.verify(quotes)).match.excerpt) > 4_300_000


@pytest.mark.slow
def test_millions_of_queries_in_one_call_are_refused(large):
    stock, _ = large
    one = pb.QueryList(queries=[pb.Query(phrase="fox")]).SerializeToString()
    with pytest.raises(grpc.RpcError, match="the limit for one call is 1,000,000"):
        next(stock.SearchMany(pb.QueryList.FromString(one * 1_000_001)))


def test_lists_of_changes_and_passages_are_divided():
    from fuzzy_server.rpc.sizes import messages

    names = [f"{at:08000}" for at in range(600)]
    changes = [results.Change(name, "added") for name in names]
    passages = [results.SharedPassage(0, 1, results.Match(n, "", 1, *[0] * 5, "")) for n in names]
    for answer in (results.CrawlUpdate(1, 2, changes), results.ReuseUpdate(1, 2, passages, names)):
        sent = list(messages(answer))
        assert max(each.ByteSize() for each in sent) < 4 << 20
        parts = list(map(from_message, sent))
        for name in ("changes", "passages", "itself"):
            joined = [item for part in parts for item in getattr(part, name, ())]
            assert joined == getattr(answer, name, [])
