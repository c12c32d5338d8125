"""A real Ray cluster of five nodes, started as the manifests say."""

import os

import pytest

from fuzzy_client import Client
from fuzzy_protos.errors import FuzzyError
from tests.harness.cluster.faults import inflict, steady_queries, write_corpus
from tests.harness.cluster.operator import Cluster
from tests.harness.cluster.pods import obstacle
from tests.harness.support import packs_in, paused, sources

pytestmark = pytest.mark.slow

FAULTS = int(os.environ.get("FUZZY_TEST_FAULTS", "4"))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    if reason := obstacle():
        pytest.skip(reason)
    return tmp_path_factory.mktemp("cluster")


@pytest.fixture(scope="module")
def questions(corpus):
    return write_corpus(corpus)


@pytest.fixture(scope="module")
def cluster(corpus, questions):
    with Cluster(corpus) as running:
        yield running


def assert_right_answers(cluster, questions):
    with cluster.client() as client:
        for question in questions.values():
            assert list(client.search(question.phrase, question.threshold)) == question.answer


def assert_spread(cluster):
    cluster.await_replication()
    for replicas in cluster.replicas():
        pods = {cluster.worker_of(replica).name for replica in replicas}
        assert len(pods) == int(cluster.option("--replicas")) > 1


def test_it_serves_over_tls_to_holders_of_a_token(cluster, questions):
    assert len(questions["short"].answer) >= 20
    assert len(questions["long"].answer) >= 80_000
    assert_right_answers(cluster, questions)
    with (
        cluster.client("not-one-of-its-tokens") as client,
        pytest.raises(FuzzyError, match="token"),
    ):
        client.status()


def test_reprints_run_as_tasks_on_the_workers(cluster, corpus, tmp_path):
    with Client.local(corpus, data_dir=tmp_path) as local:
        expected = list(local.reprints(source="0?.txt"))
    with cluster.client() as client:
        assert list(client.reprints(source="0?.txt")) == expected != []


def test_the_replicas_of_a_shard_are_on_different_workers(cluster):
    assert_spread(cluster)


def test_faults_cost_no_answer_and_replication_returns(cluster, questions):
    cluster.await_replication()
    with steady_queries(cluster, questions) as tallies:
        assert len(list(inflict(cluster, FAULTS))) == FAULTS
    for tally in tallies.values():
        assert not tally.problems
        assert tally.seconds
    assert_spread(cluster)


def test_another_shard_count_indexes_nothing(cluster, questions):
    def saved():
        return {pack: pack.stat().st_mtime_ns for pack in packs_in(cluster.data)}

    before = saved()
    assert cluster.stop_server() == 0
    cluster.start_server("--shards=3")
    assert len(cluster.replicas()) == 3
    assert_right_answers(cluster, questions)
    assert before and saved() == before


def test_an_added_document_reaches_every_replica(cluster):
    cluster.await_replication()
    with cluster.client(cluster.write_token) as client:
        client.add_content("note.txt", "Seven jackdaws woke the bishop.")
        shards = cluster.replicas()
        for answering in zip(*shards, strict=True):
            others = [each for shard in shards for each in shard if each not in answering]
            with paused([cluster.worker_of(each).find(each.pid) for each in others]):
                assert sources(client, "jackdaws woke the bishop") == ["note.txt"]
    assert cluster.replicas() == shards  # so no answer came from a replacement
