"""The WHERE clauses, as trees that each engine translates."""

from dataclasses import dataclass
from datetime import date


@dataclass
class Column:
    name: str


Literal = int | str | date


@dataclass
class Compare:
    column: str
    op: str
    rhs: Column | Literal


@dataclass
class Like:
    column: str
    pattern: str
    ignore_case: bool = False


@dataclass
class In:
    column: str
    members: list[str]


@dataclass
class Not:
    term: "Clause"


@dataclass
class Join:
    op: str
    terms: list["Clause"]


Clause = Compare | Like | In | Not | Join


def all_of(*terms: Clause) -> Clause:
    return Join("AND", list(terms))


def between(column: str, low: int, high: int) -> Clause:
    return all_of(Compare(column, ">=", low), Compare(column, "<=", high))


def in_1994(column: str) -> Clause:
    return all_of(Compare(column, ">=", date(1994, 1, 1)), Compare(column, "<", date(1995, 1, 1)))


def q19_arm(brand: str, containers: list[str], quantity: int, size: int) -> Clause:
    return all_of(
        Compare("p_brand", "=", brand),
        In("p_container", containers),
        between("l_quantity", 100 * quantity, 100 * (quantity + 10)),
        between("p_size", 1, size),
    )


Q6 = all_of(in_1994("l_shipdate"), between("l_discount", 5, 7), Compare("l_quantity", "<", 2400))
Q12 = all_of(
    In("l_shipmode", ["MAIL", "SHIP"]),
    Compare("l_commitdate", "<", Column("l_receiptdate")),
    Compare("l_shipdate", "<", Column("l_commitdate")),
    in_1994("l_receiptdate"),
)
Q19_ARMS = [
    q19_arm("Brand#12", ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 1, 5),
    q19_arm("Brand#23", ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10, 10),
    q19_arm("Brand#34", ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 20, 15),
]
Q19 = all_of(
    In("l_shipmode", ["AIR", "AIR REG"]), Compare("l_shipinstruct", "=", "DELIVER IN PERSON"), Join("OR", Q19_ARMS)
)

CLAUSES: dict[str, Clause] = {
    "Q1": Compare("l_shipdate", "<=", date(1998, 9, 2)),
    "Q6": Q6,
    "Q12": Q12,
    "Q13": Not(Like("o_comment", "%special%requests%")),
    "Q19": Q19,
    "`l_commitdate < l_receiptdate`": Compare("l_commitdate", "<", Column("l_receiptdate")),
    "`l_shipmode = 'MAIL'`": Compare("l_shipmode", "=", "MAIL"),
    "`LIKE '%special%'`": Like("o_comment", "%special%"),
    "`LIKE '%spec_al%'`": Like("o_comment", "%spec_al%"),
    "`ILIKE '%SPECIAL%'`": Like("o_comment", "%SPECIAL%", ignore_case=True),
}
