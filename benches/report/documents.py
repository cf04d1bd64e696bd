"""Writes the results of a whole race into docs/."""

import platform
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from . import chart, tables
from .cohorts import COHORTS, HEADLINE
from .results import Run

DOCS = Path(__file__).resolve().parents[2] / "docs"


def cpu() -> str:
    described = subprocess.run(["sh", "-c", "LC_ALL=C lscpu"], capture_output=True, text=True, check=False).stdout
    model = re.search(r"^Model name:\s*(.+)", described, re.MULTILINE)
    return re.sub(r"\((R|TM)\)", "", model[1]) if model else platform.machine()


def conditions(run: Run) -> str:
    rustc = subprocess.run(["rustc", "--version"], capture_output=True, text=True, check=True).stdout.split()[1]
    log = "with" if run.has_log else "without"
    return (
        f"Measured on one core of {cpu()} ({platform.system()} {platform.machine()}), on the `{run.backend}` back "
        f"end,\nbuilt by Rust {rustc}, {log} the cases on a web server's log."
    )


def replace_sections(page: Path, sections: dict[str, str]) -> None:
    """Each key names a pair of comments in the page, `<!-- key -->` and `<!-- end -->`."""
    text = page.read_text(encoding="utf-8")
    for name, content in sections.items():
        before, opening, rest = text.partition(f"<!-- {name} -->\n")
        _, closing, after = rest.partition("<!-- end -->")
        if not closing:
            raise SystemExit(f"{page} has no section marked <!-- {name} -->")
        text = f"{before}{opening}{content.strip()}\n{closing}{after}"
    page.write_text(text, encoding="utf-8")


def details(run: Run, results: Path) -> Iterator[str]:
    """The paragraphs of cases.md."""
    yield "# The whole race"
    yield (
        "`make bench` writes this page. [Performance](../performance.md) has the main cohorts, the machine and the\n"
        "method. A speed-up is the time of a case's fastest peer over bitsieve's."
    )
    yield "## The other cohorts"
    yield tables.cohorts(run, (name for name, cohort in COHORTS.items() if cohort.has_rivals and name not in HEADLINE))
    yield tables.call_cost(run)
    if (results / "avx2.jsonl").exists():
        yield "## On AVX2"
        yield "These cohorts ran again on the `avx2` back end. The peers still used AVX-512."
        yield tables.cohorts(Run.load(results / "avx2.jsonl"), COHORTS)
    yield "## Where it loses"
    yield tables.losses(run)
    yield "## Against itself"
    yield "A filter beside the best calls by hand, and how costs grow. Over 1, the thing named first is faster."
    yield tables.cohorts(run, (name for name, cohort in COHORTS.items() if not cohort.has_rivals))
    yield "## Against reading the bytes"
    yield "The read loop only loads a case's input, which is the limit for a kernel that must look at every byte."
    yield tables.reading(run)
    yield "## Against whole engines"
    yield (
        "Nanoseconds a row to count the rows that pass, on one thread, with the time over bitsieve's in brackets. The\n"
        "table has 500,000 rows of TPC-H, in memory in each engine's own form. Everything is called from Python. An\n"
        "engine's time includes planning the query and bitsieve's doesn't."
    )
    yield (results / "engines.md").read_text(encoding="utf-8").strip()
    yield "## One byte in one string"
    yield (
        "Nanoseconds to find that a byte is absent. The loops are inlined, while `bsv_contains_byte` and `memchr` pay\n"
        "for a call into a shared library. `bsv_contains_byte_inline` makes that call only for long strings."
    )
    yield tables.one_string(run)
    yield "## Every case"
    yield "Each cell has the speed-up, in bold if the case is lost, and bitsieve's nanoseconds a call."
    for name, cohort in COHORTS.items():
        if name in run.cohorts:
            yield f"### {name}"
            yield tables.grid(run.cohorts[name], cohort.across)


def write(results: Path) -> None:
    run = Run.load(results / "native.jsonl")
    replace_sections(DOCS / "performance.md", {"conditions": conditions(run), "cohorts": tables.cohorts(run, HEADLINE)})
    (DOCS / "performance/cases.md").write_text("\n\n".join(details(run, results)) + "\n", encoding="utf-8")
    (DOCS / "performance/chart.svg").write_text(chart.draw(run, cpu()), encoding="utf-8")
    print("Wrote docs/performance.md, docs/performance/cases.md and docs/performance/chart.svg")
