"""Prints a Markdown table of nanoseconds a row. The arguments are the reader's `tpch` program and a folder for data."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

# Engines have helper threads beside the one that computes, so everything is kept to one core.
if sys.platform == "linux":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import pyarrow.parquet as pq

from report.tables import table

from .queries import QUERIES, Query
from .readers import Reader, bitsieve_reader, peers

BLOCKS = 7


def lineitem(folder: Path) -> Path:
    file = folder / "lineitem.parquet"
    if not file.exists():
        generator = Path(sys.executable).with_name("tpchgen-cli")
        options = ["--scale-factor=1", "--tables=lineitem", f"--output-dir={folder}"]
        subprocess.run([generator, "parquet", *options], check=True, stdout=sys.stderr)
    return file


def race(query: Query, readers: list[Reader]) -> dict[Reader, float]:
    """The median nanoseconds of each."""
    if len(answers := {reader(query) for reader in readers}) > 1:
        raise SystemExit(f"{query.label}: the readers disagree: {sorted(answers)}")
    samples: dict[Reader, list[int]] = {reader: [] for reader in readers}
    for block in range(BLOCKS):
        for reader in reversed(readers) if block % 2 else readers:
            start = time.perf_counter_ns()
            reader(query)
            samples[reader].append(time.perf_counter_ns() - start)
    return {reader: statistics.median(times) for reader, times in samples.items()}


def main() -> None:
    file = lineitem(Path(sys.argv[2]))
    rows = pq.read_metadata(file).num_rows
    bitsieve = bitsieve_reader(Path(sys.argv[1]), file)
    engines = peers(file)
    lines = []
    for query in QUERIES:
        print(query.label, file=sys.stderr)
        times = race(query, [bitsieve, *(reader for settings in engines.values() for reader in settings)])
        ours = times[bitsieve] / rows
        others = [min(times[reader] for reader in settings) / rows for settings in engines.values()]
        lines.append([query.label, f"{ours:.2f}", *(f"{other:.1f} ({other / ours:.1f}×)" for other in others)])
    print(table(["query", "bitsieve", *engines], lines))


main()
