"""The filters of three TPC-H queries, as far as they test lineitem alone, and the whole of one of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Query:
    label: str
    clause: str
    is_revenue: bool = False

    def sql(self, table: str) -> str:
        aggregate = "sum(l_extendedprice * l_discount)" if self.is_revenue else "count(*)"
        return f"SELECT {aggregate} FROM {table} WHERE {self.clause}"


Q6 = (
    "l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'"
    " AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24"
)
Q12 = (
    "l_shipmode IN ('MAIL', 'SHIP') AND l_commitdate < l_receiptdate AND l_shipdate < l_commitdate"
    " AND l_receiptdate >= DATE '1994-01-01' AND l_receiptdate < DATE '1995-01-01'"
)
Q19 = "l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON' AND l_quantity BETWEEN 1 AND 30"

QUERIES = [
    Query("Q6's filter", Q6),
    Query("Q12's filter", Q12),
    Query("Q19's filter", Q19),
    Query("the whole of Q6", Q6, is_revenue=True),
]
