"""Single machine instructions that numba does not expose. They work inside kernels only."""

import ctypes
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from explorer.core.stop import PAUSED, REQUESTED, wait_while_paused

_I32 = ir.IntType(32)
_I128 = ir.IntType(128)

# Kernels link to the callback by name, as its address would not be valid in numba's disk cache.
_WAIT_SYMBOL = "triad_explorer_wait_while_paused"
_wait_callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(wait_while_paused)
binding.add_symbol(_WAIT_SYMBOL, ctypes.cast(_wait_callback, ctypes.c_void_p).value)


@intrinsic
def popcount(_typing_context: Any, word: Any) -> Any:
    """Count the set bits in a 64-bit word."""
    return types.int64(types.uint64), lambda _context, builder, _sig, args: builder.ctpop(args[0])


@intrinsic
def count_trailing_zeros(_typing_context: Any, word: Any) -> Any:
    """Return the index of the lowest set bit of a 64-bit word, or 64 if there is none."""

    def generate_code(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.uint64(types.uint64), generate_code


@intrinsic
def multiply_high(_typing_context: Any, left: Any, right: Any) -> Any:
    """Return the upper 64 bits of the product of two 64-bit words."""

    def generate_code(_context: Any, builder: Any, _sig: Any, args: Any) -> Any:
        product = builder.mul(*(builder.zext(arg, _I128) for arg in args))
        return builder.trunc(builder.lshr(product, _I128(64)), args[0].type)

    return types.uint64(types.uint64, types.uint64), generate_code


@intrinsic
def prefetch(_typing_context: Any, array: Any, index: Any) -> Any:
    """Start loading an element of a contiguous array, by its flat index, without waiting."""

    def generate_code(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        data = context.make_array(sig.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(function, [address, _I32(0), _I32(3), _I32(1)])  # read, keep, data cache
        return context.get_dummy_value()

    return types.void(array, types.uint64), generate_code


@intrinsic
def is_stop_requested(_typing_context: Any, flag: Any) -> Any:
    """Wait while `Stop.flag` is paused, and return whether a stop is requested."""

    def generate_code(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        data = context.make_array(sig.args[0])(context, builder, args[0]).data

        def has_value(expected: int) -> Any:
            # A plain read could be hoisted out of the loop that polls it.
            value = builder.load_atomic(data, "monotonic", 1, typ=ir.IntType(8))
            return builder.icmp_unsigned("==", value, value.type(expected))

        with cgutils.if_unlikely(builder, has_value(PAUSED)):
            signature = ir.FunctionType(ir.VoidType(), [data.type])
            wait = cgutils.get_or_insert_function(builder.module, signature, _WAIT_SYMBOL)
            builder.call(wait, [data])
        return has_value(REQUESTED)

    return types.boolean(flag), generate_code
