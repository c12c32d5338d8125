from fuzzy_engine.analysis.analyzers import ANALYZERS
from fuzzy_protos.queries import ReuseRequest
from fuzzy_server.coordinator.quotes.reuse import find_reuse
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
