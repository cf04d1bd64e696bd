"""The command, as its users run it."""

import json
import re
import shlex
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tables


@pytest.fixture
def run(built):
    def run(*arguments, status=0):
        result = subprocess.run([built / "bitsieve", *map(str, arguments)], capture_output=True, timeout=120)
        assert result.returncode == status, result.stderr
        return result

    return run


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def write(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


def test_the_first_command_of_the_readme(run):
    root = Path(__file__).parents[3]
    readme = (root / "README.md").read_text(encoding="utf-8")
    path, *options = shlex.split(re.search(r"-p bitsieve-parquet -- (.*)", readme)[1])
    assert run(root / path, *options).stdout.decode() == re.search(r"```text\n([^`]*)```", readme)[1]


def test_a_table_is_aligned_and_escaped(run, tmp_path):
    at = [datetime(2024, 1, 2, 3, tzinfo=UTC), None]
    write(tmp_path / "f", **{"n": [5, 1234], "a,b": ["日本", "\x1b[2J\n"], "at": at})
    assert run(tmp_path / "f", "--select", 'N, "a,b"', "-s", "at").stdout.decode().splitlines() == [
        "   n  a,b          at",
        "----  -----------  --------------------",
        "   5  日本         2024-01-02T03:00:00Z",
        "1234  \\u{1b}[2J\\n  NULL",
    ]


@pytest.mark.parametrize("writer", ["pyarrow", "duckdb", "polars"])
def test_each_format_prints_every_type(run, files, writer):
    where = ["--where", "id % 2 = 0;"]
    assert run(files[writer], *where, "--count").stdout == b"2500\n"
    assert len(run(files[writer], *where).stdout.splitlines()) == 2502
    assert [row["id"] for row in lines(run(files[writer], *where, "--format", "json"))] == list(range(0, 5000, 2))
    stream = pa.ipc.open_stream(run(files[writer], *where, "--format", "arrow").stdout).read_all()
    assert stream["text"].to_pylist() == tables.make()["text"].to_pylist()[::2]
    assert "Decimal128(9, 2)" in run(files[writer], "--schema").stdout.decode()


def test_a_folder_as_spark_writes_it(run, tmp_path):
    write(tmp_path / "year=2023/city=S%C3%A3o%2FP/part-0.snappy.parquet", id=[1, 2])
    write(tmp_path / "year=2024/city=Oslo/part-0.snappy.parquet", id=[3])
    write(tmp_path / "year=2024/city=__HIVE_DEFAULT_PARTITION__/000000_0", id=[4])
    write(tmp_path / "_temporary/0/part-9.parquet", id=[99])
    for name in ["_SUCCESS", "year=2024/.part-0.snappy.parquet.crc", "README.md"]:
        (tmp_path / name).touch()
    assert lines(run(tmp_path, "-f", "json", "-w", "year = 2024 OR id = 1")) == [
        {"id": 1, "year": 2023, "city": "São/P"},
        {"id": 3, "year": 2024, "city": "Oslo"},
        {"id": 4, "year": 2024, "city": None},
    ]
    result = run(tmp_path, "-c", "-w", "year > 2023 AND city IS NULL", "--explain")
    assert result.stdout == b"1\n" and b"row groups: 1 read, 2 passed over" in result.stderr
    (tmp_path / "_delta_log").mkdir()
    assert b"deleted rows" in run(tmp_path, status=1).stderr


def test_threads_keep_the_order_and_a_limit_or_a_closed_pipe_ends_them(run, built, tmp_path):
    rows = 600_000
    for index in range(3):
        ids = pa.array(range(index * rows, (index + 1) * rows))
        pq.write_table(pa.table({"id": ids}), tmp_path / f"{index}.parquet", row_group_size=50_000)
    stream = run(tmp_path, "--threads", 5, "-f", "arrow", "-w", "id % 1000 = 0").stdout
    assert pa.ipc.open_stream(stream).read_all()["id"].to_pylist() == list(range(0, 3 * rows, 1000))
    assert lines(run(tmp_path, "-f", "json", "--limit", 2, "-w", "id > 700000")) == [{"id": 700001}, {"id": 700002}]
    assert run(tmp_path, "-c", "--limit", 0).stdout == b"0\n"
    for format in ("table", "json", "arrow"):
        command = [built / "bitsieve", tmp_path, "-f", format]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.read(10)
            process.stdout.close()
            assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_errors_name_their_cause(run, tmp_path):
    assert b"has no Parquet files" in run(tmp_path, status=1).stderr
    assert b"absent: No such file" in run(tmp_path / "absent", status=1).stderr
    write(tmp_path / "a.parquet", status=[1])
    assert run(tmp_path, "-w", "1 < stauts", status=1).stderr.decode().splitlines() == [
        'bitsieve: at position 5: there is no column "stauts"; the nearest are "status"',
        "  1 < stauts",
        "      ^",
    ]
    write(tmp_path / "b.parquet", status=["ok"])
    assert b'b.parquet: the column "status" is Utf8View, but Int64' in run(tmp_path, status=1).stderr
    write(tmp_path / "b.parquet", status=[2], extra=[3])
    assert b"b.parquet: it has columns that the first file lacks" in run(tmp_path, status=1).stderr
    assert lines(run(tmp_path, "-f", "json", "-s", "status")) == [{"status": 1}, {"status": 2}]
    (tmp_path / "b.parquet").write_bytes(b"")
    result = run(tmp_path, "-c", status=1)
    assert result.stdout == b"" and b"b.parquet: the file is empty" in result.stderr
