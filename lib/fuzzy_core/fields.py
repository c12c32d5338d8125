"""What is known about a document besides its text."""

from typing import Any, NoReturn


class Fields(dict[str, str]):
    """In order of name. It never changes, so a document's matches share it, and stay hashable."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Fields, (dict(self),)

    def _refuse(self, *_arguments: Any, **_keywords: Any) -> NoReturn:
        raise TypeError("a document's fields cannot be changed; copy them with dict()")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


NO_FIELDS = Fields()
