"""Each reader scans a file to Arrow batches on one thread, and counts the rows. An engine has one for each setting."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from pathlib import Path

import datafusion
import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from bitsieve_parquet import Library

from .queries import Q6, Q12, Q14, Q19, Query

Reader = Callable[[Query], int]


def bitsieve_reader(library: Library, file: Path, part: int = 0, parts: int = 1) -> Reader:
    return lambda query: sum(map(len, library.scan(file, query.clause, query.columns, part, parts)))


def duckdb_reader(table: str, file: Path) -> Reader:
    connection = duckdb.connect(config={"threads": 1})
    connection.execute("SET parquet_metadata_cache = true; SET enable_progress_bar = false")
    connection.read_parquet(str(file)).create_view(table)

    def run(query: Query) -> int:
        result = connection.sql(query.sql())
        return int(result.fetchall()[0][0]) if query.columns == () else sum(map(len, result.to_arrow_reader(122_880)))

    return run


def polars_reader(table: str, file: Path, engine: str) -> Reader:
    context = pl.SQLContext({table: pl.scan_parquet(file)})

    def run(query: Query) -> int:
        # Its frames are Arrow's arrays already.
        frame = context.execute(query.sql()).collect(engine=engine)
        return int(frame.item() if query.columns == () else frame.height)

    return run


def datafusion_reader(table: str, file: Path, pushdown: str) -> Reader:
    config = datafusion.SessionConfig().with_target_partitions(1)
    config = config.set("datafusion.sql_parser.parse_float_as_decimal", "true")
    config = config.set("datafusion.execution.parquet.pushdown_filters", pushdown)
    config = config.set("datafusion.execution.parquet.reorder_filters", pushdown)
    context = datafusion.SessionContext(config)
    context.register_parquet(table, str(file))

    def run(query: Query) -> int:
        batches = (batch.to_pyarrow() for batch in context.sql(query.sql()).execute_stream())
        return sum(batch[0][0].as_py() if query.columns == () else len(batch) for batch in batches)

    return run


def pyarrow_filter(clause: str | None) -> pc.Expression | None:
    """pyarrow has no SQL."""

    def within(column: str, start: date, end: date) -> pc.Expression:
        return (pc.field(column) >= start) & (pc.field(column) < end)

    def between(column: str, low: str, high: str) -> pc.Expression:
        return (pc.field(column) >= Decimal(low)) & (pc.field(column) <= Decimal(high))

    year = date(1994, 1, 1), date(1995, 1, 1)
    shipped, committed, received = map(pc.field, ("l_shipdate", "l_commitdate", "l_receiptdate"))
    by_mail = pc.field("l_shipmode").isin(["MAIL", "SHIP"])
    by_air = pc.field("l_shipmode").isin(["AIR", "AIR REG"])
    return {
        None: None,
        Q6: within("l_shipdate", *year)
        & between("l_discount", "0.05", "0.07")
        & (pc.field("l_quantity") < Decimal(24)),
        Q12: by_mail & (committed < received) & (shipped < committed) & within("l_receiptdate", *year),
        Q14: within("l_shipdate", date(1995, 9, 1), date(1995, 10, 1)),
        Q19: by_air & (pc.field("l_shipinstruct") == "DELIVER IN PERSON") & between("l_quantity", "1", "30"),
        "l_shipdate <= DATE '1998-09-02'": shipped <= date(1998, 9, 2),
        "l_partkey = 123456": pc.field("l_partkey") == 123456,
        "l_comment LIKE '%special%requests%'": pc.match_like(pc.field("l_comment"), "%special%requests%"),
        "path LIKE '%.php%'": pc.match_like(pc.field("path"), "%.php%"),
        "agent ~ '(?i)curl|wget|python'": pc.match_substring_regex(pc.field("agent"), "(?i)curl|wget|python"),
    }[clause]


def pyarrow_reader(file: Path) -> Reader:
    # pyarrow cannot filter views, which some files' stored schemas ask for.
    fields = [it.with_type(pa.string()) if it.type == pa.string_view() else it for it in ds.dataset(file).schema]

    def run(query: Query) -> int:
        columns = None if query.columns is None else list(query.columns)
        dataset = ds.dataset(file, schema=pa.schema(fields))
        batches = dataset.to_batches(columns=columns, filter=pyarrow_filter(query.clause), use_threads=False)
        return sum(map(len, batches))

    return run


def peers(table: str, file: Path) -> dict[str, list[Reader]]:
    return {
        "Polars": [polars_reader(table, file, engine) for engine in ("in-memory", "streaming")],
        "DuckDB": [duckdb_reader(table, file)],
        "DataFusion": [datafusion_reader(table, file, pushdown) for pushdown in ("false", "true")],
        "pyarrow": [pyarrow_reader(file)],
    }
