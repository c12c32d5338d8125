"""Windows flow over asides, and notes are runs of their own, as a plain reference has it."""

import random
import re

import pytest

from fuzzy_documents.composer import Composer
from fuzzy_engine.segment.original_text import read_documents
from fuzzy_engine.segment.selection import Selection
from tests.harness import engine, reference

WORDS = ["ab", "abc", "bé", "ca", "山", "Яb", "c1"]


def make_document(name, rng):
    composer = Composer()

    def words(most):
        return "".join(rng.choice(WORDS) + rng.choice("   \n") for _ in range(rng.randint(0, most)))

    for page in range(rng.randint(0, 25)):
        composer.start_page(rng.choice(["", str(page + 100)]))
        for _ in range(rng.randint(0, 4)):
            composer.write(words(30))
            composer.aside(rng.choice(["marker", "number", "markup"]), words(2))
            with composer.within(rng.choice(["note", "head"])):
                composer.write(words(4))
                composer.aside("markup", words(1))
                composer.write(words(3))
    return composer.document(name)


def expected(document, phrase, threshold):
    def only(start, end, run=None):
        """The text with all but one run's own characters made neutral, and its lines kept."""
        kept = [start <= at < end for at in range(len(document.text))]
        for aside in document.asides:
            if aside is not run and (run is None or aside.kind not in ("note", "head")):
                kept[aside.start : aside.end] = [False] * (aside.end - aside.start)
        pairs = zip(document.text, kept, strict=True)
        return "".join(each if keep or each in "\n\f" else " " for each, keep in pairs)

    def label(at):
        pages = [each for each in document.asides if each.kind == "page" and each.start <= at]
        return pages[-1].label if pages else ""

    runs = [only(0, len(document.text))]
    runs += [only(*each[:2], each) for each in document.asides if each.kind in ("note", "head")]
    before = 0
    for run in runs:
        for match in reference.search({document.source: run}, phrase, threshold):
            yield match._replace(
                word=before + match.word,
                excerpt=document.text[match.start : match.end],
                page_label=label(match.start),
                end_page_label=label(match.end - 1),
            )
        before += len(reference.words(run))


@pytest.mark.parametrize("seed", range(12))
def test_search_agrees_with_the_reference(seed):
    rng = random.Random(seed)
    documents = {name: make_document(name, rng) for name in "abd"}
    views = engine.deal(documents | {"c": "ab abc bé ca ab"}, rng.randint(1, 4))
    phrase, threshold = " ".join(rng.choices(WORDS, k=rng.randint(1, 4))), rng.choice([0.5, 0.8])
    wanted = [match for each in documents.values() for match in expected(each, phrase, threshold)]
    found = engine.search(views, phrase, threshold, shards=rng.randint(1, 2))
    assert [match for match in found if match.source != "c"] == wanted
    for match in engine.search(views, phrase, threshold, context=2):
        if match.source != "c":
            shown = match.before + match.excerpt + match.after
            assert documents[match.source].text.startswith(shown, match.start - len(match.before))
            flowed = list(match.excerpt)
            for start, end, *_ in match.asides:
                for at in range(max(start, match.start), min(end, match.end)):
                    flowed[at - match.start] = " "
            assert [word for word, *_ in reference.words("".join(flowed))] == re.split(
                " ", match.text
            )


def test_a_merge_gets_the_documents_back_with_their_asides():
    rng = random.Random(1)
    documents = {name: make_document(name, rng) for name in "abcd"}
    (view,) = engine.deal(documents, 1)
    assert list(read_documents(Selection(engine.segment(view)))) == [
        each._replace(outline=(), inlines=()) for each in documents.values()
    ]
