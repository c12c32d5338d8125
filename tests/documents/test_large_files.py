"""Large files are read in pieces, and give what they would give whole."""

import csv
import io
import tracemalloc

import pytest

from fuzzy_documents.input_files import InputFile
from fuzzy_documents.readers import pieces, read_content, read_file
from fuzzy_engine.protocol.jobs import BuildPack
from tests.harness.samples import COMPRESSORS, jsonl

TEXTS = [f"plain {n}" for n in range(60)] + [f'«лиса» {n},\r\n"и пёс" идут' for n in range(200)]


def table(texts):
    file = io.StringIO()
    csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    return file.getvalue()


LINES = jsonl(*({"text": text} for text in TEXTS))
FILES = {
    "a.jsonl": LINES + b"not a record\n" + LINES.rstrip(),
    "wiki_00": LINES,
    "returns.jsonl": LINES.replace(b"\n", b"\r"),
    "array.json": b"[" + LINES.rstrip().replace(b"\n", b",\n") + b"]",
    "a.csv": (table(TEXTS) + 'x,"never closed\r\ny,last').encode("utf-8-sig"),
    "wide.csv": table(TEXTS).encode("utf-16"),
    "a.txt": table(TEXTS).encode(),
}


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 301)


def read(folder, name, data):
    (folder / name).write_bytes(data)
    return read_file(folder / name, name, text_field="text")


def peak_of(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("packing", ["", *COMPRESSORS])
@pytest.mark.parametrize("name", FILES)
def test_pieces_give_what_the_whole_gives(tmp_path, small_pieces, name, packing):
    data, pack = FILES[name], COMPRESSORS.get(packing, bytes)
    whole = list(read_content(data, name, text_field="text"))
    assert "лиса" in "".join(each[1] for each in whole)
    assert list(read(tmp_path, name, pack(data[:999]) + pack(data[999:]))) == whole


def test_a_late_bad_byte_gives_a_notice_and_a_cut_keeps_what_came_before(tmp_path, small_pieces):
    found = list(read(tmp_path, "a.jsonl", LINES + b'{"text": "a \xff"}\n'))
    assert found[-1].text == "a \ufffd"
    assert sum("not valid" in each.notice for each in found) == 1
    *kept, last = read(tmp_path, "a.jsonl", COMPRESSORS["gz"](LINES)[:-20])
    assert len(kept) > 100
    assert last == ("a.jsonl", "damaged: the gzip data is cut short")


def test_a_table_of_unclosed_quotation_marks_is_not_read_again_for_each(tmp_path, monkeypatch):
    monkeypatch.setattr("fuzzy_documents.readers.csv._FREE_REREADS", 0)
    *rows, last = read(tmp_path, "a.csv", b"id,text\n" + b'x","y\n' * 900)
    assert len(rows) < 20
    assert last.reason.startswith("damaged: too many quotation marks")


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_records_take_far_less_memory_than_their_file(tmp_path, monkeypatch, name):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1 << 16)
    texts = ["the red fox " * 400] * 2000
    data = table(texts).encode() if name == "a.csv" else jsonl(*({"text": t} for t in texts))
    items, lengths = read(tmp_path, name, data), []
    assert peak_of(lambda: lengths.extend(len(each.text) for each in items)) < len(data) / 5
    assert len(lengths) == len(texts)


def test_a_huge_text_is_not_held_many_times_over(tmp_path, monkeypatch):
    monkeypatch.setattr("fuzzy_engine.segment.tokenizer.PIECE_BYTES", 1 << 16)

    def build(lines):
        size = (tmp_path / "a").write_text("the quick brown foxes jumped over\n" * lines)
        file = InputFile("a", str(tmp_path / "a"), size, "")
        return peak_of(BuildPack(str(tmp_path / "a.pack"), "standard", size, (file,))) / size

    build(20_000)  # loads the kernels
    assert build(500_000) < 3
