"""Converts between the plain types and the protobuf messages of the same names and fields."""

from typing import Any

from google.protobuf.message import Message

from fuzzy_protos import queries, results
from fuzzy_protos.v1 import fuzzygrid_pb2

SERVICE = fuzzygrid_pb2.DESCRIPTOR.services_by_name["FuzzyGrid"].full_name

# In the trailers of an error that the server wrote for users, as against one from gRPC itself.
ERROR_MARK = "fuzzygrid-error"

_PLAIN_TYPES = vars(queries) | vars(results)


def to_message(value: Any) -> Any:
    fields = results.as_record(value)
    return getattr(fuzzygrid_pb2, type(value).__name__)(**fields)


def from_message(message: Message) -> Any:
    values = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.is_repeated:
            value = [from_message(item) for item in value] if field.message_type else value[:]
        elif field.has_presence and not message.HasField(field.name):
            continue  # the plain type has a default for it
        elif field.message_type:
            value = from_message(value)
        values[field.name] = value
    return _PLAIN_TYPES[message.DESCRIPTOR.name](**values)
