"""One table of awkward values in every type, as each writer writes it."""

import random
from datetime import date, time
from decimal import Decimal
from uuid import UUID

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 5000
WORDS = [
    "",
    "a",
    "A",
    "ab",
    "abc",
    "ABC",
    "a%c",
    "a_c",
    "a\\c",
    " a ",
    "\u3000a\xa0",
    "it's",
    "é",
    "É",
    "İ",
    "ı",
    "ſ",
    "ß",
]
WORDS += ["/api/v1/users", "/API/v2", "line\nbreak", "日本語のテキストです", "special requests " * 9, "😀 x"]
FLOATS = [
    0.0,
    -0.0,
    0.1,
    0.5,
    1.0,
    -1.5,
    2.0,
    100.25,
    16777216.0,
    1e30,
    1e-40,
    float("inf"),
    float("-inf"),
    float("nan"),
]
UUIDS = [UUID(int=number * 0x2345_6789_ABCD_EF01_2345_6789_ABCD_EF01) for number in range(7)]
DAY = 86_400


def make(seed=1):
    rng = random.Random(seed)

    def column(value, type, nulls=0.1):
        # A stretch of nulls fills whole pages.
        is_null = [nulls and (rng.random() < nulls or 1000 <= row < 1400) for row in range(ROWS)]
        return pa.array([None if is_null[row] else value(row) for row in range(ROWS)], type)

    def integers(type, low, high):
        return column(lambda _: rng.choice([low, high, *[rng.randint(max(low, -9), 9)] * 30]), type)

    def decimals(digits, scale):
        return column(
            lambda _: Decimal(rng.randint(-300, 300) * 10 ** (scale - 2)).scaleb(-scale), pa.decimal128(digits, scale)
        )

    def moments(unit, per_second, zone=None):
        def value(row):
            day = rng.choice([-1, 0, 19_722 + row // 50, 19_722 + row // 50])
            ticks = rng.choice([0, 0, -1, -499, -500, -501, 1, rng.randrange(DAY * per_second)])
            return day * DAY * per_second + ticks

        return column(value, pa.timestamp(unit, zone))

    def point(_):
        return {"x": rng.choice([None, 1, 2, 3]), "tag": rng.choice([None, {"name": rng.choice([None, *WORDS])}])}

    columns = {
        "id": column(lambda row: row, pa.int64(), nulls=0),
        "i8": integers(pa.int8(), -128, 127),
        "i16": integers(pa.int16(), -(2**15), 2**15 - 1),
        "i32": column(lambda _: rng.randint(-9, 300), pa.int32()),
        "i64": integers(pa.int64(), -(2**63), 2**63 - 1),
        "u8": integers(pa.uint8(), 0, 255),
        "u32": integers(pa.uint32(), 0, 2**32 - 1),
        "u64": integers(pa.uint64(), 0, 2**64 - 1),
        "f32": column(lambda _: rng.choice(FLOATS), pa.float32()),
        "f64": column(lambda row: rng.choice(FLOATS) if row > 3000 else row / 8, pa.float64()),
        "d9": decimals(9, 2),
        "d18": decimals(18, 4),
        "d30": decimals(30, 6),
        "flag": column(lambda row: rng.random() < 0.5 or row > 4000, pa.bool_()),
        "word": column(lambda _: rng.choice(WORDS), pa.string()),
        "text": column(lambda row: f"{row:04} {rng.choice(WORDS)}{rng.choice(WORDS)}", pa.string()),
        "bytes": column(lambda _: rng.choice([b"", b"a", b"\xff\x00", b"abc" * 9]), pa.binary()),
        "day": column(lambda row: date.fromordinal(738_880 + row // 40 - rng.choice([0] * 9 + [20_000])), pa.date32()),
        "clock": column(lambda _: time(rng.randrange(24), rng.choice([0, 30])), pa.time64("us")),
        "ms": moments("ms", 10**3),
        "us": moments("us", 10**6),
        "ns": moments("ns", 10**9),
        "instant": moments("us", 10**6, "UTC"),
        "point": column(point, pa.struct({"x": pa.int32(), "tag": pa.struct({"name": pa.string()})})),
        "list": column(
            lambda _: [rng.choice([None, 1, 2**32 - 1]) for _ in range(rng.randrange(4))], pa.list_(pa.uint32())
        ),
        "Two Words": column(lambda row: row % 7, pa.int32(), nulls=0),
    }
    return pa.table(columns)


def write_all(folder, duck):
    table = make()
    small = {"row_group_size": 2048, "data_page_size": 512, "write_batch_size": 100}
    encodings = {
        name: "DELTA_BINARY_PACKED" for name in "id i8 i32 i64 u8 u32 u64 day us point.x list.list.element".split()
    }
    encodings |= {name: "BYTE_STREAM_SPLIT" for name in "i16 f32 f64 ms".split()}
    encodings |= {"word": "DELTA_LENGTH_BYTE_ARRAY", "bytes": "DELTA_LENGTH_BYTE_ARRAY", "flag": "RLE"}
    encodings |= {name: "DELTA_BYTE_ARRAY" for name in "text d30 point.tag.name".split()}

    def by_duckdb(path, options):
        duck.register("source", table)
        duck.execute(f"COPY source TO '{path}' (FORMAT parquet, ROW_GROUP_SIZE 2048, {options})")

    writers = {
        "pyarrow": lambda path: pq.write_table(
            table, path, write_page_index=True, dictionary_pagesize_limit=2000, **small
        ),
        "pyarrow-v2": lambda path: pq.write_table(
            table,
            path,
            data_page_version="2.0",
            use_dictionary=False,
            column_encoding=encodings,
            compression="zstd",
            write_page_checksum=True,
            **small,
        ),
        "pyarrow-plain": lambda path: pq.write_table(
            table, path, use_dictionary=False, write_statistics=False, store_decimal_as_integer=True, compression="none"
        ),
        "duckdb": lambda path: by_duckdb(path, "COMPRESSION snappy"),
        "duckdb-v2": lambda path: by_duckdb(path, "PARQUET_VERSION v2, DICTIONARY_SIZE_LIMIT 4"),
        "polars": lambda path: pl.from_arrow(table).write_parquet(path, row_group_size=2048, data_page_size=1024),
    }
    paths = {name: folder / f"{name}.parquet" for name in writers}
    for name, write in writers.items():
        write(paths[name])
    return paths


NAMES = ["pyarrow", "pyarrow-v2", "pyarrow-plain", "duckdb", "duckdb-v2", "polars"]
