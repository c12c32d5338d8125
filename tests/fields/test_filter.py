"""`where` against a plain filter on the values that the fields were written from."""

import calendar
import operator
from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzy_coordinator.ranking import rank
from fuzzy_core.analysis.analyzers import ANALYZERS
from fuzzy_core.queries import RankRequest
from fuzzy_documents.documents import Document
from fuzzy_documents.metadata import with_fields
from fuzzy_engine.protocol.messages import Search
from fuzzy_engine.search.pages import PAGE_BYTES
from tests.harness import engine

OPERATORS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
VALUES = {
    "date": st.builds(date, st.integers(1849, 1851), st.integers(1, 3), st.integers(1, 3)),
    "size": st.sampled_from([-20, -3, 0, 2.5, 9, 10, 100, 999, 1000, 1850, 1850.5, 12_000]),
    "place": st.sampled_from(["york", "new york", "évora", "b"]),
}
SPELLINGS = {
    "date": [
        str,
        lambda day: f"{day.day} {calendar.month_name[day.month]} {day.year}",
        lambda day: f"{day.day}.{day.month}.{day.year}",
    ],
    "size": [str, lambda size: str(float(size)), "{:,}".format],
    "place": [str, str.upper, str.title],
}


@st.composite
def conditions(draw):
    """Its text, and the same test as a function of a row."""
    name, sign = draw(st.sampled_from(list(VALUES))), draw(st.sampled_from(list(OPERATORS)))
    value, key = draw(VALUES[name]), lambda each: each
    text = draw(st.sampled_from(SPELLINGS[name]))(value)
    if name == "date" and (length := draw(st.sampled_from([0, 4, 7]))):  # a year, or a month
        text, key = str(value)[:length], lambda each: str(each)[:length]

    def holds(row):
        return OPERATORS[sign](key(row[name]), key(value)) if name in row else sign == "!="

    return f"{name}{sign}{text}", holds


@settings(max_examples=80)
@given(
    st.lists(st.fixed_dictionaries({}, optional=VALUES), max_size=10),
    st.fixed_dictionaries(VALUES),
    st.lists(conditions(), min_size=1, max_size=3),
    st.integers(1, 3),
    st.randoms(use_true_random=False),
)
def test_where_keeps_what_a_plain_filter_keeps(rows, full, tests, segments, rng):
    rows = {f"{at:02}": row for at, row in enumerate([full, *rows])}
    documents = {
        source: with_fields(
            Document(source, "a red fox ran"),
            {name: rng.choice(SPELLINGS[name])(value) for name, value in row.items()},
        )
        for source, row in rows.items()
    }
    views = engine.deal(documents, segments, hidden=frozenset({"02"}))
    where = [text for text, _ in tests]
    kept = [
        (source, documents[source].fields)
        for source, row in rows.items()
        if source != "02" and all(holds(row) for _, holds in tests)
    ]
    for options in ({}, {"top": 20}):
        found = engine.search(views, "red fox", 1, shards=2, where=where, **options)
        assert [(each.source, each.fields) for each in found] == kept
    request = RankRequest(["fox"], top=20, where=where)
    (ranking,) = rank(engine.fanout(views), ANALYZERS["standard"], request)
    assert sorted(ranking.sources) == [source for source, _ in kept]


def test_fields_count_towards_the_size_of_a_page():
    documents = {
        f"{at:03}": Document(f"{at:03}", "fox fox", fields={"note": f"{at:4000}"})
        for at in range(600)
    }
    views = engine.deal(documents, 1)
    (page,) = engine.fanout(views).ask(Search(["fox"]))
    assert 0 < len(page[0].fields) * 4000 <= 2 * PAGE_BYTES
    found = [(each.source, each.fields) for each in engine.search(views, "fox", 1)]
    assert found == [(name, each.fields) for name, each in documents.items() for _ in range(2)]
