"""Writes the results of a whole race into docs/."""

import platform
import re
import subprocess
from pathlib import Path

from . import chart, tables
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


def replace_sections(sections: dict[str, str]) -> None:
    """Each key names a pair of comments in the page, `<!-- key -->` and `<!-- end -->`."""
    page = DOCS / "performance.md"
    text = page.read_text(encoding="utf-8")
    for name, content in sections.items():
        before, opening, rest = text.partition(f"<!-- {name} -->\n")
        _, closing, after = rest.partition("<!-- end -->")
        if not closing:
            raise SystemExit(f"{page} has no section marked <!-- {name} -->")
        text = f"{before}{opening}{content.strip()}\n{closing}{after}"
    page.write_text(text, encoding="utf-8")


def write(results: Path) -> None:
    run = Run.load(results / "native.jsonl")
    on_avx2 = results / "avx2.jsonl"
    replace_sections(
        {
            "conditions": conditions(run),
            "cohorts": tables.cohorts(run, with_rivals=True),
            "call cost": tables.call_cost(run),
            "reading": tables.reading(run),
            "avx2": tables.on_avx2(Run.load(on_avx2)) if on_avx2.exists() else "",
            "itself": tables.cohorts(run, with_rivals=False),
            "one string": tables.one_string(run),
            "losses": tables.losses(run),
            "engines": (results / "engines.md").read_text(encoding="utf-8"),
        }
    )
    (DOCS / "performance").mkdir(exist_ok=True)
    (DOCS / "performance/cases.md").write_text(tables.every_case(run), encoding="utf-8")
    (DOCS / "performance/chart.svg").write_text(chart.draw(run, cpu()), encoding="utf-8")
    print("Wrote docs/performance.md, docs/performance/cases.md and docs/performance/chart.svg")
