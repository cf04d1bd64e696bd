"""Reads bitsieve's Parquet scan with pyarrow, through ctypes and the Arrow C stream.

usage: python bitsieve_parquet.py LIBRARY FILE [CLAUSE [COLUMN...]]
"""

import ctypes
import os
import sys
from collections.abc import Sequence
from ctypes import POINTER, byref, c_char, c_char_p, c_int32, c_size_t, c_void_p

import pyarrow as pa


class ScanError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Report(ctypes.Structure):
    """bsv_error."""

    _fields_ = [("status", c_int32), ("row", c_size_t), ("message", c_char * 256)]


class Library:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.c = ctypes.CDLL(os.fspath(path))
        self.c.bsv_parquet_free.argtypes = [c_void_p]
        self.c.bsv_parquet_scan.argtypes = [c_void_p, c_char_p, POINTER(c_char_p), *[c_size_t] * 3, *[c_void_p] * 2]

    def call(self, name: str, *arguments: object) -> None:
        report = Report()
        if getattr(self.c, name)(*arguments, byref(report)) != 0:
            raise ScanError(report.status, report.message.decode())

    def scan(
        self,
        path: str | os.PathLike[str],
        where: str | None = None,
        columns: Sequence[str] | None = None,
        part: int = 0,
        parts: int = 1,
    ) -> pa.RecordBatchReader:
        clause = None if where is None else c_string(where)
        names = None if columns is None else (c_char_p * (len(columns) + 1))(*map(c_string, columns))
        file = c_void_p()
        stream = (c_void_p * 5)()  # struct ArrowArrayStream
        self.call("bsv_parquet_open", c_string(os.fspath(path)), byref(file))
        try:
            self.call("bsv_parquet_scan", file, clause, names, len(columns or ()), part, parts, stream)
        finally:
            self.c.bsv_parquet_free(file)  # The stream shares the file.
        return pa.RecordBatchReader._import_from_c(ctypes.addressof(stream))


def c_string(text: str) -> bytes:
    if "\0" in text:
        raise ValueError("a C string can't hold a NUL")
    return text.encode(errors="surrogateescape")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    where = sys.argv[3] if len(sys.argv) > 3 else None
    print(Library(sys.argv[1]).scan(sys.argv[2], where, sys.argv[4:] or None).read_all())
