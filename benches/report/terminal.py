"""Prints each cohort as soon as the race has timed it."""

import json
from collections.abc import Iterator

from .results import Case, read_cohorts, read_ratio, speedup
from .targets import READ_TARGETS, TARGETS


def show(lines: Iterator[str], every_case: bool) -> None:
    header = next(lines, None)
    if header is None:
        return  # The race has said why it stopped.
    print(f"back end {json.loads(header)['backend']}; times are ns a call; ! marks a case under its target")
    seen: list[Case] = []
    for name, cases in read_cohorts(lines):
        target = TARGETS[name]
        width = max(len(case.path) for case in cases)
        if every_case:
            for case in cases:
                print("!" if case.speedup < (target.floor or 0) else " ", case.path.ljust(width), figures(case))
        worst = min(case.speedup for case in cases)
        print(
            f"== {name}: {speedup(cases)} x the best peer, worst {worst:.2f}, {read_ratio(cases).value:.2f} x read;",
            f"target {target}: {target.verdict(cases)}".removesuffix(": "),
            flush=True,
        )
        seen += cases
    for title, limit, covers in READ_TARGETS:
        if cases := list(filter(covers, seen)):
            print(f"== {title}: {read_ratio(cases)} x read; target {limit}")


def figures(case: Case) -> str:
    ours = case.per_call("bitsieve")
    peers = ", ".join(f"{peer} {case.per_call(peer):.0f}" for peer in sorted(case.peers, key=case.per_call))
    return (
        f"{ours:9.1f} {ours * case.calls / case.rows:7.3f}/row {case.hits / case.rows:4.0%} hit"
        f" {case.speedup:6.2f}x peer {case.read_ratio:6.2f}x read  {peers}"
    )
