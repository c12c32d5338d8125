"""Tokens and access checks, which both gRPC and the web page use."""

import hashlib
import os
from pathlib import Path

from fuzzy_core.errors import ForbiddenError, InvalidInputError, UnauthenticatedError
from fuzzy_protos.methods import AccessScope

_SHORTEST_TOKEN = 16


def require(granted: AccessScope, needed: AccessScope) -> None:
    """Raise an error unless the `granted` access includes the `needed` access."""
    if granted == AccessScope.NONE:
        raise UnauthenticatedError("this server needs a valid token: set FUZZY_TOKEN")
    if granted < needed:
        raise ForbiddenError("this needs write access, and you may only read")


class Tokens:
    """The bearer tokens that the server accepts, and the access that each gives."""

    def __init__(self, file: Path | None = None) -> None:
        """Load the tokens from the environment and from `file`.

        Their variables are removed from the environment, so that no child process inherits them.
        """
        # By digest, so that the time a look-up takes says nothing about a token.
        self._scopes: dict[bytes, AccessScope] = {}
        for scope in (AccessScope.READ, AccessScope.WRITE):
            variable = f"FUZZY_{scope.name}_TOKEN"
            if (token := os.environ.pop(variable, None)) is not None:
                self._add(token.strip(), scope, variable)
        if file:
            self._read(file)

    def __bool__(self) -> bool:
        return bool(self._scopes)

    def scope_of(self, authorization: str) -> AccessScope:
        """Give the access that an Authorization header grants. With no tokens, that is all."""
        if not self:
            return AccessScope.WRITE
        kind, _, token = authorization.partition(" ")
        scope = self._scopes.get(_digest(token.strip()), AccessScope.NONE)
        return scope if kind.lower() == "bearer" else AccessScope.NONE

    def _read(self, file: Path) -> None:
        try:
            lines = file.read_text("utf-8-sig", "replace").splitlines()
        except OSError as error:
            raise InvalidInputError(f"cannot read {file}: {error.strerror}") from error
        entries = [(at, line.split()) for at, line in enumerate(lines, 1)]
        entries = [(at, parts) for at, parts in entries if parts and parts[0][0] != "#"]
        if not entries:
            raise InvalidInputError(f"{file} has no tokens")
        for number, parts in entries:
            if len(parts) != 2 or parts[0].lower() not in ("read", "write"):
                raise InvalidInputError(f"{file}:{number} is not `read TOKEN` or `write TOKEN`")
            self._add(parts[1], AccessScope[parts[0].upper()], f"{file}:{number}")

    def _add(self, token: str, scope: AccessScope, where: str) -> None:
        if len(token) < _SHORTEST_TOKEN or not (token.isascii() and token.isprintable()):
            raise InvalidInputError(
                f"the token in {where} needs {_SHORTEST_TOKEN} or more ASCII characters; "
                "`openssl rand -hex 24` makes one"
            )
        self._scopes[_digest(token)] = scope


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()
