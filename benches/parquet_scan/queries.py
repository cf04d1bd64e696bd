"""The scans. Those of TPC-H have a query's filter as far as it tests lineitem alone, and the columns that it needs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Query:
    label: str
    table: str
    clause: str | None
    columns: tuple[str, ...] | None
    """None is every column, and none is count(*)."""

    def sql(self) -> str:
        columns = "*" if self.columns is None else ", ".join(self.columns) or "count(*)"
        return f"SELECT {columns} FROM {self.table}" + (f" WHERE {self.clause}" if self.clause else "")


def lineitem(label: str, clause: str | None, columns: str | None) -> Query:
    return Query(label, "lineitem", clause, None if columns is None else tuple(f"l_{name}" for name in columns.split()))


Q6 = (
    "l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'"
    " AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24"
)
Q12 = (
    "l_shipmode IN ('MAIL', 'SHIP') AND l_commitdate < l_receiptdate AND l_shipdate < l_commitdate"
    " AND l_receiptdate >= DATE '1994-01-01' AND l_receiptdate < DATE '1995-01-01'"
)
Q14 = "l_shipdate >= DATE '1995-09-01' AND l_shipdate < DATE '1995-10-01'"
Q19 = "l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON' AND l_quantity BETWEEN 1 AND 30"

SCANS = [
    lineitem("Q6", Q6, "extendedprice discount"),
    lineitem("Q12", Q12, "orderkey shipmode"),
    lineitem("Q14", Q14, "partkey extendedprice discount"),
    lineitem("Q19", Q19, "partkey quantity extendedprice discount"),
    lineitem("Q1", "l_shipdate <= DATE '1998-09-02'", "returnflag linestatus quantity extendedprice discount tax"),
    lineitem("one part", "l_partkey = 123456", None),
    lineitem("comment", "l_comment LIKE '%special%requests%'", "orderkey linenumber comment"),
    Query("log path", "log", "path LIKE '%.php%'", None),
    Query("log agent", "log", "agent ~ '(?i)curl|wget|python'", ("ip", "path", "agent")),
]
OTHERS = [
    lineitem("no filter", None, None),
    lineitem("count Q6", Q6, ""),
    lineitem("count Q12", Q12, ""),
    lineitem("count Q19", Q19, ""),
]
