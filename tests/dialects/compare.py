"""usage: compare.py LIBRARY [COUNT [SEED]]

Runs COUNT random expressions in each dialect. One that bitsieve takes must be valid in the real engine, and match the
same rows there. One that it calls malformed must be invalid there.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from random import Random
from typing import NamedTuple

import generate
from engines import Bitsieve, Java, RefusedError, constant, java_programs, re2

LEAST_TAKEN = 0.3
"""Refusing everything would agree with any engine."""
SHOWN_FAULTS = 12
ASCII_WORDS_SINCE = 19
"""In an older JDK, letters of every script make words."""
EXHAUSTIVE = [r"^a\b", r"^\b", r"\p{L}", r"\p{Lu}", r"\p{Mn}", r"\p{Mc}", r"\p{So}", r"\p{IsHan}", r"\p{IsCommon}"]
"""Tried on every character in each JDK, whose version of Unicode they show."""


class Dialect(NamedTuple):
    name: str
    kind: int
    flags: int
    reference: Callable[[bytes, list[bytes]], list[bool] | None]


def compare(ours: Bitsieve, dialect: Dialect, count: int, rng: Random) -> bool:
    taken = valid = 0
    faults = []
    for _ in range(count):
        text = generate.expression(rng)
        rows = generate.rows(rng, text)
        expected = dialect.reference(text.encode(), rows)
        valid += expected is not None
        try:
            found = ours.match(dialect.kind, dialect.flags, text.encode(), rows)
        except RefusedError as refusal:
            if refusal.status not in map(constant, ["ERROR_PATTERN", "ERROR_UNSUPPORTED", "ERROR_LIMIT"]):
                faults.append(f"{text!r} failed: {refusal}")
            if refusal.status == constant("ERROR_PATTERN") and expected is not None:
                faults.append(f"{text!r} is valid, but was called malformed: {refusal}")
            continue
        taken += 1
        if expected is None:
            faults.append(f"{text!r} is invalid, but was taken")
        elif found != expected:
            row = next(row for row in range(len(rows)) if found[row] != expected[row])
            faults.append(f"{text!r} on {rows[row]!r} gave {found[row]}")
    print(f"{dialect.name}: {count} expressions, {valid} valid, {taken} taken, {len(faults)} wrong")
    for fault in sorted(faults, key=len)[:SHOWN_FAULTS]:
        print("   ", fault)
    return not faults and taken >= LEAST_TAKEN * count


def compare_tables(ours: Bitsieve, dialect: Dialect) -> bool:
    characters = [chr(code).encode(errors="surrogatepass") for code in [*range(0x33000), *range(0xE0000, 0xE0200)]]
    is_right = True
    for text in EXHAUSTIVE:
        rows = [b"a" + character for character in characters] if text.startswith("^a") else characters
        expected = dialect.reference(text.encode(), rows)
        assert expected
        found = ours.match(dialect.kind, dialect.flags, text.encode(), rows)
        wrong = [row for row, one, other in zip(rows, found, expected, strict=True) if one != other]
        if wrong:
            print(f"{dialect.name}: {text} is wrong on {len(wrong)} rows, such as {wrong[:SHOWN_FAULTS]}")
            is_right = False
    return is_right


def main(library: str, count: str = "4000", seed: str = "1") -> int:
    re2_kind = constant("PATTERN_REGEX_RE2")
    java_kind = constant("PATTERN_REGEX_JAVA")
    dialects = [
        Dialect("RE2", re2_kind, 0, partial(re2, binary=False)),
        Dialect("RE2, binary", re2_kind, constant("BINARY"), partial(re2, binary=True)),
    ]
    javas = [Java(program) for program in java_programs()]
    if not javas:
        sys.exit("found no java: install a JDK, or set JAVA_HOME")
    jdk = constant("PATTERN_JDK")
    jdks = [Dialect(f"Java {java.version}", java_kind + java.version * jdk, 0, java.match) for java in javas]
    results = [compare(Bitsieve(library), dialect, int(count), Random(int(seed))) for dialect in dialects + jdks]
    results += [compare_tables(Bitsieve(library), dialect) for dialect in jdks]
    for java in javas:
        java.close()
    if all(java.version < ASCII_WORDS_SINCE for java in javas):
        print(f"skipped: the newer \\b. Set SECOND_JAVA to the java of JDK {ASCII_WORDS_SINCE} or later.")
        results.append(os.environ.get("CI") != "true")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
