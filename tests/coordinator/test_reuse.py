import random
from itertools import chain
from string import ascii_lowercase

import pytest

from fuzzy_client import Client, FuzzyError
from fuzzy_coordinator.fanout import Fanout
from fuzzy_coordinator.reuse import gathering
from fuzzy_coordinator.reuse.gathering import Gathering
from fuzzy_coordinator.reuse.reuse import find_reuse
from fuzzy_core.analysis.analyzers import ANALYZERS
from fuzzy_core.queries import ReuseRequest
from fuzzy_engine.protocol.reuse_messages import FindShared
from tests.harness import engine, reference


def reuse(documents, text, **options):
    fanout = engine.fanout(engine.deal(documents, 3), 2)
    updates = list(find_reuse(fanout, ANALYZERS["standard"], ReuseRequest(text, **options)))
    return [passage for update in updates for passage in update.passages]


def test_reuse_gives_both_spans_and_the_share_covered(examples):
    words = reference.words(examples["lease.txt"])
    start, end = words[30][1], words[69][2]
    borrowed = examples["lease.txt"][start:end]
    text = "uno " * 30 + borrowed + " dos" * 30
    (passage,) = reuse(examples, text)
    assert text[passage.start : passage.end] == borrowed
    assert (passage.match.source, passage.match.start, passage.match.end) == (
        "lease.txt",
        start,
        end,
    )
    assert passage.coverage == 0.4


def test_reuse_leaves_out_the_text_itself_but_not_a_copy(examples):
    text = " ".join(examples.values())
    (passage,) = reuse({"in/own.txt": text, "copy.txt": text}, text, name="/books/in/own.txt")
    assert (passage.match.source, passage.coverage) == ("copy.txt", 1)


def test_reuse_sets_boilerplate_apart(examples):
    documents = {f"{number}.txt": examples["lease.txt"] for number in range(5)}
    found = reuse(
        documents | {"x": examples["letter.txt"]}, examples["lease.txt"] + examples["letter.txt"]
    )
    assert {each.match.source for each in found if not each.boilerplate} == {"x"}
    assert {each.coverage for each in found if each.boilerplate} == {0}


def test_reuse_finds_passages_that_were_swapped(examples):
    words = [word for word, *_ in reference.words(examples["letter.txt"])]
    found = reuse(examples, " ".join(words[120:140] + words[40:60]))
    assert [(each.match.word, each.coverage) for each in found] == [(120, 1), (40, 1)]
    (reordered,) = reuse(examples, " ".join(words[120:140] + words[100:120]))
    assert (reordered.match.word, reordered.coverage) == (100, 1)


def invented(count, seed):
    """Words that no other seed gives."""
    rng = random.Random(seed)
    return ["".join(rng.choices(ascii_lowercase, k=7)) for _ in range(count)]


