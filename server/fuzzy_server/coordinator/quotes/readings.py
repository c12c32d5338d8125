"""Reads a quote as editors write it: ellipses, brackets and a closing citation."""

from dataclasses import dataclass
from typing import NamedTuple

import regex

from fuzzy_server.coordinator.quotes.tokens import Token, tokenize

_DOTS = r"(?:…|\.(?:\s?\.){2,})"
_MARKUP = regex.compile(
    rf"(?P<ellipsis>[\[(]\s*{_DOTS}\s*[\])]|{_DOTS})"
    r"|(?P<partial>\w+\[\w*\]\w*|\[\w+\]\w+)"
    r"|(?P<remark>(?i:\(sic[.!]?\)|\[(?:sic[.!]?|(?:emphasis|italics)[^\]]*)\]))"
    r"|(?P<bracket>\[[^\[\]]*\])"
)
# After a closing quotation mark, anything in brackets or after a dash. Without one, only what
# names an author and a year or page, since "(410)" may be part of the quote.
_CITATION = regex.compile(
    r"""(?(DEFINE)
        (?<enclosed>\((?:[^()]|(?&enclosed))*+\)|\[[^\[\]]*+\]|【[^】]*+】|（[^）]*+）)
        (?<names>\p{Lu}[\p{L}'’-]*+\.?(?:,?\s(?:\p{Lu}[\p{L}'’-]*+\.?|&|and|et\sal\.?|de|van|von))*+)
        (?<pages>(?:pp?\.\s?)?\d[\d.:–-]*+[a-z]?)
        (?<reference>
            \((?:(?:see|cf\.)\s)?(?:(?&names),?\s|(?=pp?\.))(?&pages)(?:[,:]\s?(?&pages))*+\)
            |\((?i:ibid|emphasis|italics)[^()]*+\)|【[^】]*+】|（[^）]*[，,]\s?\d{4}）
            |\(?\[[^\[\]]*+\]\(https?:[^()]*+\)\)?|\[\d+\])
        )
        (?:(?<=^\s*["“‘'«„「].*["”’'»“」])
            (?:[\s.,;]*+(?:(?&enclosed)|(?:--?|[—–―])\s*\p{Lu}[^"“”]{0,150}+))++
          |(?:\s*+(?&reference))++
          |(?<=[.!?])\s++(?:--|-\s|[—–―])\s*(?&names)
        )[\s.,;。]*+$""",
    regex.VERBOSE | regex.DOTALL,
)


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

    @property
    def tokens(self) -> list[Token]:
        return [token for part in self.parts for token in part]

    def spell(self, part: list[Token]) -> str:
        """A part as its source would have it."""
        text = self.text[part[0].start : part[-1].end]
        edited = any(token.stem is not None for token in part)
        return regex.sub(r"[\[\]]", "", text) if edited else text


def readings(text: str) -> list[Reading]:
    """The literal reading first, as the source may have such marks itself; then the edited one."""
    literal, edited = Reading(text, [tokenize(text)], [[], []]), _edited(text)
    differs = edited.parts and edited.parts != literal.parts
    return [literal, edited] if differs else [literal] if literal.tokens else []


def _edited(text: str) -> Reading:
    citation = _CITATION.search(text, max(len(text) - 400, 0))
    body = text[: citation.start()] if citation else text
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
            add(
                [
                    Token(
                        whole, found.start(), found.end(), _key(regex.sub(r"\[\w*\]", "", found[0]))
                    )
                ]
            )
            continue
        if len(parts) == len(joints):
            joints.append([])
        if not found["remark"]:
            joints[-1].append(Joint(bool(found["ellipsis"]), *found.span()))
    if len(parts) == len(joints):
        joints.append([])
    return Reading(text, parts, joints)


def _key(word: str) -> str:
    return "".join(token.key for token in tokenize(word))
