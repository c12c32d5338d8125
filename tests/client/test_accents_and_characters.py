"""Names and keywords that are more than one code point, or one word, to the engine."""

from unicodedata import normalize

import pytest

from fuzzy_client import Client
from fuzzy_coordinator.ranking import find_keywords
from fuzzy_coordinator.verify.sources import CorpusSources
from fuzzy_core.analysis.analyzers import ANALYZERS
from fuzzy_core.queries import QuoteCheck, RankRequest
from fuzzy_quotes.checker.texts import Text, TextSources
from fuzzy_quotes.checker.verify import verify_quote
from tests.harness.engine import deal, fanout

ANALYZER = ANALYZERS["standard"]
QUOTE = "There was no possibility of taking a walk that day"
FORMS = pytest.mark.parametrize(("stored", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
STRAYS = "其中，国王在水中看见外国的船。" * 30
CHINESE = f"{STRAYS}他们来自中国，住在山中。{STRAYS}"


@FORMS
@pytest.mark.parametrize("claim", ["Brontë.txt", "novels/Brontë.txt", "/a/novels/Brontë.txt"])
def test_a_claimed_source_is_the_same_however_its_accents_are_typed(stored, typed, claim):
    sources = CorpusSources(fanout(deal({normalize(stored, "novels/Brontë.txt"): QUOTE}, 1)))
    answer = verify_quote(sources, ANALYZER, QuoteCheck("1", QUOTE, normalize(typed, claim)))
    assert answer.attribution == "claimed"


@FORMS
def test_so_is_the_name_of_a_text_that_an_answer_cites(stored, typed):
    name = normalize(stored, "Brontë")
    sources = TextSources({each: Text(each, QUOTE, ANALYZER) for each in (name, "Bronte")})
    assert list(sources.named(normalize(typed, name)).texts) == [name]


def test_a_snippet_shows_a_chinese_word_and_not_its_stray_characters():
    with Client.from_texts({"word": CHINESE, "strays": "水中的外国船"}) as client:
        hits = client.rank("中国", snippets=True)
    marked = {hit.source: [hit.snippet[a:b] for a, b in hit.highlights] for hit in hits}
    assert marked == {"word": ["中国"], "strays": ["中", "国"]}


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("中国", CHINESE, ["中国"]),
        ("中国 ships", f"{CHINESE} A ship.", ["中国", "ship"]),
        ("中国人", "人在中国人中", ["中国人"]),
        ("中国", "水中的中\n国", ["中", "国"]),
        ("中", "水中的中国", ["中", "中"]),
        ("中国", "中国。" * 9, ["中国"] * 5),
    ],
    ids=["word", "mixed", "three", "wrapped", "one", "most"],
)
def test_a_document_is_marked_at_a_chinese_word(query, text, marked):
    served = fanout(deal({"text": text}, 1))
    spans = find_keywords(served, ANALYZER, RankRequest([query]), "text", 5)
    assert [text[start:end] for start, end in spans] == marked
