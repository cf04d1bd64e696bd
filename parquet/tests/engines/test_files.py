"""Every ordinary file reads as pyarrow reads it, and a bad one gives an error that names it."""

import os
import random
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tables
from bitsieve_parquet import ScanError


def assert_same(ours, theirs):
    ours.validate(full=True)
    assert ours.column_names == theirs.column_names
    for name in ours.column_names:
        own, other = ours[name], theirs[name]
        if pa.types.is_timestamp(own.type):
            own, other = own.cast(pa.int64()), other.cast(own.type).cast(pa.int64())
        # As text, so that NaN equals NaN and -0 differs from 0.
        assert list(map(repr, own.to_pylist())) == list(map(repr, other.to_pylist())), name


@pytest.mark.parametrize("writer", tables.NAMES)
@pytest.mark.parametrize("is_nested", [False, True])
def test_the_rows_that_pass(library, duck, files, writer, is_nested):
    # pyarrow refuses the deltas of DuckDB's version 2, so every file is compared with the table that it was given.
    whole = tables.make()
    columns = (
        whole.column_names[::-1]
        if is_nested
        else [n for n in whole.column_names if n not in ("point", "list", "bytes")]
    )
    for clause in ["true", "id % 10 <> 0", "i32 = 7 OR word = 'é'", "id IN (0, 2047, 2048, 4999)", "id < 0"]:
        ids = duck.sql(f"SELECT id FROM '{files[writer]}' WHERE {clause} ORDER BY id").to_arrow_table()["id"]
        assert_same(library.scan(files[writer], clause, columns).read_all(), whole.select(columns).take(ids))


@pytest.mark.parametrize("codec", ["snappy", "gzip", "brotli", "lz4", "zstd"])
@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_each_codec(library, tmp_path, codec, version):
    table = tables.make().select(["id", "text", "list"]).append_column("nothing", pa.nulls(tables.ROWS, pa.int32()))
    pq.write_table(table, tmp_path / "f", compression=codec, data_page_version=version)
    assert_same(library.scan(tmp_path / "f").read_all(), table)


def test_the_rarer_types(library, tmp_path):
    columns = {
        "id": pa.array(range(4)),
        "half": pa.array([1.5, None, -2.0, 0.1], pa.float32()).cast(pa.float16()),
        "span": pa.array([1, 3600, None, 90], pa.duration("s")),
        "wide": pa.array([1, 2, None, 4]).cast(pa.decimal256(50, 2)),
        "kind": pa.array(["b", "a", None, "b"]).dictionary_encode(),
        "fixed": pa.array([b"ab", None, b"cd", b"ab"], pa.binary(2)),
        "long": pa.array(["x", None, "y" * 20, ""], pa.large_string()),
        "map": pa.array([[("k", 1)], None, [], [("a", None)]], pa.map_(pa.string(), pa.int8())),
        "pair": pa.array([[1, 2], [3, 4], [5, None], [7, 8]], pa.list_(pa.int16(), 2)),
        "void": pa.nulls(4),
        "old": pa.array([0, 1, None, -(10**18)], pa.timestamp("ns")),
    }
    table = pa.table(columns)
    pq.write_table(table, tmp_path / "f", use_deprecated_int96_timestamps=True)
    assert_same(library.scan(tmp_path / "f").read_all(), table)
    for clause, ids in {
        "half > 1": [0],
        "span >= INTERVAL 1 minute": [1, 3],
        "wide IS NULL AND map IS NOT NULL AND void IS NULL": [2],
        "kind = 'b' AND fixed = 'ab'": [0, 3],
        "old < '1970-01-01'": [3],
    }.items():
        assert_same(library.scan(tmp_path / "f", clause).read_all(), table.take(ids))


def test_an_int96_beyond_nanoseconds_is_tested_and_never_wrapped(library, tmp_path):
    table = pa.table({"id": [0, 1], "until": pa.array([datetime(2024, 1, 1), datetime(9999, 12, 31)])})
    pq.write_table(table, tmp_path / "f", use_deprecated_int96_timestamps=True, store_schema=False)
    assert library.scan(tmp_path / "f", "until > '3000-01-01'", ["id"]).read_all()["id"].to_pylist() == [1]
    with pytest.raises(pa.ArrowInvalid, match="1677 to 2262"):
        library.scan(tmp_path / "f").read_all()


