"""Damage anywhere in a pack never gives a wrong answer: a call that meets it rebuilds the pack."""

import json
import random

import pytest

from fuzzy_client import Client, UnavailableError
from fuzzy_engine.kernels.chunk_kernels import CHUNK_BYTES
from fuzzy_engine.segment.layout import SegmentArrays
from fuzzy_engine.segment.saved_arrays import header_of
from fuzzy_engine.storage import opening, packs
from tests.harness.support import write_files

RNG = random.Random(3)
WORDS = ["".join(RNG.choices("etaoinshrdlu", k=RNG.randint(2, 8))) for _ in range(900)]
TEXT = RNG.choices(WORDS, k=4_000)
PHRASE = " ".join(TEXT[2_000:2_020])
MISQUOTE = " ".join([*TEXT[2_000:2_010], "zzz", *TEXT[2_011:2_020]])
# So many different words that some of their ids take an escape.
RARE = " ".join(f"w{number}" for number in range(66_000))
FILES = {
    "a.txt": " ".join(TEXT),
    "b.md": f"---\ntitle: A title\n---\nSo {PHRASE}[^1]\n\n[^1]: And {PHRASE} {RARE}",
    "c.jsonl": json.dumps({"text": f"{PHRASE}\f{MISQUOTE}", "year": 1850}),
}
CALLS = [
    lambda client: client.find(MISQUOTE, context=3),
    lambda client: client.find("w65990 w65991 w65992 w65993 w65995 w65996"),
    lambda client: list(client.verify([PHRASE, MISQUOTE])),
    lambda client: list(client.locate(" ".join(TEXT[2_000:2_003]))),
    lambda client: list(client.search(MISQUOTE, 0.6, context=2, where="year!=1")),
    lambda client: list(client.search(" ".join(TEXT[:100]), 0.9)),
    lambda client: list(client.rank(TEXT[5] + " title")),
    lambda client: list(client.reuse(" ".join(TEXT[1_900:2_100]))),
    lambda client: list(client.reprints()),
]


CHECKED_AT_ONCE = "fuzzy_engine.shard._MOST_CHECKED_AT_ONCE"


@pytest.fixture
def lazily(monkeypatch):
    """Check only what is read, as in a large corpus."""
    monkeypatch.setattr(CHECKED_AT_ONCE, 0)


def answer(call, client):
    """A call that has begun its answer cannot start again, so it asks its caller to."""
    while True:
        try:
            return call(client)
        except UnavailableError as error:
            assert "was damaged and is now rebuilt; ask again" in str(error)


def answers(folder, data):
    with Client.local(folder, data_dir=data) as client:
        return [answer(call, client) for call in CALLS]


def spans_of(pack):
    """Where each part of a pack's first segment lies."""
    with pack.open("rb") as file:
        start, size, _ = packs.read_contents(file).segments[0]
    header = header_of(pack.read_bytes()[start:])
    spans, at = {"header": range(start, start + len(header))}, start + len(header)
    for name, (dtype, shape) in json.loads(header[8:].rstrip(b"\0"))["arrays"].items():
        length = int(dtype[-1])
        for each in shape:
            length *= each
        spans[name] = range(at, at + length)
        at += length + -length % CHUNK_BYTES
    return spans | {"checksums": range(at, start + size)}


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder, data = (
        write_files(tmp_path_factory.mktemp("texts"), FILES),
        tmp_path_factory.mktemp("d"),
    )
    return folder, data, answers(folder, data)


def damage(data, part, step):
    """Flip a bit of every `step`th byte of one part of each pack, and give those packs."""
    opening._check_once.cache_clear()  # as a new process would start
    damaged = []
    for pack in data.rglob("*.pack"):
        content, span = bytearray(pack.read_bytes()), spans_of(pack)[part]
        for at in span[len(span) // 2 % step :: step]:
            content[at] ^= 1 << at % 8
        pack.write_bytes(content)
        damaged += [pack] if span else []
    return damaged


@pytest.mark.parametrize("part", [*SegmentArrays.__annotations__, "header", "checksums"])
def test_damage_in_any_array_changes_no_answer(sound, part, monkeypatch):
    folder, data, expected = sound
    damaged = damage(data, part, step=CHUNK_BYTES)
    assert damaged
    with monkeypatch.context() as patch:
        patch.setattr(CHECKED_AT_ONCE, 0)
        assert answers(folder, data) == expected
    Client.local(folder, data_dir=data).close()  # a small index is checked whole as it opens
    assert not any(pack.exists() for pack in damaged)


@pytest.mark.parametrize("call", range(len(CALLS)))
@pytest.mark.parametrize("part", ["word_codes", "seed_places", "shape_stream", "word_blocks"])
def test_each_command_meets_damage_by_itself(sound, part, call, lazily):
    folder, data, expected = sound
    damage(data, part, step=7)
    with Client.local(folder, data_dir=data) as client:
        assert answer(CALLS[call], client) == expected[call]
    for pack in data.rglob("*.pack"):  # or the next test would flip the same bits back
        pack.unlink()
    assert answers(folder, data) == expected


def test_damage_that_comes_after_the_start_is_healed(sound, tmp_path, lazily, caplog):
    folder, _, expected = sound
    with Client.local(folder, data_dir=tmp_path) as client:
        assert CALLS[0](client) == expected[0]
        for pack in tmp_path.rglob("*.pack"):
            with pack.open("r+b") as file:
                file.seek((span := spans_of(pack)["word_table"]).start)
                file.write(bytes(len(span)))
        assert CALLS[0](client) == expected[0]
    assert "the saved index is damaged; rebuilding it" in caplog.messages
