"""Prints a Markdown table of nanoseconds a row. The argument is a folder for the generated data."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

os.environ["POLARS_MAX_THREADS"] = "1"  # Read when Polars is imported.

import duckdb

from report.tables import table

from .clauses import CLAUSES
from .library import bitsieve_engine
from .peers import ENGINES, Count

ROWS = 500_000
BLOCKS = 21


def load(folder: Path) -> Any:
    """The first rows of lineitem joined to part, with a comment of orders beside each. Decimals become hundredths."""
    if not all((folder / f"{name}.parquet").exists() for name in ("lineitem", "orders", "part")):
        generator = Path(sys.executable).with_name("tpchgen-cli")
        options = ["--scale-factor=1", "--tables=lineitem,orders,part", f"--output-dir={folder}"]
        subprocess.run([generator, "parquet", *options], check=True, stdout=sys.stderr)
    query = f"""
        SELECT l_shipdate, l_commitdate, l_receiptdate, l_shipmode, l_shipinstruct, p_brand, p_container, p_size,
               (100 * l_discount)::BIGINT AS l_discount, (100 * l_quantity)::BIGINT AS l_quantity, o_comment
        FROM (FROM read_parquet($lineitem) LIMIT {ROWS})
        POSITIONAL JOIN (SELECT o_comment FROM read_parquet($orders) LIMIT {ROWS})
        JOIN read_parquet($part) ON p_partkey = l_partkey
        ORDER BY l_orderkey, l_linenumber"""
    files = {name: str(folder / f"{name}.parquet") for name in ("lineitem", "orders", "part")}
    return duckdb.sql(query, params=files).to_arrow_table().combine_chunks()


def race(label: str, counts: list[Count]) -> list[float]:
    """The median time of each, in nanoseconds a row."""
    if len(answers := {count() for count in counts}) > 1:
        raise SystemExit(f"{label}: the engines disagree: {sorted(answers)}")
    samples: dict[Count, list[int]] = {count: [] for count in counts}
    for block in range(BLOCKS):
        for count in reversed(counts) if block % 2 else counts:
            start = time.perf_counter_ns()
            count()
            samples[count].append(time.perf_counter_ns() - start)
    return [statistics.median(times) / ROWS for times in samples.values()]


def main() -> None:
    data = load(Path(sys.argv[1]))
    engines = [make(data) for make in (bitsieve_engine, *ENGINES.values())]
    rows = []
    for label, clause in CLAUSES.items():
        print(label, file=sys.stderr)
        ours, *others = race(label, [engine(clause) for engine in engines])
        rows.append([label, f"{ours:.2f}", *(f"{other:.1f} ({other / ours:.1f}×)" for other in others)])
    print(table(["filter", "bitsieve", *ENGINES], rows))


main()
