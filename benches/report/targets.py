"""What each cohort should reach."""

from collections.abc import Callable
from typing import NamedTuple

from .results import Case, speedup

LOST = 0.95
"""A case is lost when bitsieve runs at less than this times the speed of the best peer."""

LIBRARIES = "arrow-rs, Vortex"
ITSELF = "itself"


class Target(NamedTuple):
    title: str
    peers: str = LIBRARIES
    mean: float | None = None
    """The least geometric mean of the speed-ups."""
    floor: float | None = LOST
    """The least speed-up of any case."""

    def __str__(self) -> str:
        parts = [f"mean {self.mean:g}" if self.mean else "", f"each {self.floor:g}" if self.floor else ""]
        return ", ".join(filter(None, parts)) or "none"

    def verdict(self, cases: list[Case]) -> str:
        if not self.mean and not self.floor:
            return ""
        faults = []
        if self.mean and speedup(cases).value < self.mean:
            faults.append("mean")
        if under := sum(case.speedup < (self.floor or 0) for case in cases):
            faults.append(f"{under} of {len(cases)} cases")
        return "missed: " + ", ".join(faults) if faults else "met"


TARGETS = {
    "compare": Target("Comparisons", mean=2.5),
    "checked": Target("Checked arithmetic, BOOL ="),
    "contains": Target("Contains", mean=5, floor=2),
    "views": Target("Contains on views and spans", mean=4),
    "like": Target("LIKE and ILIKE", mean=6, floor=2),
    "affix": Target("Prefix, suffix, =, <, dictionaries", mean=1.5),
    "filter": Target("Five TPC-H filters", mean=3, floor=1.2),
    "between": Target("BETWEEN", mean=1.7),
    "in": Target("IN", "hash set, chained =, Vortex", mean=2),
    "compact": Target("Compaction", "arrow-rs", mean=1.5),
    "needles": Target("Any of many needles", "aho-corasick"),
    "searchers": Target("Contains", "StringZilla, memmem"),
    "byte": Target("One byte in one string", "byte loop, word loop, memchr", floor=None),
    "wide-compare": Target("Every type, operator and order"),
    "wide-shapes": Target("Small and unaligned batches"),
    "wide-large": Target("Columns of 64 MiB"),
    "wide-arithmetic": Target("Other arithmetic"),
    "wide-strings": Target("Unusual text", f"{LIBRARIES}, StringZilla, memmem"),
    "wide-filter": Target("Filters on other layouts"),
    "selection": Target("1% of rows selected, against all", ITSELF, floor=5),
    "scaling": Target("One long text, against ten tenths", ITSELF, floor=0.8),
    "noise": Target("The same call twice", ITSELF, floor=None),
}


class ReadTarget(NamedTuple):
    """The most that some cases may take, as a geometric mean of their times over the read loop's."""

    title: str
    limit: float
    covers: Callable[[Case], bool]


def _is_large_comparison(case: Case) -> bool:
    return case.cohort in ("compare", "wide-compare", "wide-shapes", "wide-large") and case.rows >= 8192


def _is_rare_search(case: Case) -> bool:
    offset_bytes = 4
    long_rows = case.bytes / case.rows >= 30 + offset_bytes
    return case.cohort in ("contains", "views", "wide-strings") and long_rows and case.hits <= case.rows / 100


READ_TARGETS = [
    ReadTarget("Comparisons of 8,192 rows or more", 1.25, _is_large_comparison),
    ReadTarget("Contains that hits at most 1% of rows of 30 bytes or more", 1.5, _is_rare_search),
]
