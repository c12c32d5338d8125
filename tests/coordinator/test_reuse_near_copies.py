"""`reuse` on corpora whose documents are nearly the same."""

import csv
import random
from functools import cache

import pytest

from fuzzy_client.cli.main import run
from fuzzy_coordinator.reuse.reuse import find_reuse
from fuzzy_core.analysis.analyzers import ANALYZERS
from fuzzy_core.queries import ReuseRequest
from tests.coordinator.test_reuse import invented
from tests.harness import engine


def edited(words, rate, rng):
    """Some words are changed, dropped or followed by another."""
    result = []
    for word in words:
        if rng.random() < rate:
            other = f"x{rng.randrange(10**6)}"
            result += rng.choice([[other], [other], [], [word, other]])
        else:
            result.append(word)
    return result


def versions(rng):
    text = rng.choices(invented(300, 0), k=700)
    return [edited(text, 0.02, rng) for _ in range(150)]


def contracts(rng):
    clauses = [invented(25, number) for number in range(16)]
    return [
        [
            word
            for clause in clauses
            if rng.random() < 0.95
            for word in [*edited(clause, 0.01, rng), str(rng.randrange(4))]
        ]
        for _ in range(400)
    ]


def log(rng, lines, ids):
    line = "info worker {} request {} served from the cache with status ok in {} ms"
    return " ".join(
        line.format(rng.randrange(3), rng.randrange(ids), rng.randrange(3)) for _ in range(lines)
    ).split()


def logs(rng):
    return [log(rng, 1_500, 10**9) for _ in range(6)]


def short_logs(rng):
    return [log(rng, 30, 10**9) for _ in range(300)]


def logs_without_ids(rng):
    return [log(rng, 1_500, 2) for _ in range(3)]


KINDS = [versions, contracts, logs, short_logs, logs_without_ids]


@cache
def corpus(kind):
    return {f"{number:03}": words for number, words in enumerate(kind(random.Random(0)))}


@cache
def sharded(kind, shards):
    texts = {name: " ".join(words) for name, words in corpus(kind).items()}
    return engine.fanout(engine.deal(texts, shards), shards)


def reuse(fanout, text="", **options):
    updates = find_reuse(fanout, ANALYZERS["standard"], ReuseRequest(text, **options))
    return [passage for update in updates for passage in update.passages]


def excerpts(kind, count, size=300):
    rng = random.Random(1)
    for words in rng.choices(list(corpus(kind).values()), k=count):
        start = rng.randrange(len(words) - size)
        yield " ".join(words[start : start + size])


def exact(passages):
    return [(each.start, each.end, each.match.text) for each in passages if each.match.score == 1]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("before", [0, 40, 8_050])  # the last puts it across two steps
def test_an_exact_copy_wins(kind, before):
    opening = "own " * before
    for copied in excerpts(kind, 8):
        found = reuse(sharded(kind, 2), f"{opening}{copied} and my own words")
        assert (len(opening), len(opening) + len(copied), copied) in exact(found)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [30, 300])
def test_an_exact_copy_of_a_row_wins(kind, size):
    rows = list(excerpts(kind, 30, size))
    found = reuse(sharded(kind, 2), rows=rows)
    for row, copied in enumerate(rows):
        assert (0, len(copied), copied) in exact(each for each in found if each.row == row)


def test_a_copy_of_a_log_with_one_word_changed_is_traced_to_its_place():
    for copied in excerpts(logs, 8):
        words = copied.split()
        found = reuse(sharded(logs, 2), " ".join([*words[:150], "changed", *words[151:]]))
        assert [each.match.text for each in found] == [copied]


def test_an_exact_copy_wins_over_one_with_a_sentence_put_in():
    words = invented(100, 0)
    texts = {
        str(number): " ".join(words[:50] + invented(20, 1) + words[50:]) for number in range(5)
    }
    fanout = engine.fanout(engine.deal(texts | {"exact": " ".join(words)}, 1))
    assert [each.match.source for each in reuse(fanout, " ".join(words))] == ["exact"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [20, 60, 300])
def test_holders_are_the_same_on_any_number_of_shards(kind, size):
    for copied in excerpts(kind, 4, size):
        for request in ({"text": copied}, {"rows": [copied]}):
            one, two, five = (
                [(each.start, each.end, each.holders) for each in reuse(fanout, **request)]
                for fanout in (sharded(kind, shards) for shards in (1, 2, 5))
            )
            assert one == two == five


@pytest.mark.parametrize("shards", [1, 2, 7])
def test_holders_that_lack_the_first_words_are_counted(shards):
    notice, rng = invented(30, 0), random.Random(0)
    texts = {str(number): " ".join(notice[rng.random() < 0.1 :]) for number in range(2_000)}
    (passage,) = reuse(engine.fanout(engine.deal(texts, shards), shards), " ".join(notice))
    assert passage.holders == 2_000


@pytest.mark.parametrize("shards", [1, 2, 7])
def test_a_holder_that_shares_only_common_phrases_is_counted(shards):
    """Every seed that the edited copies keep is also in hundreds of unrelated documents."""
    words = invented(6, 0)
    phrases = ["one of the", "as it is", "in which we", "to be a", "that he was", "and so on"]
    text = " ".join(f"{phrase} {word}" for phrase, word in zip(phrases, words, strict=True))
    copy = " ".join(f"{phrase} changed" for phrase in phrases)
    texts = {"exact": text} | {f"{number}00 copy": copy for number in range(1, 9)}
    for number in range(1_000):
        own = invented(48, number + 1)
        texts[str(number)] = " ".join(
            word
            for at, phrase in enumerate(phrases)
            for word in (*own[8 * at : 8 * at + 8], phrase)
        )
    found = reuse(engine.fanout(engine.deal(texts, shards), shards), text)
    assert [each.holders for each in found] == [9]


def test_every_holder_is_listed_and_a_list_has_their_count(tmp_path, capsys):
    notice, folder = " ".join(invented(30, 0)), tmp_path / "corpus"
    folder.mkdir()
    for number in range(150):
        (folder / f"{number}.txt").write_text(f"{notice} {number}")
    (essay := tmp_path / "essay.txt").write_text(notice)

    def table(*arguments):
        assert run(["reuse", *arguments, "--dir", str(folder), "--format", "csv"]) == 0
        return list(csv.DictReader(capsys.readouterr().out.splitlines()))

    assert len({row["match_source"] for row in table(str(essay), "--boilerplate")}) == 150
    assert [row["holders"] for row in table("--queries", str(essay))] == ["150"]


ENGLISH = "The board met on the fourth of March to hear a report on the state of the north pier"
RUSSIAN = "Совет порта собрался четвертого марта чтобы выслушать доклад о состоянии северного мола и решить когда начать работы"  # noqa: E501


@pytest.mark.parametrize(
    ("plain", "letters", "look_alikes"),
    [
        (ENGLISH, "aeo", "\u0430\u0435\u043e"),
        (ENGLISH, "oTM", "\u03bf\u03a4\u039c"),
        (RUSSIAN, "\u0430\u0435\u043e", "aeo"),
    ],
)
def test_look_alike_letters_hide_no_copy_in_the_text_or_in_the_source(plain, letters, look_alikes):
    disguised = plain.translate(str.maketrans(letters, look_alikes))
    for text, source in ((disguised, plain), (plain, disguised)):
        (found,) = reuse(engine.fanout(engine.deal({"source": source}, 1)), text)
        assert (found.coverage, found.match.excerpt) == (1, source)