def spans(text, passages):
    """In words of the text, and then of the source."""
    return [
        (
            len(text[: each.start].split()),
            len(text[: each.end].split()),
            each.match.word,
            each.match.word + len(each.match.text.split()),
        )
        for each in passages
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_reworded_passage_is_followed_to_its_ends(seed):
    source, rng = invented(400, 0), random.Random(seed)
    clauses = [
        rng.sample(source[at : at + 10], 7) + invented(3, at)[: 3 * (at < 290)]
        for at in range(100, 300, 10)
    ]
    clauses[10] = source[200:205]
    borrowed = list(chain.from_iterable(clauses))
    text = " ".join(invented(50, 1) + borrowed + invented(50, 2))
    (found,) = spans(text, reuse({"source": " ".join(source)}, text))
    assert found[:2] == (50, 50 + len(borrowed))
    assert found[2:] == pytest.approx((100, 300), abs=5)


@pytest.mark.parametrize(
    ("own", "skipped", "expected"),
    [
        (0, 20, [(0, 60, 0, 80)]),
        (5, 0, [(0, 65, 0, 60)]),
        (40, 0, [(0, 30, 0, 30), (70, 100, 30, 60)]),
        (0, 100, [(0, 30, 0, 30), (30, 60, 130, 160)]),
    ],
)
def test_close_copies_are_joined_only_across_a_little(own, skipped, expected):
    source = invented(200, 0)
    text = " ".join(source[:30] + invented(own, 1) + source[30 + skipped :][:30])
    assert spans(text, reuse({"source": " ".join(source)}, text)) == expected


def test_a_remark_on_the_same_subject_between_two_copies_is_not_borrowed():
    source = invented(200, 0)
    remark = [*invented(12, 1), source[50], *invented(12, 2)]
    text = " ".join(source[:30] + remark + source[70:100])
    assert spans(text, reuse({"source": " ".join(source)}, text)) == [
        (0, 30, 0, 30),
        (55, 85, 70, 100),
    ]


@pytest.mark.parametrize("between", range(8))
def test_an_echo_of_its_first_words_does_not_hide_a_passage(between):
    copied = invented(12, 0)
    source, text = " ".join(copied[:3] + invented(between, 1) + copied), " ".join(copied)
    assert spans(text, reuse({"source": source}, text)) == [(0, 12, 3 + between, 15 + between)]


@pytest.mark.parametrize("least", [12, 1_000])
def test_a_passage_runs_on_through_the_steps_of_a_long_text(least):
    source = invented(17_000, 0)
    text = " ".join(invented(100, 1) + source)
    found = reuse({"source": " ".join(source)}, text, min_words=least)
    assert spans(text, found) == [(100, 17_100, 0, 17_000)]


@pytest.fixture(scope="module")
def papers():
    """2,000 of them print one notice, and `p0077` alone has its last word."""
    notice = invented(14, 0)
    texts = {
        f"p{number:04}": " ".join([*invented(3, number + 1), *notice][: 16 + (number == 77)])
        for number in range(2_000)
    }
    with Client.from_texts(texts) as client:
        yield client, " ".join(notice)


def test_a_much_copied_passage_is_listed_once_with_all_its_holders(papers):
    client, notice = papers
    (passage,) = client.reuse(notice)
    assert (passage.match.source, passage.holders, passage.boilerplate) == ("p0077", 2_000, True)
    assert len(client.reuse(notice, every_holder=True)) == 2_000


def test_a_much_copied_passage_is_found_in_the_one_source_asked_for(papers):
    client, notice = papers
    (passage,) = client.reuse(notice, source="p1999")
    assert (passage.match.source, passage.holders, passage.boilerplate) == ("p1999", 1, False)


def test_a_repeated_licence_is_thinned_as_the_text_goes_by():
    licence, repeats = invented(200, 0), 130
    documents = {str(number): " ".join(licence) for number in range(100)}
    words = licence * repeats
    gathering = Gathering(
        engine.fanout(engine.deal(documents, 3), 2), words, [0, len(words)], every_holder=False
    )
    kept = [len(gathering.passages()) for _ in gathering.gather(12, rows=False)]
    assert max(kept) < 100 * repeats / 5  # only where a step ends is every holder kept
    found = [(each.start, each.end, gathering.holders(each)) for each in gathering.passages()]
    assert sorted(found) == [(at, at + 200, 100) for at in range(0, len(words), 200)]


@pytest.mark.parametrize("every_holder", [False, True])
def test_a_repeated_licence_costs_bounded_replies_and_a_bounded_answer(monkeypatch, every_holder):
    licence, repeats, replies, ask = invented(200, 0), 330, [], Fanout.ask

    def counting(fanout, request):
        answers = list(ask(fanout, request))
        if isinstance(request, FindShared):
            replies.append(sum(map(len, answers)))
        return answers

    monkeypatch.setattr(Fanout, "ask", counting)
    monkeypatch.setattr(gathering, "MOST_LISTED", 1_000)
    documents = {str(number): " ".join(licence) for number in range(100)}
    found = reuse(documents, " ".join(licence * repeats), every_holder=every_holder)
    in_a_step = 100 * (2 + (8_192 + 256) // len(licence))
    assert max(replies) <= in_a_step
    assert sum(replies) <= 1.1 * 100 * repeats  # each holder is met once for each repeat
    assert len({each.start for each in found}) == repeats
    assert len(found) <= repeats + every_holder * 2 * in_a_step
    assert {each.holders for each in found} == {100}


def test_a_cancelled_call_takes_no_further_step():
    fanout, text = engine.fanout(engine.deal({"a": "b c d"}, 1)), "b c d " * 10_000
    updates = find_reuse(fanout, ANALYZERS["standard"], ReuseRequest(text))
    assert next(updates)[:2] == (8_192, 30_000)
    fanout.deadline.cancel()
    with pytest.raises(FuzzyError):
        next(updates)


def test_each_row_is_compared_by_itself():
    source = invented(100, 0)
    halves = invented(5, 3) + source[40:50], source[50:60] + invented(5, 4)
    rows = [invented(30, 1) + source[:20] + invented(30, 2), *halves, ["?!"]]
    with Client.from_texts({"source": " ".join(source)}) as client:
        answers = list(client.reuse_many([*map(" ".join, rows), "", " ".join(source)]))
    assert [each.coverage for each in answers] == [0.25, 0, 0, 0, 0, 1]
    assert [each.query for each in answers if each.error] == ["4", "5"]
    assert [each.excerpt for each in answers[0].passages] == [" ".join(source[:20])]


@pytest.mark.parametrize("least", [None, 8, 40, 100])
def test_a_short_row_counts_if_it_is_held_whole_and_a_shorter_one_is_an_error(least):
    source = invented(100, 0)
    held = [source[:size] for size in (8, 11, 12, 39, 70)]
    rows = [*held, source[:7], invented(8, 1), source[:5] + invented(1, 2) + source[6:11]]
    with Client.from_texts({"source": " ".join(source)}) as client:
        answers = list(client.reuse_many(map(" ".join, rows), min_words=least))
    assert [(each.coverage, len(each.passages)) for each in answers[:5]] == [(1, 1)] * 5
    assert ["too short" in each.error for each in answers[5:]] == [True, False, False]
    assert [bool(each.passages) for each in answers[5:]] == [False, False, least == 8]


def test_short_rows_are_found_across_the_steps_of_a_long_list():
    source = invented(10_000, 0)
    rows = [" ".join(source[at : at + 9]) for at in range(0, 9_990, 9)]
    with Client.from_texts({"source": " ".join(source)}) as client:
        answers = list(client.reuse_many(rows))
    assert [[each.excerpt for each in own.passages] for own in answers] == [[row] for row in rows]


def paged(words):
    head = "THE QUARTERLY JOURNAL OF THE HARBOUR TRUST AND OF ITS FRIENDS IN THE TOWN"
    return "\f".join(
        f"{head} {12 + at // 50}\n\n{' '.join(words[at : at + 50])}\n"
        for at in range(0, len(words), 50)
    )


@pytest.mark.parametrize("lay_out_source", [paged, " ".join])
@pytest.mark.parametrize("lay_out_text", [paged, " ".join])
def test_running_heads_in_either_plain_text_make_no_difference(lay_out_source, lay_out_text):
    with Client.from_texts([lay_out_source(invented(300, 0))]) as client:
        (passage,) = client.reuse(lay_out_text(invented(300, 0)))
        assert (passage.coverage, passage.match.score) == (1, 1)
        assert not client.reuse(lay_out_text(invented(300, 1)))


def test_a_text_that_is_too_short_says_so():
    with Client.from_texts([" ".join(invented(20, 0))]) as client:
        said = [client.reuse(" ".join(invented(size, 0))).too_short for size in (11, 12)]
    assert said == [True, False]
