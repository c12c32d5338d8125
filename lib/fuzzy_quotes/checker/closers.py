"""Finds the closer of a quote: a citation or credit at its end, such as "(Hale 7)" or "— Hale"."""

import regex

_LONGEST = 400
# What a writer says of their own handling of a quote, as "emphasis added" or "my translation".
_HANDLED = r"(?:emphas[ie]s|italics|underlining|translation|alterations?|brackets|ellips[ie]s)"
REMARK = (
    rf"(?i:(?:my|our|own|original|author['’]s)\s(?:own\s)?{_HANDLED}|{_HANDLED}\s"
    r"(?:added|mine|ours|my\sown|supplied|removed|omitted|modified|(?:in\s(?:the\s)?)?original))\b"
)
# After a closing quotation mark, anything in brackets or after a dash is a closer. Without that
# mark, a closer may hold only names, numbers and words such as "see" and "p.", since other words
# in brackets may be part of the quote.
_CLOSER = regex.compile(
    r"""(?(DEFINE)
        (?<enclosed>\((?:[^()]|(?&enclosed))*+\)|\[[^\[\]]*+\]|【[^】]*+】|（[^）]*+）)
        (?<name>(?!(?i:except|unless|not|no|never|only|but|if|until|without|rarely|seldom|usually
            |sometimes|often|always|mostly|allegedly|supposedly|probably|possibly|perhaps)\b(?!\.))
            \p{Lu}[\p{L}'’-]*+)
        (?<small>(?:see|also|cf|qtd|in|at|and|et|al|de|van|von|der|la|of|the|a|on|to|for|v|pp?|ll?
            |ch|chap|chapter|pages?|lines?|vol|bk|book|pt|part|act|sc|scene|paras?|sec|nn?|ff|fig
            |ed|eds|trans|d|id|ibid|op|cit|loc|slide|table|[ivxlc]++)\b|(?i:no)\.)
        (?<phrase>(?&remark)|e\.g\.
            |(?:(?:as\s)?(?:cited|quoted)\s(?:in|by)|in\spress|forthcoming
                |personal\scommunication)\b)
        (?<remark>REMARK)
        (?<item>(?&phrase)|(?&name)|\d++[a-z]?\b|(?&small))
        (?<mark>[\s.,;:/&§¶*_"“”‘’'–—-])
        (?<reference>
            \((?=[^()]*[\p{Lu}\d]|(?&remark))(?!(?:in|on|for|to|of|and)\s\w++\))  # "(in 1902)"
                (?:(?&mark)*+(?&item)){1,24}+(?&mark)*+\)
            |\((?i:ibid|emphasis|italics|cleaned\sup|[^()]*\bomitted(?=\)))[^()]*+\)
            |【[^】]*+】|（[^）]*[，,]\s?\d{4}）
            |\(?\[[^\[\]]*+\]\(https?:[^()]*+\)\)?|\[\^?\d+(?:[,–-]\s?\d+)*\]
            |\[(?!(?:In|On|By|From|Since|Before|After|Around|About|Circa)\s)
                (?=\d++[,;:]|-?@|\p{Lu}[^\[\]]*(?:\d{4}|\bpp?\.\s?\d)|pp?\.\s?\d)
                (?:-?@[\w:-]++)?(?:(?&mark)*+(?&item)){0,24}+(?&mark)*+\])
        (?<credit>(?&name)(?:(?&mark)++(?&item)){0,16}+(?&mark)*+(?&enclosed)?)
        )
        (?:(?<=^\s*["“‘'«„「].*["”’'»“」])(?<sure>)
            (?:[\s.,;]*+(?:(?&enclosed)|(?:--?|[—–―])\s*[*_]?\p{Lu}[^"“”]{0,150}+))++
          |(?:\s*+(?&reference))++
          |(?:(?<=[.!?])\s++-\s|\s++(?:--|[—–―])|(?<=[.!?])[—―])\s*+[*_]?(?&credit)
        )[\s.,;。]*+$""".replace("REMARK", REMARK),
    regex.VERBOSE | regex.DOTALL,
)
_POSSIBLE = regex.compile(r"[)\]】）][\s.,;。]*+$|[—–―-]\s*+[*_]?\p{Lu}")
_SOURCE_CLOSER = regex.compile(r"[\s.,;]*+(?:\([^()]{1,80}+|(?:--|[—–―])\s*+\p{Lu}\p{L}*+)")
_FIGURES_ONLY = regex.compile(r"\P{L}*")


def find_closer(text: str) -> tuple[int, bool]:
    """Return where the citation or credit at the end of a quote starts, and whether that is sure.

    If it is not sure, the words may be part of the quote. With no closer, the start is `len(text)`.
    """
    start = max(len(text) - _LONGEST, 0)
    found = _POSSIBLE.search(text, start) and _CLOSER.search(text, start)
    return (found.start(), found["sure"] is not None) if found else (len(text), True)


def rival_closer(closer: str, source: str, at: int) -> tuple[int, int] | None:
    """Return the span of words at `source[at]` that have the same form as `closer`, or None.

    If the source has such words, the quote's closer may be a misquotation of them, and no citation.
    """
    if not (found := _SOURCE_CLOSER.match(source, at)):
        return None
    shapes = {("(" in each, bool(_FIGURES_ONLY.fullmatch(each))) for each in (closer, found[0])}
    numbered = {any(map(str.isdigit, each)) for each in (closer, found[0])}
    lower = found[0].lstrip(" \n.,;(")[:1].islower()
    return found.span() if len(shapes) == len(numbered) == 1 and not lower else None
