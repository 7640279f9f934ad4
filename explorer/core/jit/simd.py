"""Vectors of 64 unsigned integers, one lane for each bit of a word, for use inside kernels.

A word holds one bit from each of 64 samples. `unpack_bits` turns it into lanes, which add,
subtract and multiply elementwise, so scalar-style code counts 64 samples. LLVM maps the lanes to
the processor's vector instructions. Arithmetic wraps at the lanes' bit width.

`load_words` returns a vector of four whole words instead, for bitwise operators.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

LANE_COUNT = 64
VECTOR_WORD_COUNT = 4


class Lanes(types.Type):
    """The numba type of `lane_count` unsigned integers of `bits` bits each."""

    def __init__(self, bits: int, lane_count: int = LANE_COUNT) -> None:
        self.bits = bits
        self.lane_count = lane_count
        super().__init__(f"Lanes({bits}, {lane_count})")


def _get_vector_type(bits: int, lane_count: int = LANE_COUNT) -> Any:
    return ir.VectorType(ir.IntType(bits), lane_count)


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, _get_vector_type(lanes.bits, lanes.lane_count))


@intrinsic
def unpack_bits(_typing_context: Any, word: Any) -> Any:
    """Return uint8 lanes that hold the word's bits, as 0 or 1."""

    def generate_code(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], _get_vector_type(1)), _get_vector_type(8))

    return Lanes(8)(types.uint64), generate_code


@intrinsic
def broadcast(_typing_context: Any, value: Any) -> Any:
    """Return uint8 lanes that all hold `value`."""

    def generate_code(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        first = builder.insert_element(_get_vector_type(8)(None), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _get_vector_type(32)(None))

    return Lanes(8)(types.uint8), generate_code


@intrinsic
def widen(_typing_context: Any, lanes: Any, array: Any) -> Any:
    """Zero-extend the lanes to the bit width of the elements of `array`."""
    bits = array.dtype.bitwidth

    def generate_code(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        return builder.zext(args[0], _get_vector_type(bits))

    return Lanes(bits)(lanes, array), generate_code


@intrinsic
def select_lanes(_typing_context: Any, word: Any, lanes: Any) -> Any:
    """Keep the lanes whose bit is set in `word`, and set the others to zero."""

    def generate_code(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        return builder.select(
            builder.bitcast(args[0], _get_vector_type(1)), args[1], args[1].type(None)
        )

    return lanes(types.uint64, lanes), generate_code


@intrinsic
def count_pairs(_typing_context: Any, lanes: Any) -> Any:
    """Return n (n - 1) / 2 in each lane, or of an integer."""

    def generate_code(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        one = args[0].type([1] * LANE_COUNT if isinstance(lanes, Lanes) else 1)
        return builder.lshr(builder.mul(args[0], builder.sub(args[0], one)), one)

    return lanes(lanes), generate_code


@intrinsic
def add_to_row(_typing_context: Any, array: Any, row: Any, lanes: Any) -> Any:
    """Add the lanes to one row of a contiguous array of shape (rows, 64)."""
    vector = _get_vector_type(array.dtype.bitwidth)

    def generate_code(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        data = context.make_array(sig.args[0])(context, builder, args[0]).data
        address = builder.gep(data, [builder.mul(args[1], args[1].type(LANE_COUNT))])
        address = builder.bitcast(address, vector.as_pointer())
        previous = builder.load(address, align=1, typ=vector)
        builder.store(builder.add(previous, builder.zext(args[2], vector)), address, align=1)
        return context.get_dummy_value()

    return types.void(array, types.int64, lanes), generate_code


def _get_words_address(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    data = context.make_array(sig.args[0])(context, builder, args[0]).data
    vector = _get_vector_type(64, VECTOR_WORD_COUNT)
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [args[1]], source_etype=vector)


@intrinsic
def load_words(_typing_context: Any, array: Any, index: Any) -> Any:
    """Return vector number `index` of a contiguous uint64 array."""

    def generate_code(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        address = _get_words_address(context, builder, sig, args)
        return builder.load(address, align=8, typ=_get_vector_type(64, VECTOR_WORD_COUNT))

    return Lanes(64, VECTOR_WORD_COUNT)(array, types.int64), generate_code


@intrinsic
def store_words(_typing_context: Any, array: Any, index: Any, words: Any) -> Any:
    """Write vector number `index` of a contiguous uint64 array."""

    def generate_code(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        builder.store(args[2], _get_words_address(context, builder, sig, args), align=8)
        return context.get_dummy_value()

    return types.void(array, types.int64, words), generate_code


def _overload_operators(instruction: str, *operators: Any) -> None:
    @intrinsic
    def apply_instruction(_typing_context: Any, left: Any, right: Any) -> Any:
        def generate_code(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args)

        return left(left, right), generate_code

    def select_implementation(left: Any, right: Any) -> Any:
        if isinstance(left, Lanes) and left == right:
            return lambda left, right: apply_instruction(left, right)
        return None

    for function in operators:
        overload(function, strict=False, inline="always")(select_implementation)


_overload_operators("add", operator.add, operator.iadd)
_overload_operators("sub", operator.sub)
_overload_operators("mul", operator.mul)
_overload_operators("and_", operator.and_)
_overload_operators("or_", operator.or_)
_overload_operators("xor", operator.xor)
