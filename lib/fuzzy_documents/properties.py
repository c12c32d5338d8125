"""Takes a file's title and author from its properties, if its text shows them too.

Programs fill these in unasked, with a file's name, a template's title or the account that saved it.
No date is taken from them: the day that a file was made is not the date of the work.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

from fuzzy_documents.documents import Document
from fuzzy_documents.metadata import MOST_VALUE_CHARACTERS, with_byline

# Room for a cover, a title page and a first page of text.
_OPENING_CHARACTERS = 6_000
_WORD = re.compile(r"[^\W\d_]+")
_ACCENT = re.compile("[\u0300-\u036f\xad]")  # or a soft hyphen
_FILE_ENDING = re.compile(r"\w\.[A-Za-z]\w{1,3}$")
# The rest of a long list of names may be misspelt, or joined to the letters of footnotes.
_SHARE_OF_NAMES = 0.75


def with_properties(document: Document, title: str, author: str) -> Document:
    """Set the document's title and author, each only if it appears in the opening of the text."""
    title, author = (each[:MOST_VALUE_CHARACTERS].strip() for each in (title, author))
    if not (title or author):
        return document
    opening = document.text[:_OPENING_CHARACTERS].splitlines()
    lines = list(filter(None, map(_words, opening)))
    if _prints_title(opening, title):
        document = document._replace(title=title)
    names = [name for name in author.split(";") if _prints_name(lines, name)]
    if not names and _prints_name(lines, author):  # several surnames, in one line
        names = [author]
    return with_byline(document, names, "")


def _prints_title(lines: list[str], title: str) -> bool:
    """Whether the title fills some lines, or most of it is printed as a phrase.

    A title may add a docket number or a date. But if the lines have other numbers in their place,
    the title is that of an older file, such as last year's report.
    """
    numbers = _numbers(title)
    if not _words(title):  # such as "1984", which must be longer than a page number
        return len(title) > 3 and title in map(str.strip, lines)
    for printed in _lines_with_title(lines, title):
        others = _numbers(" ".join(printed))
        if numbers <= others or others <= numbers:
            return True
    return False


def _lines_with_title(lines: list[str], title: str) -> Iterator[list[str]]:
    """Yield each group of lines that has the title's words, or most of them as a phrase.

    Spaces are ignored, as a PDF may lose them.
    """
    words = [word.casefold() for word in _words(title)]
    squashed = ["".join(_words(line)).casefold() for line in lines]
    text, whole = "".join(squashed), "".join(words)
    edges = [0, *accumulate(map(len, squashed))]

    def around(start: int, end: int) -> list[str]:
        # A following line with no words, such as a year, is included.
        last = bisect_right(edges, end) - 1 if end in edges else bisect_right(edges, end)
        return lines[bisect_right(edges, start) - 1 : last]

    for at in edges:
        if text.startswith(whole, at) and at + len(whole) in edges:
            yield around(at, at + len(whole))
    if _FILE_ENDING.search(title):
        return
    for first, phrase in enumerate(words):
        for word in words[first + 1 :]:
            phrase += word
            if 2 * len(phrase) > len(whole):
                if (at := text.find(phrase)) >= 0:
                    yield around(at, at + len(phrase))
                break


def _prints_name(lines: list[list[str]], name: str) -> bool:
    """Whether a name's words are printed together, in any order, and not as common nouns.

    One word, such as "Administrator", may be in any text, so it needs a line to itself.
    """
    words = {word.casefold() for word in _words(name)}
    if words and any({word.casefold() for word in line} - {"by"} == words for line in lines):
        return True
    # Chinese, Japanese and Korean names are printed with or without a space, often after a label.
    joined = "".join(_words(name))
    if _is_east_asian(joined) and any(joined in line for line in lines):
        return True
    if len(words) == 1:
        return False
    printed: set[str] = set()
    for line in lines:
        shared = words & {word.casefold() for word in line if not word.islower()}
        if len(shared) > 1:
            printed |= shared
    # In a list of names, an East Asian one may be printed without its space.
    for pair in pairwise(_words(name)):
        if _is_east_asian(joined := "".join(pair)) and any(joined in line for line in lines):
            printed.update(pair)
    # Initials may be left out, and particles such as "van" are in lower case.
    needed = {word.casefold() for word in _words(name) if len(word) > 1 and not word.islower()}
    needed = needed or words
    return bool(needed) and len(needed & printed) >= _SHARE_OF_NAMES * len(needed)


def _is_east_asian(letters: str) -> bool:
    # Korean syllables are recomposed, since their parts have no width of their own.
    letters = unicodedata.normalize("NFC", letters)
    return len(letters) > 1 and all(unicodedata.east_asian_width(each) == "W" for each in letters)


def _words(text: str) -> list[str]:
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def _numbers(text: str) -> set[str]:
    return {number.lstrip("0") for number in re.findall(r"\d+", text)}
