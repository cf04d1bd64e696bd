"""bitsieve through ctypes: one filter over the whole table, by the Arrow C Data Interface."""

import ctypes
import os
from ctypes import byref, c_int64, c_size_t, c_uint32, c_void_p
from datetime import date
from typing import Any

import pyarrow as pa

from .clauses import Clause, Column, Compare, In, Join, Like, Not
from .peers import Count, Engine

# From include/bitsieve.h.
TYPES = {pa.int32(): 260, pa.date32(): 260, pa.int64(): 261, pa.string(): 270, pa.string_view(): 270}
OPERATORS = {"=": 769, "<": 771, "<=": 772, ">=": 774}
PATTERN_LIKE = 1797
CASE_FOLD = 1 << 25

library = ctypes.CDLL(os.environ["BITSIEVE_LIBRARY"])
library.bsv_builder_new.restype = c_void_p


class Error(ctypes.Structure):
    _fields_ = (("status", ctypes.c_int32), ("row", c_size_t), ("message", ctypes.c_char * 256))


class Mask(ctypes.Structure):
    _fields_ = (("words", c_void_p), ("offset", c_size_t))


class Output(ctypes.Structure):
    _fields_ = (("values", c_void_p), ("validity", c_void_p), ("capacity", c_size_t))


def opaque() -> Any:
    """Room for an ArrowSchema, an ArrowArray or a bsv_column."""
    return (c_int64 * 16)()


def call(function: str, *arguments: Any) -> None:
    error = Error()
    if getattr(library, function)(*arguments, byref(error)):
        raise RuntimeError(f"{function}: {error.message.decode()}")


def new(function: str, *arguments: Any) -> c_void_p:
    handle = c_void_p()
    call(function, *arguments, byref(handle))
    return handle


def export(data: Any) -> tuple[Any, Any]:
    """Nothing is released, so the buffers last as long as the process."""
    schema, array = opaque(), opaque()
    data._export_to_c(ctypes.addressof(array), ctypes.addressof(schema))
    return schema, array


def build(builder: c_void_p, clause: Clause, schema: Any) -> Any:
    def column(name: str) -> Any:
        return library.bsv_node_column(builder, c_size_t(schema.get_field_index(name)), TYPES[schema.field(name).type])

    match clause:
        case Compare(name, op, rhs):
            if isinstance(rhs, Column):
                operand = column(rhs.name)
            elif isinstance(rhs, str):
                operand = library.bsv_node_string(builder, rhs.encode(), c_size_t(len(rhs.encode())))
            else:
                number = (rhs - date(1970, 1, 1)).days if isinstance(rhs, date) else rhs
                operand = library.bsv_node_int(builder, TYPES[schema.field(name).type], c_int64(number))
            return library.bsv_node_compare(builder, column(name), OPERATORS[op], operand, 0)
        case Like(name, pattern, ignore_case):
            text, flags = pattern.encode(), CASE_FOLD if ignore_case else 0
            compiled = new("bsv_pattern_new", PATTERN_LIKE, text, c_size_t(len(text)), 0, flags)
            return library.bsv_node_match(builder, column(name), compiled, 0)
        case In(name, members):
            descriptor = opaque()
            call("bsv_column_from_arrow", *export(pa.array(members)), descriptor, None)
            return library.bsv_node_in(builder, column(name), new("bsv_set_new", descriptor, 0), 0)
        case Not(term):
            return library.bsv_node_not(builder, build(builder, term, schema))
        case Join(op, terms):
            nodes = (c_uint32 * len(terms))(*(build(builder, term, schema) for term in terms))
            return getattr(library, f"bsv_node_{op.lower()}")(builder, nodes, c_size_t(len(terms)))


def bitsieve_engine(table: Any) -> Engine:
    (batch,) = table.to_batches()
    schema, array = export(batch)
    words = (c_int64 * (batch.num_rows // 64 + 1))()

    def prepare(clause: Clause) -> Count:
        builder = c_void_p(library.bsv_builder_new())
        compiled = new("bsv_filter_new", builder, build(builder, clause, batch.schema))

        def count() -> int:
            address, kept = ctypes.addressof(words), c_size_t()
            call("bsv_filter_run_arrow", compiled, schema, array, 0, None, byref(Output(address, None, batch.num_rows)))
            call("bsv_mask_count", byref(Mask(address, 0)), c_size_t(batch.num_rows), byref(kept))
            return kept.value

        return count

    return prepare
