"""Reads a quote as editors write it: ellipses, brackets and a closing citation."""

from dataclasses import dataclass
from typing import NamedTuple

import regex

from fuzzy_quotes.checker.closers import REMARK, find_closer
from fuzzy_quotes.checker.tokens import Token, tokenize

# The most source words that an editor's words in brackets may stand for.
_BRACKET_WORDS = 6

_DOTS = r"(?:…|\.(?:\s?\.){2,})"
_MARKUP = regex.compile(
    rf"(?P<ellipsis>[\[(]\s*{_DOTS}\s*[\])]|{_DOTS})"
    r"|(?P<partial>\w+\[\w*\]\w*|\[\w+\]\w+)"
    rf"|(?P<remark>(?i:\(sic[.!]?\)|\[(?:sic[.!]?|{REMARK}\.?|(?:emphasis|italics)[^\]]*)\]))"
    r"|(?P<bracket>\[[^\[\]]*\])"
)
_ANY_MARK = regex.compile(r"[(\[【（…]|\.\s?\.|[—–―-][^\w—–―-]*+\p{Lu}")
_OMITS_CITATIONS = regex.compile(r"(?i)\b(?:citations?\b[^()]{0,40}\bomitted|cleaned up)\b")


class Joint(NamedTuple):
    """An ellipsis, or an editor's words in brackets, and its span in the quote."""

    ellipsis: bool
    start: int
    end: int


@dataclass(frozen=True)
class Reading:
    """Runs of the source's own words. `joints[i]` are what stands before `parts[i]`."""

    text: str
    parts: list[list[Token]]
    joints: list[list[Joint]]  # one more than `parts`, for what follows the last
    doubtful_closer: int | None = None  # where one starts that could be part of the quote
    omits_citations: bool = False

    @property
    def tokens(self) -> list[Token]:
        return [token for part in self.parts for token in part]

    def allowance(self, max_gap: int, index: int) -> int:
        """How many source words may stand before part `index`."""
        sizes = (max_gap if each.ellipsis else _BRACKET_WORDS for each in self.joints[index])
        return max(sizes, default=0)

    def spell(self, part: list[Token]) -> str:
        """A part as its source would have it."""
        text = self.text[part[0].start : part[-1].end]
        edited = any(token.stem is not None for token in part)
        return regex.sub(r"[\[\]]", "", text) if edited else text


def readings(text: str, citation: str = "") -> list[Reading]:
    """The literal reading first, as the source may have such marks itself; then the edited one."""
    literal = Reading(text, [tokenize(text)], [[], []])
    edited = _edited(text, citation) if citation or _ANY_MARK.search(text) else literal
    if edited.parts == literal.parts:  # an ellipsis at either end still means something
        return [edited] if literal.tokens else []
    return [literal, edited] if edited.parts else [literal] if literal.tokens else []


def _edited(text: str, citation: str) -> Reading:
    end, sure = find_closer(text)
    body = text[:end]
    parts: list[list[Token]] = []
    joints: list[list[Joint]] = [[]]

    def add(tokens: list[Token]) -> None:
        if tokens and len(parts) < len(joints):
            parts.append([])
        if tokens:
            parts[-1] += tokens

    done = 0
    for found in [*_MARKUP.finditer(body), None]:
        add(tokenize(body[done : found.start() if found else None], done))
        if found is None:
            break
        done = found.end()
        if found["partial"]:
            whole = _key(regex.sub(r"[\[\]]", "", found[0]))
            before, after = map(_key, regex.split(r"\[\w*\]", found[0]))
            add([Token(whole, found.start(), found.end(), (before, after))])
            continue
        if len(parts) == len(joints):
            joints.append([])
        if not found["remark"]:
            joints[-1].append(Joint(bool(found["ellipsis"]), *found.span()))
    if len(parts) == len(joints):
        joints.append([])
    omits = bool(_OMITS_CITATIONS.search(text[end:] + citation))
    return Reading(text, parts, joints, None if sure else end, omits)


def _key(word: str) -> str:
    return "".join(token.key for token in tokenize(word))
