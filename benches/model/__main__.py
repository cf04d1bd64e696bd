"""Prints a Markdown table for each library, and leaves a listing of each loop in the folder."""

import argparse
import re
from pathlib import Path

from report.tables import table

from .loop import Loop, measure
from .trace import AVX512, NEON, Driver, Machine, llvm

NUMBER_ROWS, STRING_ROWS, PAGE_ROWS = 2048, 512, 4096
CODE_BITS = [3, 8, 10, 12, 17]
PATTERNS = [("like", "%@%"), ("like", "%x%"), ("like", "%special%"), ("ilike", "%special%")]


def model(machine: Machine, library: Path, folder: Path) -> str:
    driver = Driver(machine, library, folder)

    def run(rows: int, *arguments: str) -> Loop:
        loop = measure(driver, rows, list(arguments))
        name = re.sub(r"[^\w@]+", "-", " ".join([machine.backend, *arguments])).rstrip("-")
        (folder / f"{name}.txt").write_text(loop.listing, encoding="utf-8")
        return loop

    def cells(loop: Loop) -> list[str]:
        counts = [f"{loop.instructions:.0f}", f"{loop.vector:.0f}", f"{loop.stack:.1f}", f"{loop.calls:.1f}"]
        return [*counts, f"{loop.cycles:.1f}"]

    rows = []
    for shape in ("pair", "constant"):
        for number in ("i64", "u64", "f64", "u8"):
            ours, baseline = (run(NUMBER_ROWS, side, number, shape) for side in ("bitsieve", "baseline"))
            ratio = ours.cycles / baseline.cycles
            rows.append([f"{number} {shape}", *cells(ours), f"{baseline.cycles:.1f}", f"{ratio:.2f}"])
    for kind, pattern in PATTERNS:
        rows.append([f"`{kind.upper()} '{pattern}'`", *cells(run(STRING_ROWS, kind, pattern)), "", ""])
    for bits in CODE_BITS:
        rows.append([f"{bits}-bit codes", *cells(run(PAGE_ROWS, "codes", str(bits))), "", ""])
    header = ["instructions", "vector", "stack accesses", "calls", "cycles", "shift-and-or", "ratio"]
    return table([f"`{machine.backend}` on {machine.cpu}", *header], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m model", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--neon", type=Path, help="libbitsieve.a for aarch64")
    parser.add_argument("--avx512", type=Path, help="libbitsieve.a for this machine, which must have AVX-512")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    print(f"By llvm-mca {llvm('llvm-mca')[1]}:\n")
    for machine, library in ((NEON, arguments.neon), (AVX512, arguments.avx512)):
        if library:
            print(model(machine, library, arguments.folder), end="\n\n", flush=True)


main()
