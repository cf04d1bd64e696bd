"""Prints each cohort as soon as the race has timed it."""

import json
from collections.abc import Iterator

from .cohorts import LOST, READ_GROUPS
from .results import Case, read_cohorts, read_ratio, speedup


def show(lines: Iterator[str], every_case: bool) -> None:
    header = next(lines, None)
    if header is None:
        return  # The race has said why it stopped.
    print(f"back end {json.loads(header)['backend']}; times are ns a call; ! marks a lost case")
    seen: list[Case] = []
    for name, cases in read_cohorts(lines):
        width = max(len(case.path) for case in cases)
        if every_case:
            for case in cases:
                print("!" if case.speedup < LOST else " ", case.path.ljust(width), figures(case))
        worst = min(case.speedup for case in cases)
        print(
            f"== {name}: {speedup(cases)} x the best peer, worst {worst:.2f}, {read_ratio(cases).value:.2f} x read",
            flush=True,
        )
        seen += cases
    for title, covers in READ_GROUPS:
        if cases := list(filter(covers, seen)):
            print(f"== {title}: {read_ratio(cases)} x read")


def figures(case: Case) -> str:
    ours = case.per_call("bitsieve")
    peers = ", ".join(f"{peer} {case.per_call(peer):.0f}" for peer in sorted(case.peers, key=case.per_call))
    return (
        f"{ours:9.1f} {ours * case.calls / case.rows:7.3f}/row {case.hits / case.rows:4.0%} hit"
        f" {case.speedup:6.2f}x peer {case.read_ratio:6.2f}x read  {peers}"
    )
