"""Converts between the plain types and the protobuf messages of the same names and fields."""

from typing import Any, NamedTuple

from google.protobuf.message import Message

from fuzzy_core import browsing, queries, results
from fuzzy_core.errors import FuzzyError
from fuzzy_core.fields import Fields
from fuzzy_protos.methods import METHODS, Method
from fuzzy_protos.v1 import fuzzygrid_pb2

_SERVICE = fuzzygrid_pb2.DESCRIPTOR.services_by_name["FuzzyGrid"]
SERVICE = _SERVICE.full_name

# In the trailers of an error that the server wrote for users, as against one from gRPC itself.
ERROR_MARK = "fuzzygrid-error"
# In the metadata of a caller that takes messages of over 4 MiB.
ANY_SIZE = "fuzzygrid-any-size"

_ASIDE = fuzzygrid_pb2.Aside.DESCRIPTOR
_NO_ASIDES = results.AsideList()
_PLAIN_TYPES = vars(browsing) | vars(queries) | vars(results)


class Route(NamedTuple):
    """One RPC's path and message classes, and whether each side streams."""

    method: Method[Any, Any]
    path: str
    takes_stream: bool
    gives_stream: bool
    request: Any  # the message classes
    answer: Any

    @property
    def shape(self) -> str:
        """Give gRPC's name for which sides of the call stream, such as "unary_stream"."""
        sides = self.takes_stream, self.gives_stream
        return "_".join("stream" if each else "unary" for each in sides)


def routes() -> list[Route]:
    """List the route of every RPC. Fail if the proto and the table of methods disagree."""
    if odd := METHODS.keys() ^ _SERVICE.methods_by_name.keys():
        raise FuzzyError(f"the proto and the table of methods disagree on {', '.join(sorted(odd))}")
    return [
        Route(
            METHODS[each.name],
            f"/{SERVICE}/{each.name}",
            each.client_streaming,
            each.server_streaming,
            getattr(fuzzygrid_pb2, each.input_type.name),
            getattr(fuzzygrid_pb2, each.output_type.name),
        )
        for each in _SERVICE.methods
    ]


def to_message(value: Any) -> Any:
    """Convert a plain request or answer to its protobuf message."""
    fields = results.as_record(value)
    return getattr(fuzzygrid_pb2, type(value).__name__)(**fields)


def from_message(message: Message) -> Any:
    """Convert a protobuf message to its plain request or answer."""
    if type(message) is fuzzygrid_pb2.AsideList and not message.asides:
        return _NO_ASIDES
    if isinstance(message, fuzzygrid_pb2.Fields):
        return Fields(sorted(message.values.items()))
    values = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.is_repeated:
            value = [from_message(item) for item in value] if field.message_type else value[:]
            if field.message_type is _ASIDE:
                value = tuple(value)  # which keeps a match hashable
        elif field.has_presence and not message.HasField(field.name):
            continue  # the plain type has a default for it
        elif field.message_type:
            value = from_message(value)
        values[field.name] = value
    return _PLAIN_TYPES[message.DESCRIPTOR.name](**values)
