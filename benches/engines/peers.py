"""Each engine holds the table in its own form, and counts the rows that a clause keeps."""

import operator
import tempfile
from collections.abc import Callable
from datetime import date
from functools import reduce
from typing import Any

import chdb.session
import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from .clauses import Clause, Column, Compare, In, Join, Like, Not

Count = Callable[[], int]
Engine = Callable[[Clause], Count]

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">=": operator.ge,
    "AND": operator.and_,
    "OR": operator.or_,
}


def sql(clause: Clause) -> str:
    """DuckDB and ClickHouse read the same text."""
    match clause:
        case Compare(column, op, Column(name)):
            return f"{column} {op} {name}"
        case Compare(column, op, value):
            return f"{column} {op} " + (f"DATE '{value}'" if isinstance(value, date) else repr(value))
        case Like(column, pattern, ignore_case):
            return f"{column} {'ILIKE' if ignore_case else 'LIKE'} {pattern!r}"
        case In(column, members):
            return f"{column} IN {tuple(members)}"
        case Not(term):
            return f"NOT ({sql(term)})"
        case Join(op, terms):
            return "(" + f" {op} ".join(map(sql, terms)) + ")"


def duckdb_engine(table: Any) -> Engine:
    connection = duckdb.connect(config={"threads": 1})
    connection.from_arrow(table).create("t")

    def prepare(clause: Clause) -> Count:
        query = f"SELECT count(*) FROM t WHERE {sql(clause)}"
        return lambda: int(connection.execute(query).fetchall()[0][0])

    return prepare


def clickhouse_engine(table: Any) -> Engine:
    """An uncompressed table in memory. No column holds a null, so none is declared Nullable, which would be slower."""
    session = chdb.session.Session()
    session.query("SET max_threads = 1, schema_inference_make_columns_nullable = 0")
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/table.parquet"
        pq.write_table(table, path)
        session.query("CREATE TABLE t ENGINE = Memory AS SELECT * FROM file({path:String})", params={"path": path})

    def prepare(clause: Clause) -> Count:
        query = f"SELECT count() FROM t WHERE {sql(clause)}"
        return lambda: int(session.query(query, "CSV").bytes())

    return prepare


def expression(clause: Clause, column_of: Callable[[str], Any], like: Callable[..., Any], is_in: str) -> Any:
    """Polars and pyarrow build expressions with the same operators."""
    match clause:
        case Compare(column, op, rhs):
            return OPERATORS[op](column_of(column), column_of(rhs.name) if isinstance(rhs, Column) else rhs)
        case Like(column, pattern, ignore_case):
            return like(column_of(column), pattern, ignore_case=ignore_case)
        case In(column, members):
            return getattr(column_of(column), is_in)(members)
        case Not(term):
            return ~expression(term, column_of, like, is_in)
        case Join(op, terms):
            return reduce(OPERATORS[op], (expression(term, column_of, like, is_in) for term in terms))


def polars_engine(table: Any) -> Engine:
    frame = pl.DataFrame(table).rechunk().lazy()

    def like(column: Any, pattern: str, ignore_case: bool) -> Any:
        # Polars has no LIKE. These patterns all begin and end with a `%`.
        inner = pattern.strip("%")
        if inner.isalpha() and not ignore_case:
            return column.str.contains(inner, literal=True)
        return column.str.contains(("(?is)" if ignore_case else "(?s)") + inner.replace("%", ".*").replace("_", "."))

    def prepare(clause: Clause) -> Count:
        query = frame.select(expression(clause, pl.col, like, "is_in").sum())
        return lambda: int(query.collect().item())

    return prepare


def arrow_engine(table: Any) -> Engine:
    dataset = ds.dataset(table)

    def prepare(clause: Clause) -> Count:
        condition = expression(clause, pc.field, pc.match_like, "isin")
        return lambda: int(dataset.count_rows(filter=condition, use_threads=False))

    return prepare


ENGINES: dict[str, Callable[[Any], Engine]] = {
    f"DuckDB {duckdb.__version__}": duckdb_engine,
    f"ClickHouse {chdb.engine_version}": clickhouse_engine,
    f"Polars {pl.__version__}": polars_engine,
    f"Arrow C++ {pa.__version__}": arrow_engine,
}
