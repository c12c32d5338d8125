"""The `kernel` and `inlined` decorators, and the machine operations that Numba lacks.

The operations are plain LLVM IR, which compiles to NEON on Arm and to SSE or AVX on x86. `Bits` is
a 256-bit set that lives in vector registers and supports bitwise operators and shifts. A shift
moves each 64-bit lane separately.
"""

import operator
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_jitable, register_model

from fuzzy_core.arrays import Bytes
from fuzzy_engine.kernels.cache import CachedKernel

LANES = 4
_I8, _I16, _I32, _I64 = map(ir.IntType, (8, 16, 32, 64))
_VECTOR, _BYTES = ir.VectorType(_I64, LANES), ir.VectorType(_I8, 8 * LANES)
_OPTIONS = {"error_model": "numpy"}
# `_nrt` is the one option here that Numba's manual lacks. It turns off reference counting, which
# would otherwise cost atomic operations in the innermost loops.
INLINED_OPTIONS = {"forceinline": True, "_nrt": False, **_OPTIONS}

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile `function` on first use, cache the result on disk, and run it without the GIL.

    Another kernel may call it too, and then has its own compiled copy.
    """
    cached = CachedKernel(function, {"nogil": True, **_OPTIONS})

    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        return cached.call(arguments, named)

    overload(call, strict=False, jit_options=_OPTIONS)(lambda *_types, **_named: function)
    return cast(F, call)


def inlined(function: F) -> F:
    """Make `function` a helper that is compiled into each kernel that calls it.

    It must not allocate arrays.
    """
    return cast(F, register_jitable(**INLINED_OPTIONS)(function))


class _BitsType(types.Type):  # type: ignore[misc]
    pass


_BITS = _BitsType("Bits")
register_model(_BitsType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _operation(result: Any, emit: Callable[..., Any], arity: int) -> Any:
    """Make a function for kernels, whose LLVM code comes from `emit(builder, *values)`.

    Integer arguments are widened to 64 bits first.
    """

    def typed(*kinds: Any) -> Any:
        kinds = tuple(types.int64 if isinstance(kind, types.Integer) else kind for kind in kinds)
        return result(*kinds), lambda _context, builder, _signature, values: emit(builder, *values)

    if arity == 1:
        return intrinsic(lambda _context, value: typed(value))
    if arity == 2:
        return intrinsic(lambda _context, left, right: typed(left, right))
    return intrinsic(lambda _context, a, b, c, d: typed(a, b, c, d))


def _at_item(pointee: Any, extent: int, emit: Callable[..., Any]) -> Any:
    """Make a code generator for an operation on `extent` items of a flat array, from an index on.

    It calls `emit(builder, pointer, *rest)` with a pointer to the first of them.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, values[0])
        if context.enable_boundscheck and extent:
            for index in (values[1], builder.add(values[1], _I64(extent - 1))):
                cgutils.do_boundscheck(context, builder, index, array.nitems)
        item = builder.bitcast(builder.gep(array.data, [values[1]]), pointee.as_pointer())
        result = emit(builder, item, *values[2:])
        return context.get_dummy_value() if signature.return_type == types.void else result

    return generate


