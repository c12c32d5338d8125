import pytest

from fuzzy_core.conditions import Condition
from fuzzy_core.errors import InvalidInputError
from fuzzy_core.queries import MOST_CONDITIONS, CloudRequest, Query


@pytest.mark.parametrize(
    ("condition", "passing", "failing"),
    [
        ("pages>9", ["10", "9.5", "9,5", "1,200", "1e2"], ["9", "09", "-10", "many", ""]),
        ("pages>999", ["1 200", "1\xa0200,5", "1\u202f200", "1’200.50"], ["1 20", "12 34 567"]),
        ("author=o'neil", ["O’Neil", "O'Neil"], ["ONeil"]),
        ("title=A “Last” Word", ['A "Last" Word'], ["A Last Word"]),
        ("year=1850", ["1850", "1850.0", "1850-03-04"], ["1851", "18500", ""]),
        ("size>=1000", ["1000", "25000", "1000.5"], ["999", "999.9"]),
        ("id=9007199254740993", ["9007199254740993"], ["9007199254740992"]),
        ("date<=1850", ["1850-12-31T23:59:59", "0850"], ["1851-01-01", "c. 1840", ""]),
        ("date>1850", ["1851", "4 March 1851"], ["1850-12-31", "43831"]),
        ("date>=1850-06", ["1850-06-01", "1851"], ["1850-05-31", "1850"]),
        ("date<900", ["0850"], ["1850"]),
        ("date=1850.0", ["1850-03"], ["1851"]),
        ("date=March 4, 1850", ["1850-03-04", "4.3.1850"], ["1850-04-03", "3/4/1850"]),
        ("date<1850-05", ["3/4/1850"], ["3/6/1850"]),
        ("Author = zoë  BRONTË", ["Zoe\u0308 Brontë", "Poe; Zoë Brontë"], ["Zoe Bronte", ""]),
        ("author!=Poe", ["Poet", ""], ["poe", "Poe; Anon"]),
        ("author='Poe, E.'", ["Poe, E."], ["Poe"]),
        ("author=", [""], ["Poe"]),
        ("author!=", ["Poe"], [""]),
        ("author<m", ["Anon"], ["Poe", ""]),
        ("url=http://a.example/?b=c", ["http://a.example/?b=c"], ["http://a.example/"]),
    ],
)
def test_values_compare_as_what_they_are(condition, passing, failing):
    assert list(filter(Condition(condition).holds, passing + failing)) == passing


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("date", "in a shell, put it in quotation marks"),
        ("=1850", "needs a field"),
        ("date=>1850", "one of = != < <= > >="),
        ("date>", "no value"),
        ("date>=3/4/1850", "ambiguous; write 1850-04-03 or 1850-03-04"),
        ("date>=1850-02-30", "is no date"),
        ("date=3/4/50", "is no date"),
        (["a=1"] * (MOST_CONDITIONS + 1), "the number of conditions"),
        ([1850], "where|condition"),
    ],
)
def test_a_bad_condition_is_refused(where, message):
    with pytest.raises(InvalidInputError, match=message):
        Query("fox", where=where)


def test_a_crawl_does_not_ignore_a_condition():
    with pytest.raises(InvalidInputError, match="not a crawl's"):
        CloudRequest("fox", ["http://127.0.0.1/"], where="date>1850")
