"""Checks a caller's arguments against their annotations, and refuses a wrong type at once.

NumPy's scalars and path-like objects are converted to plain values, which every backend takes.
"""

import os
from collections import abc
from collections.abc import Callable, Mapping
from functools import cache, partial, wraps
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, NamedTuple, TypeVar, Union, Unpack, cast, get_args, get_origin

from fuzzy_core.errors import InvalidInputError

F = TypeVar("F", bound=Callable[..., Any])

_WRONG: Any = object()
_VARARGS = 0x04  # of a code object's flags


class _Rule(NamedTuple):
    """How to check and convert a value for one annotation."""

    wanted: str
    convert: Callable[[str, Any], Any]  # from a name and a value, to the value to use or `_WRONG`
    plain: frozenset[type] = frozenset()  # types that pass as they are


def checked(function: F) -> F:
    """Wrap a function so that each call checks its arguments against their annotations.

    An annotation that is written as a string is not checked.
    """
    inner: Any = function
    while hasattr(inner, "__wrapped__"):
        inner = inner.__wrapped__
    code = inner.__code__
    names = code.co_varnames[: code.co_argcount]
    rest = code.co_flags & _VARARGS and code.co_varnames[len(names) + code.co_kwonlyargcount]

    @wraps(function)
    def call(*values: Any, **keywords: Any) -> Any:
        rules = _rules(inner)
        named = zip(names + (rest,) * (len(values) - len(names)), values, strict=False)
        return function(
            *[_apply(rules.get(name), name, value) for name, value in named],
            **{name: _apply(rules.get(name), name, value) for name, value in keywords.items()},
        )

    return cast(F, call)


def check_fields(request: object) -> None:
    """Check a dataclass's fields against their annotations, converting them in place."""
    values = vars(request)
    for name, rule in _rules(cast(Any, type(request))).items():
        if type(values[name]) not in rule.plain:
            values[name] = _apply(rule, name, values[name])


def check_type(name: str, value: object, annotation: Any) -> Any:
    """Check one value against an annotation, and return it, converted if need be."""
    return _apply(_rule(annotation), name, value)


def wrong_type(name: str, wanted: str, value: object) -> InvalidInputError:
    """Make the error that says an argument has the wrong type, and which type is wanted."""
    simple = value is None or isinstance(value, bool | float)
    found = repr(value) if simple else type(value).__name__
    return InvalidInputError(f"`{name}` must be {wanted}, not {found}")


def is_iterable(value: object) -> bool:
    """Whether a value is a collection of items.

    Text, bytes and an array with no dimensions do not count as one.
    """
    if isinstance(value, str | bytes | bytearray | memoryview) or getattr(value, "ndim", 1) == 0:
        return False
    return isinstance(value, abc.Iterable) or hasattr(type(value), "__getitem__")


def _apply(rule: _Rule | None, name: str, value: Any) -> Any:
    if rule is None or type(value) in rule.plain:
        return value
    if type(value).__module__ == "numpy" and getattr(value, "ndim", 1) == 0:
        value = value.item()
    if (converted := rule.convert(name, value)) is _WRONG:
        raise wrong_type(name, rule.wanted, value)
    return converted


@cache
def _rules(annotated: Any) -> dict[str, _Rule]:
    rules: dict[str, _Rule] = {}
    for name, hint in annotated.__annotations__.items():
        if get_origin(hint) is Unpack:  # among these keywords, None stands for the default
            options = get_args(hint)[0].__annotations__.items()
            rules |= {key: _rule(each | None) for key, each in options}
        elif name != "return":
            rules[name] = _rule(hint)
    return rules


@cache
def _rule(hint: Any) -> _Rule:
    kind, parts = get_origin(hint) or hint, get_args(hint)
    if kind in _SCALARS:
        return _SCALARS[kind]
    if kind in (Union, UnionType):
        if Path in parts:  # a str is then checked as a path
            parts = tuple(each for each in parts if each is not str)
        rules = list(map(_rule, parts))
        wanted = " or ".join(dict.fromkeys(each.wanted for each in rules))
        plain = frozenset[type]().union(*(each.plain for each in rules))
        return _Rule(wanted, partial(_first_of, rules), plain)
    if kind in (abc.Iterable, abc.Sequence):
        wanted = "an iterable" if kind is abc.Iterable else "a sequence"
        return _Rule(wanted, partial(_items, _rule(parts[0]), kind))
    if kind is abc.Mapping:
        return _Rule("a mapping", partial(_values, _rule(parts[1])))
    if hasattr(kind, "_fields"):
        return _Rule(f"of type {kind.__name__}", partial(_record, kind))
    if isinstance(kind, type) and kind is not Any:
        return _instance(f"of type {kind.__name__}", kind)
    return _Rule("anything", lambda _name, value: value)


def _instance(wanted: str, *kinds: Any) -> _Rule:
    return _Rule(
        wanted, lambda _name, value: value if isinstance(value, kinds) else _WRONG, frozenset(kinds)
    )


def _first_of(rules: list[_Rule], name: str, value: Any) -> Any:
    for rule in rules:
        if (converted := rule.convert(name, value)) is not _WRONG:
            return converted
    return _WRONG


def _items(rule: _Rule, kind: type, name: str, value: Any) -> Any:
    if not is_iterable(value):
        return _WRONG
    items = (_apply(rule, f"{name}[{at}]", each) for at, each in enumerate(value))
    # A stream is checked as it is read, since its end may be far off.
    return tuple(items) if kind is abc.Sequence or isinstance(value, abc.Sized) else items


def _values(rule: _Rule, name: str, value: Any) -> Any:
    if not isinstance(value, Mapping):
        return _WRONG
    if rule.plain.issuperset(map(type, value.values())):
        return value
    return {key: _apply(rule, f"{name}[{key!r}]", each) for key, each in value.items()}


def _record(kind: Any, name: str, value: Any) -> Any:
    if not isinstance(value, kind):
        return _WRONG
    fields = zip(_rules(kind).items(), value, strict=True)
    return kind._make(_apply(rule, f"{name}.{field}", each) for (field, rule), each in fields)


def _flag(_name: str, value: Any) -> Any:
    return bool(value) if isinstance(value, int) and value in (0, 1) else _WRONG


def _integer(_name: str, value: Any) -> Any:
    return int(value) if isinstance(value, int) and not isinstance(value, bool) else _WRONG


def _number(name: str, value: Any) -> Any:
    if isinstance(value, bool) or not hasattr(value, "as_integer_ratio"):
        return _WRONG
    if value != value:
        raise InvalidInputError(f"{name} is nan; give a number")
    try:
        number = float(value)
    except OverflowError as error:
        raise InvalidInputError(f"{name} is too large") from error
    return value if isinstance(value, int) else number


def _path(name: str, value: Any) -> Any:
    if not isinstance(value, str | os.PathLike):
        return _WRONG
    if "\0" in os.fsdecode(value):
        raise InvalidInputError(f"`{name}` holds a null character, which no path can")
    return value if isinstance(value, str) else Path(os.fsdecode(value))


_SCALARS: dict[Any, _Rule] = {
    NoneType: _instance("None", NoneType),
    str: _instance("a str", str),
    bytes: _instance("bytes", bytes, bytearray, memoryview),
    bool: _Rule("True or False", _flag, frozenset({bool})),
    int: _Rule("an int", _integer, frozenset({int})),
    float: _Rule("a number", _number),
    Path: _Rule("a path", _path),
    os.PathLike: _Rule("a path", _path),
    abc.Callable: _Rule("a function", lambda _name, value: value if callable(value) else _WRONG),
}
