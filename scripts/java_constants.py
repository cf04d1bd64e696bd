#!/usr/bin/env python3
"""Writes Java's copies of the constants of include/bitsieve.h, or with --check fails if they are stale."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "jvm/library/src/main/java/dev/bitsieve"
HEAD = "// Generated from bitsieve.h by `make header`.\npackage dev.bitsieve;\n\n"
FUNCTION_PREFIX = "BSV_FN_"


def abi(constants: dict[str, str]) -> str:
    fields = "".join(
        f"  static final int {name} = {value};\n"
        for name, value in constants.items()
        if not name.startswith(FUNCTION_PREFIX)
    )
    return f"{HEAD}/** The constants of the C API. */\nfinal class Abi {{\n{fields}\n  private Abi() {{}}\n}}\n"


def functions(constants: dict[str, str]) -> str:
    members = ",\n".join(
        f"  {name.removeprefix(FUNCTION_PREFIX)}({value})"
        for name, value in constants.items()
        if name.startswith(FUNCTION_PREFIX)
    )
    return (
        f"{HEAD}/** The functions of {{@link Expr#call}}, named as the C API's {{@code BSV_FN_}} constants are. */\n"
        f"public enum SqlFunction {{\n{members};\n\n  final int code;\n\n"
        "  SqlFunction(int code) {\n    this.code = code;\n  }\n}\n"
    )


def main() -> None:
    header = (ROOT / "include/bitsieve.h").read_text()
    constants = dict(re.findall(r"^#define (BSV_(?!VERSION_|MAX_)\w+) ([\d(].*)$", header, re.MULTILINE))
    for name, text in [("Abi.java", abi(constants)), ("SqlFunction.java", functions(constants))]:
        if sys.argv[1:] != ["--check"]:
            (PACKAGE / name).write_text(text)
        elif (PACKAGE / name).read_text() != text:
            sys.exit(f"{name} is stale: run `make header`")


if __name__ == "__main__":
    main()
