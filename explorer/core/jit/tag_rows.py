"""Sets of up to 16 nonzero tags, as rows of a contiguous (rows, 16) unsigned integer array.

Each operation is one vector comparison, and works inside kernels only. An update writes the whole
row, so that later reads do not depend on a data-dependent address. A tag is truncated to the
array's dtype.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

ROW_WIDTH = 16
_I32 = ir.IntType(32)
_MASK_TYPE = ir.IntType(ROW_WIDTH)


def _load_row(context: Any, builder: Any, sig: Any, args: Any) -> tuple[Any, Any, Any]:
    """Return the row's address, its entries, and the tag in every entry."""
    tag_type = ir.IntType(sig.args[0].dtype.bitwidth)
    row_type = ir.VectorType(tag_type, ROW_WIDTH)
    data = context.make_array(sig.args[0])(context, builder, args[0]).data
    rows = builder.bitcast(data, row_type.as_pointer())
    address = builder.gep(rows, [args[1]], source_etype=row_type)
    tags = _broadcast(builder, builder.trunc(args[2], tag_type))
    return address, builder.load(address, align=2, typ=row_type), tags


def _broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, ROW_WIDTH)(None), value, _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, ROW_WIDTH)(None))


def _toggle_tags(builder: Any, address: Any, entries: Any, tags: Any, is_selected: Any) -> None:
    # A blend would compile to a masked store, which is very slow on AMD chips without AVX-512.
    change = builder.and_(builder.sext(is_selected, entries.type), tags)
    builder.store(builder.xor(entries, change), address, align=2)


@intrinsic
def contains_tag(_typing_context: Any, table: Any, row: Any, tag: Any) -> Any:
    """Return whether the row has `tag`."""

    def generate_code(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        _, entries, tags = _load_row(context, builder, sig, args)
        mask = builder.bitcast(builder.icmp_unsigned("==", entries, tags), _MASK_TYPE)
        return builder.icmp_unsigned("!=", mask, _MASK_TYPE(0))

    return types.boolean(table, types.uint64, types.uint64), generate_code


@intrinsic
def remove_tag(_typing_context: Any, table: Any, row: Any, tag: Any) -> Any:
    """Replace `tag` by zero in the row."""

    def generate_code(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        address, entries, tags = _load_row(context, builder, sig, args)
        _toggle_tags(builder, address, entries, tags, builder.icmp_unsigned("==", entries, tags))
        return context.get_dummy_value()

    return types.void(table, types.uint64, types.uint64), generate_code


@intrinsic
def insert_tag(_typing_context: Any, table: Any, row: Any, tag: Any) -> Any:
    """Write `tag` to the row's first zero entry. Return False if there is none."""

    def generate_code(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        address, entries, tags = _load_row(context, builder, sig, args)
        is_empty = builder.icmp_unsigned("==", entries, entries.type(None))
        mask = builder.bitcast(is_empty, _MASK_TYPE)
        is_first = builder.bitcast(builder.and_(mask, builder.neg(mask)), is_empty.type)
        _toggle_tags(builder, address, entries, tags, is_first)
        return builder.icmp_unsigned("!=", mask, _MASK_TYPE(0))

    return types.boolean(table, types.uint64, types.uint64), generate_code