def _memory_operation(result: Any, pointee: Any, extent: int, emit: Callable[..., Any]) -> Any:
    """Make a function for kernels that takes an array and an index, and reads memory there."""
    generate = _at_item(pointee, extent, emit)
    return intrinsic(lambda _context, array, _index: (result(array, types.int64), generate))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Emit a call of the LLVM or C function `name`."""
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _spread(builder: Any, value: Any) -> Any:
    vector = _VECTOR(None)
    for index in range(LANES):
        vector = builder.insert_element(vector, value, _I32(index))
    return vector


def _count_bytes(builder: Any, bits: Any) -> Any:
    return _call(builder, "llvm.ctpop.v32i8", _BYTES, builder.bitcast(bits, _BYTES))


def _count(builder: Any, bits: Any) -> Any:
    """Emit code that counts the set bits in a 256-bit vector.

    It counts by bytes and adds the two halves first, so Arm needs only one sum across a register.
    """
    added = builder.add(*_halves(builder, _count_bytes(builder, bits)))
    widened = builder.zext(added, ir.VectorType(_I16, 16))
    return builder.zext(_call(builder, "llvm.vector.reduce.add.v16i16", _I16, widened), _I64)


def _pairs_added(builder: Any, one: Any, other: Any) -> Any:
    """Emit code that adds each pair of neighbouring bytes, in one vector and then the other."""
    size = one.type.count
    turns = (ir.VectorType(_I32, size)(list(range(at, 2 * size, 2))) for at in (0, 1))
    return builder.add(*(builder.shuffle_vector(one, other, turn) for turn in turns))


def _halves(builder: Any, vector: Any) -> list[Any]:
    """Emit code that splits a vector into its low half and its high half."""
    size = vector.type.count // 2
    parts = (ir.VectorType(_I32, size)(list(range(at, at + size))) for at in (0, size))
    return [builder.shuffle_vector(vector, vector, part) for part in parts]


def _count_halves(builder: Any, *four: Any) -> Any:
    sums = [half for bits in four for half in _halves(builder, _count_bytes(builder, bits))]
    while len(sums) > 1:
        sums = [_pairs_added(builder, *sums[at : at + 2]) for at in range(0, len(sums), 2)]
    return builder.bitcast(_halves(builder, _pairs_added(builder, sums[0], sums[0]))[0], _I64)


def _any(builder: Any, bits: Any) -> Any:
    both = builder.or_(*_halves(builder, builder.or_(*_halves(builder, bits))))
    return builder.icmp_unsigned("!=", builder.bitcast(both, _I64), _I64(0))


def _join(builder: Any, low: Any, high: Any) -> Any:
    return builder.shuffle_vector(low, high, ir.VectorType(_I32, LANES)([0, 1, 4, 5]))


def _load_half(builder: Any, pointer: Any) -> Any:
    half = _load(builder, pointer)
    return builder.shuffle_vector(half, half, ir.VectorType(_I32, LANES)([0, 1, 0, 1]))


def _opaque(builder: Any, bits: Any) -> Any:
    floats = builder.bitcast(bits, ir.VectorType(ir.DoubleType(), LANES))
    fenced = _call(builder, "llvm.arithmetic.fence.v4f64", floats.type, floats)
    return builder.bitcast(fenced, _VECTOR)


def _prefetch(builder: Any, pointer: Any) -> Any:
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _I32(0), _I32(3), _I32(1))
    return cgutils.true_bit


def _load(builder: Any, pointer: Any) -> Any:
    return builder.load(pointer, align=1)


def _largest(builder: Any, pointer: Any) -> Any:
    largest = _call(builder, "llvm.vector.reduce.umax.v8i16", _I16, _load(builder, pointer))
    return builder.zext(largest, _I64)


def _overload_binary(symbol: Any, emit: Callable[..., Any]) -> None:
    """Let kernels use the operator `symbol` on `Bits`, with LLVM code from `emit`."""
    operation = _operation(_BITS, emit, 2)

    def choose(left: Any, right: Any) -> Any:
        return (lambda left, right: operation(left, right)) if left == _BITS else None

    overload(symbol, strict=False, jit_options={"forceinline": True})(choose)


_overload_binary(operator.and_, ir.IRBuilder.and_)
_overload_binary(operator.or_, ir.IRBuilder.or_)
_overload_binary(operator.ior, ir.IRBuilder.or_)
_overload_binary(operator.xor, ir.IRBuilder.xor)
_overload_binary(operator.lshift, lambda builder, bits, by: builder.shl(bits, _spread(builder, by)))
_overload_binary(
    operator.rshift, lambda builder, bits, by: builder.lshr(bits, _spread(builder, by))
)

# spread(n): the Bits with the 64-bit integer n in every lane.
spread = _operation(_BITS, _spread, 1)
# without(a, b): the bits of a that b lacks.
without = _operation(_BITS, lambda builder, a, b: builder.and_(a, builder.not_(b)), 2)
# opaque(bits): the same, but the optimiser cannot see where they came from.
opaque = _operation(_BITS, _opaque, 1)
# count_bits(bits): how many are set.
count_bits = _operation(types.int64, _count, 1)
# count_halves(a, b, c, d): eight bytes that count the bits in a's two halves, then b's, and so on.
count_halves = _operation(types.int64, _count_halves, 4)
# any_bit(bits): whether one is set.
any_bit = _operation(types.boolean, _any, 1)
# join_halves(a, b): the low half of a, and then that of b.
join_halves = _operation(_BITS, _join, 2)
# lane(bits, i): the i-th 64 bits, as a signed integer.
lane = _operation(types.int64, ir.IRBuilder.extract_element, 2)
# count_ones(n): how many bits are set.
count_ones = _operation(types.int64, ir.IRBuilder.ctpop, 1)
# lowest_bit(n): the position of the lowest set bit.
lowest_bit = _operation(types.int64, lambda builder, n: builder.cttz(n, cgutils.false_bit), 1)
# load_bits(array, i): the 32 bytes that start at item i.
load_bits = _memory_operation(_BITS, _VECTOR, LANES, _load)
# load_half(array, i): the 16 bytes that start at item i, twice.
load_half = _memory_operation(_BITS, ir.VectorType(_I64, LANES // 2), LANES // 2, _load_half)
# load_eight(array, i): bytes i to i + 7 as one little-endian signed integer.
load_eight = _memory_operation(types.int64, _I64, 8, _load)
# largest_of_eight(array, i): of items i to i + 7, which are unsigned and have 16 bits.
largest_of_eight = _memory_operation(types.int64, ir.VectorType(_I16, 8), 8, _largest)
# prefetch(array, i): a hint that item i will be read. It may lie outside the array.
prefetch = _memory_operation(types.boolean, _I8, 0, _prefetch)


@intrinsic  # type: ignore[untyped-decorator]
def store_bits(_context: Any, array: Any, _index: Any, _bits: Any) -> Any:
    """store_bits(array, i, bits): write 32 bytes into the array, starting at item i."""
    generate = _at_item(_VECTOR, LANES, lambda builder, at, bits: builder.store(bits, at, align=1))
    return types.void(array, types.int64, _BITS), generate


@intrinsic  # type: ignore[untyped-decorator]
def read_file(_context: Any, _descriptor: Any, _offset: Any, array: Any) -> Any:
    """read_file(descriptor, offset, array): fill a byte array from a file; say if that worked."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        descriptor, room = builder.trunc(values[0], _I32), context.make_array(array)
        room = room(context, builder, values[2])
        size = _call(builder, "pread", _I64, descriptor, room.data, room.nitems, values[1])
        return builder.icmp_signed("==", size, room.nitems)

    return types.boolean(types.int64, types.int64, array), generate


@intrinsic  # type: ignore[untyped-decorator]
def _pointer(_context: Any, _address: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], _I8.as_pointer())

    return types.CPointer(types.uint8)(types.int64), generate


def bytes_at(address: int, size: int) -> Bytes:
    """An array over memory that something else owns, and keeps alive meanwhile."""
    return numba.carray(_pointer(address), size)  # type: ignore[no-any-return]


register_jitable(bytes_at)
