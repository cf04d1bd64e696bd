"""Each engine holds the table in its own form, and counts the rows that a clause keeps."""

import operator
from collections.abc import Callable
from datetime import date
from functools import reduce
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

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


def duckdb_engine(table: Any) -> Engine:
    connection = duckdb.connect(config={"threads": 1})
    connection.from_arrow(table).create("t")

    def sql(clause: Clause) -> str:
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

    def prepare(clause: Clause) -> Count:
        query = f"SELECT count(*) FROM t WHERE {sql(clause)}"
        return lambda: int(connection.execute(query).fetchall()[0][0])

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
    f"Polars {pl.__version__}": polars_engine,
    f"Arrow C++ {pa.__version__}": arrow_engine,
}
