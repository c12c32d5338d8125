"""Holds a document's fields, such as its title, author and date."""

from typing import Any, NoReturn


class Fields(dict[str, str]):
    """A read-only dictionary of a document's fields, in order of name.

    Since it never changes, all of the document's matches can share it and still be hashed.
    """

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Fields, (dict(self),)

    def _refuse(self, *_arguments: Any, **_keywords: Any) -> NoReturn:
        raise TypeError("a document's fields cannot be changed; copy them with dict()")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


NO_FIELDS = Fields()
