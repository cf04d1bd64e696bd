"""Prints a race of two builds: this one's time over the baseline's, for each cohort."""

import json
from collections.abc import Iterator

from .results import Case, Estimate, read_cohorts, speedup

SLOWER = 1.02
"""A cohort has lost speed when it takes over this many times the baseline's time."""


def time_ratio(cases: list[Case]) -> Estimate:
    gain = speedup(cases)
    return Estimate(1 / gain.value, 1 / gain.high, 1 / gain.low)


def show(lines: Iterator[str], every_case: bool) -> None:
    header = next(lines, None)
    if header is None:
        return  # The race has said why it stopped.
    print(f"back end {json.loads(header)['backend']}; time over the baseline's; ! marks a cohort over {SLOWER}")
    print(f"  {'cohort':16} cases  {'time (95% interval)':20} worst case")
    for name, cases in read_cohorts(lines):
        if every_case:
            for case in cases:
                times = f"{case.per_call('bitsieve'):11,.0f} ns, was {case.per_call('baseline'):11,.0f}"
                print(f"    {1 / case.speedup:5.2f} {times}  {case.path}")
        ratio = time_ratio(cases)
        worst = min(cases, key=lambda case: case.speedup)
        mark = "!" if ratio.value > SLOWER else " "
        print(f"{mark} {name:16} {len(cases):5}  {ratio!s:20} {1 / worst.speedup:.2f} {worst.name}", flush=True)
