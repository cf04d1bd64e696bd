"""Builds the driver for a machine, and lists the instructions that a call executes."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

HERE = Path(__file__).resolve().parent


def output(*command: str | Path, text: str | None = None, backend: str | None = None) -> str:
    environment = os.environ | ({"BSV_BACKEND": backend} if backend else {})
    done = subprocess.run(command, input=text, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr[:2000]}")
    return done.stdout


@cache
def llvm(tool: str) -> tuple[str, str]:
    """The newest LLVM's tool, and its version. Before LLVM 17, `neoverse-v1` was modelled as an older core."""
    for name in (*(f"{tool}-{major}" for major in range(40, 16, -1)), tool):
        version = re.search(r"version ((\d+)[\d.]*)", output(name, "--version")) if shutil.which(name) else None
        if version and int(version[2]) >= 17:
            return name, version[1]
    raise SystemExit(f"The model needs {tool} of LLVM 17 or later (on Debian 12: llvm-19)")


@dataclass
class Machine:
    backend: str
    triple: str
    cpu: str
    """The core that llvm-mca models."""
    compiler: str
    baseline_features: str
    """What the shift-and-or loop may use, which is what the back end does."""


NEON = Machine("neon", "aarch64-unknown-linux-gnu", "neoverse-v1", "aarch64-linux-gnu-gcc", "generic")
AVX512 = Machine("avx512", "x86_64-unknown-linux-gnu", "skylake-avx512", "cc", "x86-64-v4")


def qemu() -> list[str]:
    # The option was renamed in qemu 8.1.
    step = "-one-insn-per-tb" if "one-insn-per-tb" in output("qemu-aarch64", "-h") else "-singlestep"
    return ["qemu-aarch64", "-cpu", "neoverse-n1", step, "-d", "exec,nochain", "-D", "/dev/stdout"]


class Driver:
    def __init__(self, machine: Machine, library: Path, folder: Path) -> None:
        """Links statically, so that the addresses in a trace are those in the file."""
        self.machine, self.program = machine, folder / f"driver-{machine.backend}"
        baseline = folder / f"baseline-{machine.backend}.o"
        rustc = ["rustc", "--edition=2024", "--crate-type=lib", "--emit=obj", "-Dwarnings", "-Copt-level=3"]
        target = [f"--target={machine.triple}", f"-Ctarget-cpu={machine.baseline_features}", "-Cpanic=abort"]
        output(*rustc, *target, HERE / "baseline.rs", "-o", baseline)
        flags = ["-O2", "-static", "-Wall", "-Wextra", "-Werror", f"-I{HERE.parents[1] / 'include'}"]
        output(machine.compiler, *flags, HERE / "driver.c", baseline, library, "-lm", "-o", self.program)

        listing = output(llvm("llvm-objdump")[0], "--disassemble", "--no-show-raw-insn", self.program)
        self.instructions = {int(at, 16): text for at, text in re.findall(r"^ +(\w+):\s+(.+)", listing, re.MULTILINE)}
        self.marks = {name: int(at, 16) for at, name in re.findall(r"^(\w+) <trace_(\w+)>:", listing, re.MULTILINE)}

    def trace(self, rows: int, arguments: list[str]) -> list[int]:
        emulator = qemu() if self.machine is NEON else []
        log = output(*emulator, self.program, str(rows), *arguments, backend=self.machine.backend)
        # A `rep` instruction is traced again for each byte.
        addresses = [int(at, 16) for at, _ in groupby(re.findall(r"\[\w+/(\w+)/", log))]
        return addresses[addresses.index(self.marks["begin"]) : addresses.index(self.marks["end"])]
