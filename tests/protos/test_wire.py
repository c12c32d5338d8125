"""Every message of the proto, filled at random, comes back from the wire as it went."""

import random

import pytest
from google.protobuf.descriptor import FieldDescriptor as Field

from fuzzy_core import browsing, queries, results
from fuzzy_core.errors import InvalidInputError
from fuzzy_protos.v1 import fuzzygrid_pb2
from fuzzy_protos.wire import from_message, to_message

MESSAGES = fuzzygrid_pb2.DESCRIPTOR.message_types_by_name
PLAIN_TYPES = vars(browsing) | vars(queries) | vars(results)
CHOICES = {"scorer": queries.SCORERS, "strategy": queries.STRATEGIES, "where": ["a=b", "date<1850"]}
ROUNDS = 50


def scalar(field, rng):
    if field.name in CHOICES:
        return rng.choice(CHOICES[field.name])
    return rng.choice(
        {
            Field.TYPE_STRING: ["", "".join(rng.choices("aZ é\n\0山😀", k=rng.randint(1, 9)))],
            Field.TYPE_BYTES: [b"", rng.randbytes(9)],
            Field.TYPE_BOOL: [False, True],
            Field.TYPE_DOUBLE: [0.0, rng.random()],
            Field.TYPE_INT32: [0, -1, 2**31 - 1, *rng.sample(range(1, 21), 9)],
            Field.TYPE_INT64: [0, 2**63 - 1, rng.randrange(2**40)],
        }[field.type]
    )


def made_up(message, rng):
    """A plain value. Requests check themselves, so fields are drawn until one is accepted."""

    def item(field):
        return made_up(field.message_type, rng) if field.message_type else scalar(field, rng)

    def items(field):
        kind = tuple if field.message_type is MESSAGES["Aside"] else list
        return kind(item(field) for _ in range(rng.randrange(3)))

    if message.name == "Fields":
        return results.Fields({name: name * 2 for name in rng.sample("aé山", rng.randrange(3))})
    plain = PLAIN_TYPES[message.name]
    defaults = getattr(plain, "_field_defaults", vars(plain))
    for _ in range(10_000):
        values = {
            field.name: items(field) if field.is_repeated else item(field)
            for field in message.fields
            if not (field.has_presence and field.name in defaults and rng.random() < 0.3)
        }
        try:
            return plain(**values)
        except InvalidInputError:
            continue
    pytest.fail(f"no {message.name} was accepted; add its fields' values to CHOICES")


@pytest.mark.parametrize("name", MESSAGES)
def test_a_message_survives_the_wire(name):
    rng, filled = random.Random(name), set()
    for _ in range(ROUNDS):
        value = made_up(MESSAGES[name], rng)
        received = getattr(fuzzygrid_pb2, name).FromString(to_message(value).SerializeToString())
        back = from_message(received)
        assert (type(back), back) == (type(value), value)
        filled |= {field.name for field, _ in received.ListFields()}
    assert filled == set(MESSAGES[name].fields_by_name)
