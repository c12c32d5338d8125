import sys
import unicodedata
from unittest import mock

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from fuzzy_core.analysis.analyzers import ANALYZERS, Role
from fuzzy_core.arrays import view_bytes
from fuzzy_documents.corpus import ANALYZER_NAMES
from fuzzy_engine.kernels import text_kernels
from fuzzy_engine.segment import tokenizer
from tests.harness import engine, reference

AWKWARD = "aAe9 .\n\r\f\0\u00ad\u200d\ufe0f\u0301\u0316\u0327\u0345ßİΣﬁŀ½Ⅻ"
AWKWARD += "山⼭⺀のｶﾞｰー゙पाक़ि한\u1100\u1161😀ﷺ𝐀"
AWKWARD += "\u200b\u02bc\u0640\u064e\u05b8\ufe71ىıŒน้ำខ្មာ"
texts = st.text(AWKWARD, max_size=40) | st.text(max_size=20)
texts |= st.text("".join(reference.LOOK_ALIKES.values()) + "fжλёé", max_size=8)
analyzers = st.sampled_from(ANALYZER_NAMES)


@given(texts, analyzers)
def test_definitions_equal_the_reference(text, name):
    expected = reference.words(text, name)
    assert ANALYZERS[name].words(text) == [word for word, *_ in expected]
    if name != "letters" or unicodedata.is_normalized("NFC", text):
        assert list(ANALYZERS[name].spans(text)) == [tuple(span) for _, *span in expected]


@given(texts, analyzers, st.sampled_from([1, 7, 1000]))
def test_compiled_tokenizer_equals_the_definitions(text, name, piece_bytes):
    analyzer, data = ANALYZERS[name], text.encode()
    numbering, spans = tokenizer.Numbering(), []
    with mock.patch.object(tokenizer, "PIECE_BYTES", piece_bytes):
        for offset, piece, edges in tokenizer.pieces(view_bytes(data), analyzer):
            ids, originals = tokenizer.number_words(piece, edges)
            numbering.add(ids, tokenizer.clean(originals, analyzer))
            spans += [len(data[: offset + edge].decode()) for edge in edges]
    ids, spellings, counts = numbering.finish()
    vocabulary = spellings.tobytes().decode().split(" ")[1:]
    assert [vocabulary[word] for word in ids] == analyzer.words(text)
    assert len(vocabulary) == len(set(vocabulary))
    assert counts.tolist() == sorted(counts, reverse=True) == np.bincount(ids).tolist()
    assert spans == [edge for span in analyzer.spans(text) for edge in span]


@pytest.mark.parametrize("name", ANALYZER_NAMES)
def test_no_word_is_cleaned_away(name):
    """The tokenizer relies on this, so that its word numbers are those of the spans."""
    every = " ".join(chr(code) for code in range(sys.maxunicode) if not 0xD800 <= code < 0xE000)
    assert all(ANALYZERS[name].words(every))


def test_kernels_and_analyzers_agree_on_names():
    assert all(getattr(text_kernels, role.name) == role for role in Role)
    assert tuple(ANALYZERS) == ANALYZER_NAMES


def test_letters_places_decomposed_words_in_the_original():
    views = engine.deal({"a": "the cafe\u0301\u0316s cre\u0300me"}, 1, "letters")
    found = engine.search(views, "café s crème", 1)
    assert [(match.start, match.end) for match in found] == [(4, 18)]


@pytest.mark.parametrize(
    ("text", "phrase", "span"),
    [
        ("\ufb01ne \ufb02our", "fine flour", (0, 8)),
        ("cafe\u0301 cre\u0300me", "café crème", (0, 12)),
        ("cafe\u0301 cre\u0300me", "cafe creme", (0, 12)),
        ("Größe maß blue door", "blue door", (10, 19)),
        ("😀 мир red fox", "red fox", (6, 13)),
        ("i don\u2019t know", "i don't know", (0, 12)),
        ("lan\u00adtern oil", "lantern oil", (0, 12)),
        ("今天山上的雪很深啊", "山上的雪", (2, 6)),
        ("ｶﾞｽの火", "ガス", (0, 3)),
        ("नीला पानी", "पानी", (5, 9)),
        ("ذَهَبَ الولـــد إلى", "ذهب الولد الي", (0, 19)),
        ("בְּרֵאשִׁית בָּרָא", "בראשית ברא", (0, 18)),
        ("کتاب فارسی", "كتاب فارسي", (0, 10)),
        ("KIRMIZI ışık", "kırmızı isik", (0, 12)),
        ("Œuvre, Cæsar, Łódź, Søren, Đorđe", "oeuvre caesar lodz soren dorde", (0, 32)),
        ("light\u200bhouse don\u02bct", "lighthouse don't", (0, 17)),
        ("วันนี้ชาวประมงออกเรือแต่เช้า", "ชาวประมง", (6, 14)),
    ],
)
def test_spans_in_many_scripts(text, phrase, span):
    found = engine.search(engine.deal({"a": text}, 1), phrase, 1)
    assert [(match.start, match.end) for match in found] == [span]
    assert found == reference.search({"a": text}, phrase, 1)


@pytest.mark.parametrize(
    ("typed", "cleaned"),
    [
        ("Th\u0435 h\u0430rb\u043eur \u0412\u041eARD", "the harbour board"),
        ("\u039d\u03bfrth caf\u0435\u0301", "north cafe"),
        ("Mo\u0441\u043a\u0432a \u03bbo\u03b3o\u03c2", "москва λογοσ"),
        ("а сор ВЕРА ΚΑΙ ο", "а сор вера και ο"),
        ("TNFα hν ρgh µm PDFфайл", "tnfα hν ρgh μm pdfфаил"),
    ],
)
def test_only_a_word_that_mixes_look_alike_letters_is_respelled(typed, cleaned):
    assert ANALYZERS["standard"].words(typed) == cleaned.split()
    (found,) = engine.search(engine.deal({"a": typed}, 1), cleaned, 1)
    assert found.excerpt == typed


@pytest.mark.parametrize("text", ["ชาวประมงดื่มน้ำ", "ຄົນລາວກິນເຂົ້າ", "ខ្មែរស្រុក", "မြန်မာစာသတ္တု"])
def test_an_unspaced_script_is_cut_into_grapheme_clusters(text):
    assert [text[a:b] for a, b in ANALYZERS["standard"].spans(text)] == regex.findall(r"\X", text)
