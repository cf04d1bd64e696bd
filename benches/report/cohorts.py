"""What each cohort races, and against what."""

from collections.abc import Callable
from typing import NamedTuple

from .results import Case

LOST = 0.95
"""A case is lost when bitsieve runs at less than this times the speed of the best peer."""

LIBRARIES = "arrow-rs, Vortex"
ITSELF = "itself"
BY_HAND = "its own kernels, called by hand"


class Cohort(NamedTuple):
    title: str
    peers: str = LIBRARIES
    across: tuple[int, ...] = ()
    """The parts of a case's name, between slashes, that choose its column in the table of cases."""

    @property
    def has_rivals(self) -> bool:
        return self.peers not in (ITSELF, BY_HAND)


COHORTS = {
    "compare": Cohort("Comparisons", across=(3, 4)),
    "checked": Cohort("Checked arithmetic, BOOL ="),
    "contains": Cohort("Contains"),
    "views": Cohort("Contains on views and spans", across=(1,)),
    "like": Cohort("LIKE and ILIKE", across=(1,)),
    "affix": Cohort("Prefix, suffix, =, <, dictionaries", across=(1,)),
    "filter": Cohort("Five TPC-H filters", across=(2,)),
    "scans": Cohort("Clauses of real scans", BY_HAND),
    "tuned": Cohort("TPC-H filters in the worst order", BY_HAND),
    "evaluator": Cohort("An evaluator, against a plain run", ITSELF),
    "page-codes": Cohort("Packed codes to a mask", "parquet"),
    "page-decode": Cohort("Decoding 1% of a page, against all", f"{ITSELF}, parquet"),
    "pages": Cohort("Other pages, against decoding first", "parquet, then bitsieve"),
    "clauses": Cohort("Casts and functions", "arrow-rs"),
    "mixed": Cohort("A literal of another type, against the column's own", ITSELF),
    "regex": Cohort("Regular expressions", "regex, RE2"),
    "hyperscan": Cohort("Regular expressions", "Hyperscan"),
    "expressions": Cohort("Regular expressions of many kinds", "regex, RE2"),
    "lists": Cohort("Lists of up to 10,000 patterns", "hash set, aho-corasick, the ASCII rule", across=(3,)),
    "underscores": Cohort("LIKE with many _", "regex"),
    "between": Cohort("BETWEEN", across=(1, 2)),
    "in": Cohort("IN", "hash set, chained =, Vortex"),
    "joins": Cohort("A join's keys", "a bitmap, hash set or Bloom filter", across=(3,)),
    "joins-running": Cohort("Attached filters and continued scans", ITSELF),
    "compact": Cohort("Compaction", "arrow-rs"),
    "needles": Cohort("Any of many needles", "aho-corasick"),
    "searchers": Cohort("Contains", "StringZilla, memmem"),
    "byte": Cohort("One byte in one string", "byte loop, word loop, memchr", across=(1,)),
    "wide-compare": Cohort("Every type, operator and order", across=(1,)),
    "wide-shapes": Cohort("Small and unaligned batches", across=(2,)),
    "wide-large": Cohort("Columns of 64 MiB"),
    "wide-arithmetic": Cohort("Other arithmetic", across=(1,)),
    "wide-strings": Cohort("Unusual text", f"{LIBRARIES}, StringZilla, memmem"),
    "wide-filter": Cohort("Filters on other layouts", across=(2,)),
    "selection": Cohort("1% of rows selected, against all", ITSELF, across=(1,)),
    "scaling": Cohort("One long text, against ten tenths", ITSELF),
    "terms": Cohort("Many terms, against ten tenths", ITSELF),
    "list-steps": Cohort("A list, against it with one member fewer", ITSELF, across=(0,)),
    "noise": Cohort("The same call twice", ITSELF),
}

HEADLINE = ["compare", "contains", "like", "regex", "lists", "in", "clauses", "filter", "page-codes", "compact"]
"""The cohorts of the table and the chart in docs/performance.md."""


class ReadGroup(NamedTuple):
    """Cases that must look at every byte, so that the read loop is their limit."""

    title: str
    covers: Callable[[Case], bool]


def _is_large_comparison(case: Case) -> bool:
    return case.cohort in ("compare", "wide-compare", "wide-shapes", "wide-large") and case.rows >= 8192


def _is_rare_search(case: Case) -> bool:
    offset_bytes = 4
    long_rows = case.bytes / case.rows >= 30 + offset_bytes
    return case.cohort in ("contains", "views", "wide-strings") and long_rows and case.hits <= case.rows / 100


READ_GROUPS = [
    ReadGroup("Comparisons of 8,192 rows or more", _is_large_comparison),
    ReadGroup("Contains that hits at most 1% of rows of 30 bytes or more", _is_rare_search),
]
