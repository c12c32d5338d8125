"""Takes a file's title and author from its properties, if its text shows them too.

Programs fill these in unasked, with a file's name, a template's title or the account that saved it.
No date is taken from them: the day that a file was made is not the date of the work.
"""

import re
import unicodedata
from itertools import accumulate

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
    lines = list(filter(None, map(_words, document.text[:_OPENING_CHARACTERS].splitlines())))
    if _prints_title(lines, title):
        document = document._replace(title=title)
    names = [name for name in author.split(";") if _prints_name(lines, name)]
    if not names and _prints_name(lines, author):  # several surnames, in one line
        names = [author]
    return with_byline(document, names, "")


def _prints_title(lines: list[list[str]], title: str) -> bool:
    """Whether the title fills some lines, or most of it is printed as a phrase.

    Spaces are ignored, as a PDF may lose them. A title may add a docket number or a date.
    """
    words = [word.casefold() for word in _words(title)]
    squashed = ["".join(line).casefold() for line in lines]
    text, whole = "".join(squashed), "".join(words)
    edges = {0, *accumulate(map(len, squashed))}
    if whole and any(text.startswith(whole, at) and at + len(whole) in edges for at in edges):
        return True
    if _FILE_ENDING.search(title):
        return False
    for first, phrase in enumerate(words):
        for word in words[first + 1 :]:
            phrase += word
            if 2 * len(phrase) > len(whole):
                if phrase in text:
                    return True
                break
    return False


def _prints_name(lines: list[list[str]], name: str) -> bool:
    """Whether a name's words are printed together, in any order, and not as common nouns.

    One word, such as "Administrator", may be in any text, so it needs a line to itself.
    """
    words = {word.casefold() for word in _words(name)}
    if len(words) == 1:
        return any({word.casefold() for word in line} - {"by"} == words for line in lines)
    printed: set[str] = set()
    for line in lines:
        shared = words & {word.casefold() for word in line if not word.islower()}
        if len(shared) > 1:
            printed |= shared
    # Initials may be left out, and particles such as "van" are in lower case.
    needed = {word.casefold() for word in _words(name) if len(word) > 1 and not word.islower()}
    needed = needed or words
    return bool(needed) and len(needed & printed) >= _SHARE_OF_NAMES * len(needed)


def _words(text: str) -> list[str]:
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text)))
