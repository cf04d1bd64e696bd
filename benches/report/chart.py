"""The chart: a row for each cohort, with a dot for each case, on a logarithmic scale of speed-up."""

import math
import random
from html import escape

from .cohorts import COHORTS, HEADLINE, LOST
from .results import Run, speedup

WIDTH, LEFT, RIGHT, TOP, ROW = 900, 270, 820, 88, 32
INK, GREY, RULE, WON, BEHIND = "#1f2328", "#656d76", "#e4e7eb", "#2f7ed8", "#d1242f"


def text(x: float, y: float, words: str, size: int = 13, anchor: str = "start", fill: str = INK) -> str:
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" font-size="{size}" text-anchor="{anchor}" fill="{fill}">{escape(words)}</text>'
    )


def upright(x: float, top: float, bottom: float, colour: str, width: float) -> str:
    return f'<path d="M{x:.1f} {top:.0f}V{bottom:.0f}" stroke="{colour}" stroke-width="{width}"/>'


def dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.5" fill="{colour}" opacity=".5"/>'


def legend() -> list[str]:
    y = TOP - 20
    marks = [
        (0, dot(LEFT, y, WON), "a case"),
        (80, dot(LEFT + 80, y, BEHIND), "a lost case"),
        (190, upright(LEFT + 190, y - 7, y + 7, INK, 3), "geometric mean"),
    ]
    return [mark + text(LEFT + offset + 9, y + 4, words, 12, fill=GREY) for offset, mark, words in marks]


def draw(run: Run, machine: str) -> str:
    shown = {name: COHORTS[name] for name in HEADLINE if name in run.cohorts}
    powers = [math.log2(case.speedup) for name in shown for case in run.cohorts[name]]
    least, most = min(math.floor(min(powers)), -1), max(math.ceil(max(powers)), 3)
    bottom = TOP + ROW * len(shown)

    def x(ratio: float) -> float:
        return LEFT + (math.log2(ratio) - least) / (most - least) * (RIGHT - LEFT)

    parts = [
        f'<rect width="{WIDTH}" height="{bottom + 32}" fill="#fff"/>',
        text(16, 26, "bitsieve's speed over that of the fastest peer in each case", 17),
        text(16, 46, f"One core of {machine}, {run.backend} back end. Peers built for this CPU.", 12, fill=GREY),
        *legend(),
    ]
    for power in range(least, most + 1):
        parts.append(upright(x(2**power), TOP, bottom, RULE if power else GREY, 1))
        label = f"{2**power}×" if power >= 0 else f"1/{2**-power}"
        parts.append(text(x(2**power), bottom + 18, label, 12, "middle", GREY))

    jitter = random.Random(0)
    for index, (name, cohort) in enumerate(shown.items()):
        y, cases = TOP + ROW * (index + 0.5), run.cohorts[name]
        mean = speedup(cases).value
        parts += [
            text(LEFT - 14, y - 1, cohort.title, 13, "end"),
            text(LEFT - 14, y + 11, cohort.peers, 10, "end", GREY),
        ]
        parts += [dot(x(c.speedup), y + jitter.uniform(-7, 7), BEHIND if c.speedup < LOST else WON) for c in cases]
        parts += [upright(x(mean), y - 12, y + 12, INK, 3), text(WIDTH - 16, y + 5, f"{mean:.1f}×", 15, "end")]

    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 32}" font-family="sans-serif">'
    return "\n".join([opening, *parts, "</svg>\n"])
