"""What 64 more rows cost."""

import re
from collections import Counter
from dataclasses import dataclass

from .trace import Driver, llvm, output

CALL = re.compile(r"^(bl|blr|callq)\b")
STACK = re.compile(r"\[(sp|x29)\b|\(%rsp\b")
VECTOR = re.compile(r"\b(v\d+\.|q\d+\b)|%[xyz]mm|%k\d")


@dataclass
class Loop:
    """Each figure is for 64 rows."""

    cycles: float
    instructions: float
    vector: float
    stack: float
    calls: float
    listing: str


def cycles(driver: Driver, trace: list[int]) -> int:
    def plain(instruction: str) -> str:
        instruction = re.sub(r"0x\w+ <.*", "target", re.sub(r"\s(//|# ).*", "", instruction))
        # llvm-mca charges 100 cycles for a call, whose body the trace already has.
        return CALL.sub(lambda call: {"bl": "b", "blr": "br", "callq": "jmp"}[call[1]], instruction)

    source = {at: plain(driver.instructions[at]) for at in set(trace)}
    machine = [f"-mtriple={driver.machine.triple}", f"-mcpu={driver.machine.cpu}"]
    views = ["-iterations=1", "-all-views=false", "-summary-view"]
    report = output(llvm("llvm-mca")[0], *machine, *views, text="\n".join(source[at] for at in trace))
    return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0])


def measure(driver: Driver, rows: int, arguments: list[str]) -> Loop:
    short, long = driver.trace(rows, arguments), driver.trace(2 * rows, arguments)
    words = rows / 64
    extra = Counter(long) - Counter(short)
    executed = [(times / words, driver.instructions[at]) for at, times in sorted(extra.items())]

    def count(kind: re.Pattern[str]) -> float:
        return sum(times for times, instruction in executed if kind.search(instruction))

    return Loop(
        cycles=(cycles(driver, long) - cycles(driver, short)) / words,
        instructions=(len(long) - len(short)) / words,
        vector=count(VECTOR),
        stack=count(STACK),
        calls=count(CALL),
        listing="".join(f"{times:7.2f}  {instruction}\n" for times, instruction in executed),
    )
