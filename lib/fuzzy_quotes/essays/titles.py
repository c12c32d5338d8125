"""Tells a title or a scare quote from a quotation. In doubt, it is a quotation."""

import re

_MOST_SCARE_WORDS, _MOST_TITLE_WORDS, _MOST_LISTED_WORDS = 3, 8, 30
_REACH = 200
# In scripts without spaces, a word is about two characters.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|[^\W_]+(?:['’-][^\W_]+)*")
_MINOR = re.compile(
    r"an?|the|and|but|n?or|as|at|by|for|from|in|into|of|on|to|with|vs?|de|la|du|von|van"
)
_CLOSE = r"""[\0"'”’“»«」』*_.,;:!? \t]*+"""
# A blank is a marker or a note. A year alone dates a title.
_CITED = re.compile(rf"{_CLOSE}(?:\x1f|\s*+[\[【¹²³⁴-⁹]|\s*+\((?!\d{{4}}\))|\s*+[—–]\s?[A-Z])")
_CITED_LATER = re.compile(r"""[^.!?"“\n]*?[.!?]?\x1f|[^.!?"“\n]*?[\[(][^()\[\]]*\d""")
_SPOKEN = re.compile(
    r"(?i)(?:[:：]|\b(?:sa(?:id|ys?)|wr(?:ote|ites?)|state[sd]|reads?|repl(?:ied|ies)|answer(?:ed|s)"
    r"|testifie[sd]|declare[sd]|add(?:ed|s)|quote[sd]?|conclude[sd]|admit(?:ted|s))(?: that)?,?)"
    r"[\s*_]*\Z"
)
_SPEAKER = re.compile(r"(?:\w+ ){0,2}(?:said|says|wrote|writes|replied|asked)\b")
_DISOWNED = re.compile(r"(?i)\b(?:so-called|term|word|known as)[\s*_]*\Z")
_ASSERTS = re.compile(r"(?i)\d|\b(?:not?|never)\b|n['’]t\b|\.\.\.|…|\[")
_WORKS_CITED = re.compile(r"(?i)[\d. ]*(?:references|bibliography|works cited|literature cited)")


def is_set_apart(words: str, prose: str, start: int, end: int, heading: str) -> bool:
    """Whether the quoted `words` are a title or a scare quote, and so need no checking.

    `start` and `end` are their span in `prose`, just inside the quotation marks.
    """
    if heading and _WORKS_CITED.fullmatch(heading):
        return len(words.split()) <= _MOST_LISTED_WORDS
    if words.count(" ") >= _MOST_TITLE_WORDS:
        return False
    found = _WORD.findall(words)
    title = _in_title_case(found) and not words.isupper()
    if words[-1] in "!?" or len(found) > (_MOST_TITLE_WORDS if title else _MOST_SCARE_WORDS):
        return False
    before, after = (
        prose[max(start - 40, 0) : start - 1].rstrip("\x1f"),
        prose[end + 1 : end + _REACH],
    )
    if _CITED.match(after):
        return False
    if title or _DISOWNED.search(before):
        return True
    if _SPOKEN.search(before) or _SPEAKER.match(after.lstrip(", ")) or _ASSERTS.search(words):
        return False
    if words[0].isupper() and words[-1] in ".,":
        return False
    return len(found) == 1 or not _CITED_LATER.match(after)


def _in_title_case(words: list[str]) -> bool:
    capitals = sum(word[0].isupper() for word in words)
    fit = all(word[0].isupper() or word[0].isdigit() or _MINOR.fullmatch(word) for word in words)
    return fit and capitals > 1 and not words[0][0].islower()
