"""usage: compare.py LIBRARY [COUNT [SEED]]

Runs COUNT random expressions in each dialect. One that bitsieve takes must be valid in the real engine, and match the
same rows there.
"""

import sys
from collections.abc import Callable
from random import Random
from typing import NamedTuple

import generate
from engines import Bitsieve, Java, RefusedError, constant, re2

LEAST_TAKEN = 0.3
"""Refusing everything would agree with any engine."""
SHOWN_FAULTS = 12


class Dialect(NamedTuple):
    name: str
    kind: int
    flags: int
    invalid: list[bytes]
    reference: Callable[[bytes, list[bytes]], list[bool] | None]
    has_ascii_words: bool = True


def compare(ours: Bitsieve, dialect: Dialect, count: int, rng: Random) -> bool:
    taken = valid = 0
    faults = []
    for _ in range(count):
        text = generate.expression(rng)
        rows = generate.rows(rng, text, dialect.invalid)
        if not dialect.has_ascii_words and "\\b" in text.lower():
            rows = [row for row in rows if row.isascii()]
        expected = dialect.reference(text.encode(), rows)
        valid += expected is not None
        try:
            found = ours.match(dialect.kind, dialect.flags, text.encode(), rows)
        except RefusedError as refusal:
            if refusal.status not in map(constant, ["ERROR_PATTERN", "ERROR_UNSUPPORTED", "ERROR_LIMIT"]):
                faults.append(f"{text!r} failed: {refusal}")
            continue
        taken += 1
        if expected is None:
            faults.append(f"{text!r} is invalid, but was taken")
        elif found != expected:
            row, answer = next((row, one) for row, one, other in zip(rows, found, expected, strict=True) if one != other)
            faults.append(f"{text!r} on {row!r} gave {answer}")
    print(f"{dialect.name}: {count} expressions, {valid} valid, {taken} taken, {len(faults)} wrong")
    for fault in sorted(faults, key=len)[:SHOWN_FAULTS]:
        print("   ", fault)
    return not faults and taken >= LEAST_TAKEN * count


def main(library: str, count: str = "4000", seed: str = "1") -> int:
    java = Java()
    has_ascii_words = java.version >= 19
    if not has_ascii_words:
        print(f"skipped: \\b on non-ASCII rows, which needs JDK 19 or later, not {java.version}")
    re2_kind, java_kind = constant("PATTERN_REGEX_RE2"), constant("PATTERN_REGEX_JAVA")
    dialects = [
        Dialect("RE2", re2_kind, 0, generate.INVALID, lambda text, rows: re2(text, rows, False)),
        Dialect("RE2, binary", re2_kind, constant("BINARY"), generate.INVALID, lambda text, rows: re2(text, rows, True)),
        Dialect(f"Java {java.version}", java_kind, 0, generate.INVALID_FOR_JAVA, java.match, has_ascii_words),
    ]
    results = [compare(Bitsieve(library), dialect, int(count), Random(int(seed))) for dialect in dialects]
    java.close()
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
