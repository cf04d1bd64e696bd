"""bitsieve and the two references. Each says which rows an expression matches."""

import ctypes
import itertools
import os
import re
import shutil
import subprocess
from pathlib import Path

import pyarrow
import pyarrow.compute

HERE = Path(__file__).parent
HEADER = (HERE / "../../include/bitsieve.h").read_text()


def constant(name: str) -> int:
    found = re.search(rf"#define BSV_{name} \(?(\w+?)u?(?: << (\d+))?\)?$", HEADER, re.MULTILINE)
    assert found, name
    return int(found[1], 0) << int(found[2] or 0)


class RefusedError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Bitsieve:
    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)

    def match(self, kind: int, flags: int, expression: bytes, rows: list[bytes]) -> list[bool]:
        offsets = (ctypes.c_int32 * (len(rows) + 1))(0, *itertools.accumulate(map(len, rows)))
        mask = (ctypes.c_uint8 * (len(rows) // 8 + 8))()
        message = ctypes.create_string_buffer(256)
        size, count = ctypes.c_size_t(len(expression)), ctypes.c_size_t(len(rows))
        status = self.library.match(kind, flags, expression, size, offsets, b"".join(rows), count, mask, message)
        if status:
            raise RefusedError(status, message.value.decode())
        return [bool(mask[row // 8] >> row % 8 & 1) for row in range(len(rows))]


def re2(expression: bytes, rows: list[bytes], binary: bool) -> list[bool] | None:
    """RE2 through Arrow C++, or None if the expression is invalid."""
    column = pyarrow.array(rows, pyarrow.binary())
    try:
        found = pyarrow.compute.match_substring_regex(column if binary else column.view(pyarrow.string()), expression)
    except pyarrow.ArrowInvalid:
        return None
    return list(found.to_pylist())


def java_programs() -> list[str]:
    """The default java, and SECOND_JAVA or else the newest in /usr/lib/jvm."""

    def version(release: Path) -> int:
        found = re.search(r'^JAVA_VERSION="(\d+)', release.read_text(), re.MULTILINE)
        return int(found[1]) if found else 0

    home = os.environ.get("JAVA_HOME")
    newest = max(Path("/usr/lib/jvm").glob("*/release"), key=version, default=None)
    second = os.environ.get("SECOND_JAVA") or (newest and newest.parent / "bin/java")
    programs = [f"{home}/bin/java" if home else shutil.which("java"), second]
    return sorted({os.path.realpath(program) for program in programs if program})


class Java:
    def __init__(self, program: str) -> None:
        command = [program, "-XX:TieredStopAtLevel=1", str(HERE / "Reference.java")]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.version = int(self.reply())

    def reply(self) -> str:
        assert self.process.stdout
        line: str = self.process.stdout.readline()
        assert line, "the Java reference ended"
        return line.strip()

    def match(self, expression: bytes, rows: list[bytes]) -> list[bool] | None:
        """None if the expression is invalid."""
        print(",".join(text.hex() for text in [expression, *rows]), file=self.process.stdin, flush=True)
        reply = self.reply()
        return None if reply == "invalid" else [digit == "1" for digit in reply]

    def close(self) -> None:
        self.process.communicate()