def test_parts_divide_a_file_and_no_columns_give_lengths(library, files):
    for parts in (1, 2, 7):
        ids = [library.scan(files["polars"], None, ["ID"], part, parts).read_all()["id"] for part in range(parts)]
        assert [id for some in ids for id in some.to_pylist()] == list(range(tables.ROWS))
    assert sum(map(len, library.scan(files["polars"], "id >= 10", []))) == tables.ROWS - 10
    with pytest.raises(ScanError, match="no part 2 of 2"):
        library.scan(files["polars"], None, None, 2, 2)


def test_a_file_with_no_rows(library, tmp_path):
    pq.write_table(tables.make().slice(0, 0), tmp_path / "f")
    assert library.scan(tmp_path / "f", "id > 0").read_all().num_rows == 0


def test_what_is_not_parquet(library, files, tmp_path):
    good = files["pyarrow"].read_bytes()
    for data, cause in [
        (b"", "is empty"),
        (b"id,name\n1,x\n2,y\n", "not a Parquet file"),
        (good[:-100], "cut short"),
        (good[:-4] + b"PARE", "encrypted"),
        (good[:-8] + b"\xff\xff\xff\x7fPAR1", "claims"),
        (good[:-300] + b"\xff" * 292 + good[-8:], "footer"),
    ]:
        (tmp_path / "bad").write_bytes(data)
        with pytest.raises(ScanError, match=f"bad: .*{cause}"):
            library.scan(tmp_path / "bad")
    os.mkfifo(tmp_path / "pipe")
    for name, cause in [("absent", "No such file"), ("pipe", "not a regular file"), ("", "not a regular file")]:
        with pytest.raises(ScanError, match=cause):
            library.scan(tmp_path / name)


def test_a_file_that_is_cut_during_the_scan(library, files, tmp_path):
    (tmp_path / "cut").write_bytes(files["pyarrow"].read_bytes())
    batches = library.scan(tmp_path / "cut")
    batches.read_next_batch()
    os.truncate(tmp_path / "cut", 1000)
    for _ in range(2):
        with pytest.raises(OSError, match="cut: row group 1: .*cut short"):
            batches.read_next_batch()


@pytest.mark.parametrize("writer", tables.NAMES)
def test_damage_gives_an_error_or_valid_arrays(library, files, tmp_path, writer):
    good = files[writer].read_bytes()
    footer = len(good) - 8 - int.from_bytes(good[-8:-4], "little")
    rng = random.Random(writer + os.environ.get("SEED", ""))
    errors = 0
    for _ in range(int(os.environ.get("DAMAGES", "150"))):
        data = bytearray(good)
        for _ in range(rng.choice([1, 3, 30])):
            data[rng.randrange(rng.choice([0, 0, 0, footer]), len(data))] = rng.choice(
                [0, 0xFF, 0x7F, rng.randrange(256)]
            )
        (tmp_path / "damaged").write_bytes(data)
        arrays = []
        try:
            for batch in library.scan(
                tmp_path / "damaged", rng.choice([None, "i32 > 5 AND text LIKE '%a%' OR id = 7"])
            ):
                arrays.append(batch)
        except (ScanError, pa.ArrowException, OSError):
            errors += 1
        for column in (column for batch in arrays for column in batch.columns):
            # A decimal may have too many digits and a time too many hours, as they may in any reader.
            column.validate(full=not pa.types.is_decimal(column.type) and not pa.types.is_time(column.type))
    assert errors > 0


def test_the_library_exports_only_its_own_names(built):
    if sys.platform != "linux":
        pytest.skip("needs GNU nm")
    listing = subprocess.check_output(
        ["nm", "--dynamic", "--defined-only", built / "libbitsieve_parquet.so"], text=True
    )
    names = {line.split()[-1] for line in listing.splitlines()}
    assert names == {f"bsv_parquet_{name}" for name in ("open", "open_source", "schema", "free", "scan")}


def test_the_example_runs_as_a_program(library, files):
    example = Path(__file__).parents[2] / "examples/bitsieve_parquet.py"
    printed = subprocess.check_output(
        [sys.executable, "-B", example, library.c._name, files["duckdb"], "id = 42", "id"]
    )
    assert b"[[42]]" in printed
