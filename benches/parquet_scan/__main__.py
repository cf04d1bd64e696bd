"""Prints Markdown tables of nanoseconds a row, and then the gain from a second thread and the memory of a scan."""

import argparse
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

os.environ["POLARS_MAX_THREADS"] = "1"  # Read when Polars is imported.
os.environ["TOKIO_WORKER_THREADS"] = "1"  # DataFusion's.
# Engines have helper threads beside the one that computes, so everything is kept to one core.
CORES = os.sched_getaffinity(0)
os.sched_setaffinity(0, {max(CORES)})

import pyarrow.parquet as pq  # noqa: E402
from bitsieve_parquet import Library  # noqa: E402

from report.tables import table  # noqa: E402

from .files import WRITERS, file_of, generate_lineitem  # noqa: E402
from .queries import OTHERS, SCANS, Query  # noqa: E402
from .readers import Reader, bitsieve_reader, peers  # noqa: E402

# A reader whose first run takes this many times as long as the best engine's is not timed again.
HOPELESS = 1.6


def timed(run: Callable[[], int]) -> tuple[int, int]:
    start = time.perf_counter_ns()
    return run(), time.perf_counter_ns() - start


def race(query: Query, ours: Reader, others: list[Reader], blocks: int) -> dict[Reader, float]:
    """The median nanoseconds of each."""
    first = {reader: timed(partial(reader, query)) for reader in [ours, *others]}
    if len(answers := {rows for rows, _ in first.values()}) > 1:
        raise SystemExit(f"{query.label}: the readers disagree: {sorted(answers)}")
    best = min(first[reader][1] for reader in others)
    readers = [ours, *(reader for reader in others if first[reader][1] < HOPELESS * best)]
    samples: dict[Reader, list[int]] = {reader: [] for reader in first}
    for block in range(blocks):
        for reader in reversed(readers) if block % 2 else readers:
            samples[reader].append(timed(partial(reader, query))[1])
    return {reader: statistics.median(times or [first[reader][1]]) for reader, times in samples.items()}


def floor(built: Path, file: Path, query: Query) -> float:
    """The nanoseconds that reading and decompressing take within the scan."""
    columns = ["*"] if query.columns is None else query.columns
    return float(subprocess.check_output([built / "examples/floor", file, query.clause or "true", *columns]))


def race_writer(writer: str, queries: list[Query], options: argparse.Namespace, library: Library) -> None:
    lines, gains, names = [], [], []
    for query in queries:
        if not (file := file_of(query.table, writer, options.data)):
            print(f"{query.label}: there is no such file from {writer}, or ACCESS_LOG is not set", file=sys.stderr)
            continue
        rows = pq.read_metadata(file).num_rows
        ours = bitsieve_reader(library, file)
        engines = {name: it for name, it in peers(query.table, file).items() if re.search(options.engines, name)}
        times = race(query, ours, [reader for settings in engines.values() for reader in settings], options.blocks)
        others = [min(times[reader] for reader in settings) for settings in engines.values()]
        gain = min(others) / times[ours]
        gains += [gain] * (query in SCANS)
        names = list(engines)
        figures = [*others, floor(options.built, file, query), times[ours]]
        lines.append([query.label, *(f"{figure / rows:.1f}" for figure in figures), f"{gain:.2f}×"])
        print(writer, *lines[-1], file=sys.stderr)
    print(f"\nFiles from {writer}:\n\n{table(['scan', *names, 'floor', 'bitsieve', 'over the best'], lines)}")
    if gains:
        print(f"\nThe geometric mean of the first {len(gains)} is {statistics.geometric_mean(gains):.2f}×.")


def race_threads(library: Library, file: Path, blocks: int) -> None:
    os.sched_setaffinity(0, CORES)
    with ThreadPoolExecutor(2) as pool:

        def divided(parts: int) -> Reader:
            return lambda query: sum(
                pool.map(lambda part: bitsieve_reader(library, file, part, parts)(query), range(parts))
            )

        one, two = divided(1), divided(2)
        races = [race(query, two, [one], blocks) for query in SCANS if query.table == "lineitem"]
    gain = statistics.geometric_mean(times[one] / times[two] for times in races)
    print(f"\nTwo threads are {gain:.2f}× as fast as one.")


def measure_memory(built: Path, file: Path) -> None:
    """GNU time, since a child of this process would start with its peak."""
    command = ["time", "--format=%M", built / "bitsieve", file, "--threads=1", "--format=arrow"]
    peak = subprocess.run([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True).stderr
    print(f"\nEvery column of {file.stat().st_size / 1e6:.0f} MB takes {int(peak) / 1024:.0f} MiB at its peak.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/run parquet", description=__doc__)
    parser.add_argument("--built", type=Path, required=True, help="the folder of the library and the command")
    parser.add_argument("--data", type=Path, required=True, help="a folder for the files")
    parser.add_argument(
        "--only", default="", help="a regular expression for WRITER/SCAN, threads, memory/1 or memory/10"
    )
    parser.add_argument("--engines", default="", help="a regular expression for the engines")
    parser.add_argument("--blocks", type=int, default=5)
    options = parser.parse_args()
    library = Library(options.built / "libbitsieve_parquet.so")
    for writer in WRITERS:
        if queries := [query for query in SCANS + OTHERS if re.search(options.only, f"{writer}/{query.label}")]:
            race_writer(writer, queries, options, library)
    if re.search(options.only, "threads"):
        race_threads(library, generate_lineitem(options.data, 1), options.blocks)
    for scale in (1, 10):
        if re.search(options.only, f"memory/{scale}"):
            measure_memory(options.built, generate_lineitem(options.data, scale))


main()
