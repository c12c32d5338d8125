import pytest

from fuzzy_client import Client, InvalidInputError, Quote


def test_a_batch_keeps_each_query_in_its_place(server):
    queries = ["fox"] * 2_050 + ["", Quote("lantern", "own"), None, "\ud800", "x" * 100_001, "qqq"]
    with Client(server.address) as connected:
        answers = list(connected.rank_many(queries))
        (hit,) = connected.rank("fox", snippets=False)
        with pytest.raises(InvalidInputError, match="no words"):
            connected.rank("...")
    assert answers[2_049] == ("2050", [hit._replace(query="2050")], "")
    assert [(name, len(hits), bool(error)) for name, hits, error in answers[2_050:]] == [
        ("2051", 0, True),
        ("own", 1, False),
        ("2053", 0, True),
        ("2054", 0, True),
        ("2055", 0, True),
        ("2056", 0, False),
    ]


def test_long_queries_are_split_between_calls(server):
    with Client(server.address) as connected:
        answers = connected.rank_many(["fox" + "—" * 90_000] * 20)
        assert [len(each.hits) for each in answers] == [1] * 20


def test_a_keyword_that_a_method_does_not_take_is_refused():
    with Client.from_texts("red fox") as local, pytest.raises(TypeError, match="allow_partial"):
        local.search_many(["red fox"], allow_partial=True)


def test_documents_are_listed_in_order_across_messages():
    texts = {f"{number:04}": "red fox" for number in range(2_100)}
    with Client.from_texts(texts) as local:
        assert [(each.source, each.words) for each in local.documents()] == [
            (name, 2) for name in texts
        ]
        assert [each.source for each in local.documents(source="0007")] == ["0007"]
