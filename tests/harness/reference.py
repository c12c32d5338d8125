"""The matching rule, written to be obviously right. Fast paths are tested against it."""

import re
import unicodedata
from itertools import pairwise

import regex

from fuzzy_client import Match

UNSPACED = r"(?=[\p{L}\p{M}\p{Nd}])[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
EXTENDS = r"[\p{GCB=Extend}\p{GCB=SpacingMark}]"
SOLO = regex.compile(
    rf"[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}\u30fc\uff70]|(?!{EXTENDS}){UNSPACED}"
)
IGNORED = regex.compile(
    r"[\u00ad\u0640\u200b-\u200d\p{Variation_Selector}]|(?=\p{Mn})[\u0590-\u06ff\ufb1e]"
    r"|[\ufc5e-\ufc63\ufcf2-\ufcf4\ufe70-\ufe7f]"
)
MARK = regex.compile(rf"(?!{UNSPACED})[\p{{M}}\uff9e\uff9f]|(?={EXTENDS}){UNSPACED}")
LETTER = regex.compile(r"(?!\u02bc)[\p{L}\p{Nd}\p{Nl}]")
TYPED = dict(
    zip("ıœæłøđ\u0649\u06cc\u06a9", ["i", "oe", "ae", "l", "o", "d", "ي", "ي", "ك"], strict=True)
)


def standard_words(text):
    spans = []
    state = None
    for at, character in enumerate(text):
        if IGNORED.match(character):
            continue
        stacked = state == "solo" and text[at - 1] in "\u1039\u17d2" and SOLO.match(character)
        if MARK.match(character) or stacked:
            if state:
                spans[-1][1] = at + 1
        elif SOLO.match(character):
            spans.append([at, at + 1])
            state = "solo"
        elif not LETTER.match(character):
            state = None
        elif state == "run":
            spans[-1][1] = at + 1
        else:
            spans.append([at, at + 1])
            state = "run"
    return [(fold(text[start:end]), start, end) for start, end in spans]


# In Latin, Cyrillic and Greek, with a space where one has no letter of that shape.
LOOK_ALIKES = {
    "LATIN": "ABCEHIJKMNOPSTWXYZacdehijopqswxy",
    "CYRILLIC": "АВСЕНІЈКМ ОРЅТԜХУ асԁеһіјорԛѕԝху",
    "GREEK": "ΑΒ ΕΗΙ ΚΜΝΟΡ Τ ΧΥΖ      ϳο      ",
}
BLOCKS = {"LATIN": "[A-Za-z]", "CYRILLIC": "[\u0400-\u052f]", "GREEK": "[\u0370-\u03ff]"}


def unmixed(word):
    def alphabets(text):
        return [name for name, letters in BLOCKS.items() if re.search(letters, text)]

    for name in alphabets(word):
        respelled = word
        for letters in LOOK_ALIKES.values():
            for letter, own in zip(letters, LOOK_ALIKES[name], strict=True):
                if " " not in (letter, own):
                    respelled = respelled.replace(letter, own)
        if alphabets(respelled) == [name]:
            return respelled
    return word


def fold(word):
    kept = (
        TYPED.get(character, character)
        for character in unmixed(unicodedata.normalize("NFKD", word)).casefold()
        if not "\u0300" <= character <= "\u036f"
        and not IGNORED.match(character)
        and any(kind.match(character) for kind in (LETTER, MARK, SOLO))
    )
    return unicodedata.normalize("NFC", "".join(kept))


def words(text, analyzer="standard"):
    """List each (cleaned word, start, end). For `letters`, offsets are into the NFC text."""
    if analyzer == "standard":
        return standard_words(text)
    if analyzer == "letters":
        text = unicodedata.normalize("NFC", text)
    pattern = r"\p{L}+" if analyzer == "letters" else "[A-Za-z0-9]+"
    return [(found[0].lower(), *found.span()) for found in regex.finditer(pattern, text)]


def score(one, other):
    ours, theirs = set(pairwise(one)), set(pairwise(other))
    return len(ours & theirs) / len(ours | theirs) if ours | theirs else float(one == other)


def search(documents, phrase, threshold, analyzer="standard", lengths=None):
    wanted = [word for word, *_ in words(phrase, analyzer)]
    matches = []
    for source, text in sorted(documents.items()):
        found = words(text, analyzer)
        for first in range(len(found)):
            for length in lengths or [len(wanted)]:
                window = found[first : first + length]
                cleaned = " ".join(word for word, *_ in window)
                value = score(" ".join(wanted), cleaned)
                if len(window) == length and value >= threshold:
                    start, end = window[0][1], window[-1][2]
                    line = 1 + len(re.findall(r"\r\n|\r|\n", text[:start]))
                    page = 1 + text.count("\f", 0, start)
                    place = first, start, end, line, page
                    matches.append(Match(source, cleaned, value, *place, text[start:end]))
    return matches


def passages(matches, length):
    """The matches that no better one shares a word with, in order and then best first."""

    def size(match):
        return len(match.text.split(" "))

    def rank(match):
        return -match.score, match.source, match.word, abs(size(match) - length), size(match)

    def overlap(one, other):
        before = one.word + size(one) <= other.word or other.word + size(other) <= one.word
        return one.source == other.source and not before

    kept = [
        match
        for match in matches
        if not any(overlap(match, other) and rank(other) < rank(match) for other in matches)
    ]
    return kept, sorted(kept, key=rank)
