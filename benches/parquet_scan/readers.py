"""Each reader runs a query on the file with one thread. One that has a choice of settings offers each."""

import os
import subprocess
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path

os.environ["POLARS_MAX_THREADS"] = "1"  # Read when Polars is imported.
os.environ["TOKIO_WORKER_THREADS"] = "1"  # DataFusion's.

import datafusion
import duckdb
import polars as pl

from .queries import Query

Reader = Callable[[Query], Decimal]


def bitsieve_reader(program: Path, file: Path) -> Reader:
    process = subprocess.Popen([program, file], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def run(query: Query) -> Decimal:
        assert process.stdin and process.stdout
        print("revenue" if query.is_revenue else "count", query.clause, file=process.stdin, flush=True)
        if not (answer := process.stdout.readline()):
            raise SystemExit(f"{program} failed on {query.label}")
        return Decimal(answer)

    return run


def duckdb_reader(file: Path) -> Reader:
    connection = duckdb.connect(config={"threads": 1})
    connection.execute("SET parquet_metadata_cache = true")
    connection.read_parquet(str(file)).create_view("lineitem")
    return lambda query: Decimal(connection.execute(query.sql("lineitem")).fetchall()[0][0])


def polars_reader(file: Path, engine: str) -> Reader:
    context = pl.SQLContext(lineitem=pl.scan_parquet(file))
    return lambda query: Decimal(context.execute(query.sql("lineitem")).collect(engine=engine).item())


def datafusion_reader(file: Path, pushdown: str) -> Reader:
    config = datafusion.SessionConfig().with_target_partitions(1)
    config = config.set("datafusion.sql_parser.parse_float_as_decimal", "true")
    config = config.set("datafusion.execution.parquet.pushdown_filters", pushdown)
    config = config.set("datafusion.execution.parquet.reorder_filters", pushdown)
    context = datafusion.SessionContext(config)
    context.register_parquet("lineitem", str(file))
    return lambda query: Decimal(context.sql(query.sql("lineitem")).collect()[0][0][0].as_py())


def peers(file: Path) -> dict[str, list[Reader]]:
    return {
        f"DuckDB {duckdb.__version__}": [duckdb_reader(file)],
        f"Polars {pl.__version__}": [polars_reader(file, engine) for engine in ("in-memory", "streaming")],
        f"DataFusion {datafusion.__version__}": [datafusion_reader(file, pushdown) for pushdown in ("false", "true")],
    }
