"""The Markdown tables of docs/performance.md and docs/performance/cases.md."""

import statistics
from collections.abc import Iterable, Sequence

from .cohorts import COHORTS, LOST, READ_GROUPS
from .results import Case, Run, read_ratio, speedup


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(map(table_line, lines))


def table_line(cells: Sequence[str]) -> str:
    # A bar ends a cell even inside backticks, and regular expressions have bars.
    escaped = [cell.replace("|", r"\|") for cell in cells]
    return "| " + " | ".join(escaped) + " |"


def nanoseconds(time: float) -> str:
    return f"{time:,.1f}" if time < 100 else f"{time:,.0f}"


def cohorts(run: Run, names: Iterable[str]) -> str:
    header = ["cohort", "what", "against", "cases", "speed-up (95% interval)", "worst case"]
    rows = []
    for name in names:
        if cases := run.cohorts.get(name):
            figures = [str(len(cases)), str(speedup(cases)), f"{min(case.speedup for case in cases):.2f}"]
            rows.append([f"`{name}`", COHORTS[name].title, COHORTS[name].peers, *figures])
    return table(header, rows)


def reading(run: Run) -> str:
    rows = []
    for title, covers in READ_GROUPS:
        cases = list(filter(covers, run.cases))
        ratio, worst = read_ratio(cases), max(cases, key=lambda case: case.read_ratio)
        worst_text = f"{worst.read_ratio:.2f}, `{worst.path}`"
        rows.append([title, str(len(cases)), str(ratio), worst_text])
    return table(["what", "cases", "time over the read loop's", "worst case"], rows)


def call_cost(run: Run) -> str:
    cases = [case for case in run.cohorts["compare"] if case.rows == 64]

    def median(contender: str) -> str:
        return nanoseconds(statistics.median(case.per_call(contender) for case in cases))

    peers = " and ".join(f"{peer} takes {median(peer)} ns" for peer in cases[0].peers)
    return (
        f"A comparison of 64 rows, with all its checks, takes {median('bitsieve')} ns (the median of {len(cases)} "
        f"cases).\nFor the same comparisons, {peers}."
    )


def one_string(run: Run) -> str:
    cases = [case for case in run.cohorts["byte"] if case.name.endswith("/absent")]
    names = ["bitsieve", *cases[0].peers]
    rows = ([case.name.split("/")[0], *(nanoseconds(case.per_call(n) / case.rows) for n in names)] for case in cases)
    return table(["bytes", *names], rows)


def losses(run: Run) -> str:
    def row(case: Case) -> list[str]:
        return [f"`{case.path}`", nanoseconds(case.per_call("bitsieve")), case.best_peer, f"{case.speedup:.2f}"]

    raced = [case for case in run.cases if COHORTS[case.cohort].has_rivals]
    lost = sorted((case for case in raced if case.speedup < LOST), key=lambda case: case.speedup)
    summary = f"{len(lost)} of the {len(raced):,} cases that have a peer run at less than {LOST} of its speed."
    header = ["case", "ns a call", "best peer", "speed-up"]
    return f"{summary}\n\n{table(header, map(row, lost))}" if lost else summary


def grid(cohort: list[Case], across: tuple[int, ...]) -> str:
    """A cell for each case. The parts of its name that lie `across` choose its column, and the others its row."""
    cells: dict[str, dict[str, str]] = {}
    for case in cohort:
        parts = case.name.split("/")
        row = "/".join(part for index, part in enumerate(parts) if index not in across)
        column = "/".join(part for index, part in enumerate(parts) if index in across)
        ratio = f"**{case.speedup:.2f}**" if case.speedup < LOST else f"{case.speedup:.2f}"
        cells.setdefault(row, {})[column] = f"{ratio} ({nanoseconds(case.per_call('bitsieve'))})"
    columns = list(dict.fromkeys(column for row in cells.values() for column in row))
    rows = ([f"`{name}`", *(row.get(column, "") for column in columns)] for name, row in cells.items())
    return table(["case", *(column or "speed-up (ns)" for column in columns)], rows)
