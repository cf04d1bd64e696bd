"""The race's samples, and the statistics over them."""

import json
import random
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

RESAMPLES = 2000


@dataclass
class Case:
    cohort: str
    name: str
    rows: int
    calls: int
    bytes: int
    hits: int
    ns: dict[str, list[float]]
    """For each contender, the time of one pass over all the batches, in each block."""

    @property
    def path(self) -> str:
        return f"{self.cohort}/{self.name}"

    @property
    def peers(self) -> list[str]:
        return [name for name in self.ns if name not in ("bitsieve", "read")]

    def per_call(self, contender: str) -> float:
        return statistics.median(self.ns[contender]) / self.calls

    @cached_property
    def best_peer(self) -> str:
        return min(self.peers, key=self.per_call)

    @cached_property
    def speedups(self) -> list[float]:
        """The best peer's time over bitsieve's, in each block."""
        return [peer / ours for peer, ours in zip(self.ns[self.best_peer], self.ns["bitsieve"], strict=True)]

    @cached_property
    def read_ratios(self) -> list[float]:
        """bitsieve's time over the read loop's, in each block."""
        return [ours / read for ours, read in zip(self.ns["bitsieve"], self.ns["read"], strict=True)]

    @cached_property
    def speedup(self) -> float:
        return statistics.median(self.speedups)

    @cached_property
    def read_ratio(self) -> float:
        return statistics.median(self.read_ratios)


@dataclass
class Run:
    backend: str
    has_log: bool
    cohorts: dict[str, list[Case]]

    @property
    def cases(self) -> list[Case]:
        return [case for cases in self.cohorts.values() for case in cases]

    @staticmethod
    def load(path: Path) -> "Run":
        header, *lines = path.read_text(encoding="utf-8").splitlines()
        facts: dict[str, Any] = json.loads(header)
        return Run(facts["backend"], facts["log"], dict(read_cohorts(lines)))


def read_cohorts(lines: Iterable[str]) -> Iterator[tuple[str, list[Case]]]:
    for line in lines:
        record = json.loads(line)
        yield record["cohort"], [Case(record["cohort"], **case) for case in record["cases"]]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


def estimate(ratios: Iterable[Sequence[float]]) -> Estimate:
    """The geometric mean over the cases in each block, then its median, with a bootstrapped 95% interval."""
    blocks = [statistics.geometric_mean(block) for block in zip(*ratios, strict=True)]
    rng = random.Random(0)
    medians = [statistics.median(rng.choices(blocks, k=len(blocks))) for _ in range(RESAMPLES)]
    low, *_, high = statistics.quantiles(medians, n=40)
    return Estimate(statistics.median(blocks), low, high)


def speedup(cases: Iterable[Case]) -> Estimate:
    return estimate(case.speedups for case in cases)


def read_ratio(cases: Iterable[Case]) -> Estimate:
    return estimate(case.read_ratios for case in cases)
