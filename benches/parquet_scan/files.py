"""The files, which are made once."""

import os
import random
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

WRITERS = ["tpchgen", "pyarrow", "duckdb", "polars"]
LOG_ROWS = 2_000_000
LOG_LINE = re.compile(r'(\S+) \S+ \S+ \[([^]]+)\] "\S+ (\S+)[^"]*" (\d+) (\d+|-) "([^"]*)" "([^"]*)"')


def generate_lineitem(folder: Path, scale: int) -> Path:
    file = folder / f"scale-{scale}" / "lineitem.parquet"
    if not file.exists():
        generator = Path(sys.executable).with_name("tpchgen-cli")
        options = [f"--scale-factor={scale}", "--tables=lineitem", f"--output-dir={file.parent}"]
        subprocess.run([generator, "parquet", *options], check=True, stdout=sys.stderr)
    return file


def varied_log(source: Path) -> pa.Table:
    """Lines drawn at random. Addresses, paths and agents get a number, to vary as a long log's do."""
    lines = [
        found.groups() for line in source.read_text(errors="replace").splitlines() if (found := LOG_LINE.match(line))
    ]
    if not lines:
        raise SystemExit(f"{source} has no lines in the combined log format")
    rng = random.Random(1)
    start = int(datetime.strptime(lines[0][1], "%d/%b/%Y:%H:%M:%S %z").timestamp())
    drawn = rng.choices(lines, k=LOG_ROWS)
    return pa.table(
        {
            "ip": [f"{line[0]}:{rng.randrange(100)}" for line in drawn],
            "time": pa.array([1000 * start + 50 * row for row in range(LOG_ROWS)], pa.timestamp("ms")),
            "path": [f"{line[2]}?{rng.randrange(1000)}" for line in drawn],
            "status": pa.array([int(line[3]) for line in drawn], pa.int32()),
            "size": [None if line[4] == "-" else int(line[4]) for line in drawn],
            "referrer": [line[5] for line in drawn],
            "agent": [f"{line[6]} {rng.randrange(1000)}" for line in drawn],
        }
    )


def file_of(table: str, writer: str, folder: Path) -> Path | None:
    """Each writer keeps its defaults, so Polars' files have Zstandard and the others Snappy."""
    file = folder / f"{table}-{writer}.parquet"
    if writer == "tpchgen":
        return generate_lineitem(folder, 1) if table == "lineitem" else None
    if file.exists():
        return file
    unfinished = file.with_suffix(".unfinished")
    if table == "log" and writer == "pyarrow":
        if not (log := os.environ.get("ACCESS_LOG")):
            return None
        folder.mkdir(parents=True, exist_ok=True)
        pq.write_table(varied_log(Path(log)), unfinished)
    elif not (source := file_of(table, "tpchgen" if table == "lineitem" else "pyarrow", folder)):
        return None
    elif writer == "pyarrow":
        pq.write_table(pq.read_table(source), unfinished)
    elif writer == "duckdb":
        duckdb.execute("SET enable_progress_bar = false")
        duckdb.read_parquet(str(source)).write_parquet(str(unfinished))
    else:
        pl.read_parquet(source).write_parquet(unfinished)
    return unfinished.rename(file)
