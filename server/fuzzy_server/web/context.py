"""What the pages share: the server's parts, and who is asking."""

from dataclasses import dataclass, field
from typing import Any, cast

from flask import current_app, g, request, url_for

from fuzzy_protos import errors
from fuzzy_protos.deadline import Deadline
from fuzzy_protos.methods import AccessScope
from fuzzy_server.access import Tokens
from fuzzy_server.coordinator.commands import Coordinator
from fuzzy_server.web.accounts import Account, Accounts, HistoryKind

PAGE_SECONDS = 60.0


@dataclass(frozen=True)
class Site:
    coordinator: Coordinator
    accounts: Accounts
    tokens: Tokens
    # Reachable only from this machine and guarded by no token, so searching needs no account.
    open: bool
    port: int  # browsers share cookies between ports, so their names include it
    loopback: bool = True
    host_names: frozenset[str] = frozenset()
    tls: bool = False
    takes_changes: bool = True
    first_mode: str = "passage"
    scorer: str | None = None
    state: dict[str, Any] = field(default_factory=dict)  # what pages keep between requests


def site() -> Site:
    return cast(Site, current_app.extensions["fuzzygrid"])


def account() -> Account | None:
    return cast(Account | None, g.get("account"))


def scope() -> AccessScope:
    return cast(AccessScope, g.get("scope", AccessScope.NONE))


def deadline() -> Deadline:
    return Deadline(PAGE_SECONDS)


def is_private() -> bool:
    return bool(request.values.get("private"))


def link(endpoint: str, **values: Any) -> str:
    """An address on this site. Empty values are left out, and a private search stays private."""
    values = {"private": "1" * is_private()} | values
    return url_for(
        endpoint, **{key: each for key, each in values.items() if each not in ("", None)}
    )


def remember(kind: HistoryKind, label: str, detail: str, address: str) -> None:
    # Another site's link or image must not be able to write into someone's history.
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if (owner := account()) and not is_private() and not foreign:
        site().accounts.remember(owner, kind, label[:300], detail[:300], address)


def number(name: str, default: int, least: int = 0, most: int = 10**15) -> int:
    """From the address or the form. One that is missing or malformed gets the default."""
    return min(max(request.values.get(name, default, int), least), most)


def http_status(error: errors.FuzzyError) -> int:
    statuses = {
        errors.InvalidInputError: 400,
        errors.ForbiddenError: 403,
        errors.DeadlineError: 504,
    }
    return statuses.get(type(error), 503)


def sentence(error: Exception | str) -> str:
    text = str(error)
    return text[:1].upper() + text[1:] + "." * (not text.endswith((".", "?")))
