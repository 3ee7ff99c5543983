"""The benchmarks' results, and the tables and chart that docs/performance.md makes of them."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

PEERS = {"cpp": "C++", "rust": "Rust", "nim": "Nim"}
COLOURS = {"cpp": "#0072b2", "rust": "#d55e00", "nim": "#009e73"}
TICKS = [0.5, 1, 2, 4, 8]
# In pixels.
LEFT, DOUBLING, LINE, TOP, BAR = 140, 130, 24, 60, 6


@dataclass
class Result:
    seconds: float
    megabytes: float


@dataclass
class Row:
    name: str
    results: dict[str, Result]

    def ratio(self, peer: str) -> float | None:
        """The peer's time over mic's, if both ran. The peer `best` is the fastest one."""
        times = [self.results[name].seconds for name in PEERS if name in self.results and peer in (name, "best")]
        return min(times) / self.results["mic"].seconds if times and "mic" in self.results else None


def mean_ratio(rows: list[Row], peer: str) -> float | None:
    ratios = [ratio for row in rows if (ratio := row.ratio(peer))]
    return geometric_mean(ratios) if ratios else None


def table(rows: list[Row]) -> str:
    lines = [
        "| Benchmark | mic, ms | C++ | Rust | Nim | Nim over mic | Best over mic | mic, MB | Nim, MB |",
        "|---" + "|--:" * 8 + "|",
    ]
    for row in rows:
        cells = [f"{row.results[name].seconds * 1000:.0f}" for name in ("mic", *PEERS)]
        cells += [f"{row.ratio(peer):.2f}" for peer in ("nim", "best")]
        cells += [f"{row.results[name].megabytes:.1f}" for name in ("mic", "nim")]
        lines.append(f"| `{row.name}` | {' | '.join(cells)} |")
    means = " | ".join(f"**{mean_ratio(rows, peer):.2f}**" for peer in ("nim", "best"))
    return "\n".join([*lines, f"| **Geometric mean** | | | | | {means} | | |"])


def x_of(ratio: float) -> int:
    return round(LEFT + DOUBLING * math.log2(min(max(ratio, TICKS[0]), TICKS[-1]) / TICKS[0]))


def text(x: int, y: int, words: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}" {attributes}>{words}</text>'


def bars(row: Row, y: int) -> list[str]:
    shapes = [text(LEFT - 8, y + 2 * BAR + 1, row.name, 'text-anchor="end"')]
    for index, peer in enumerate(PEERS):
        left, right = sorted([x_of(1), x_of(row.ratio(peer) or 1)])
        size = f'width="{max(right - left, 1)}" height="{BAR - 1}"'
        shapes.append(f'<rect x="{left}" y="{y + index * BAR}" {size} fill="{COLOURS[peer]}"/>')
    return shapes


def chart(suites: dict[str, list[Row]]) -> str:
    """Bars from the ratio 1 on a logarithmic axis, so that twice as fast and half as fast are equally long."""
    width, height = x_of(TICKS[-1]) + 20, TOP + LINE * sum(len(rows) + 1 for rows in suites.values())
    shapes = [f'<rect width="{width}" height="{height}" fill="white"/>']
    shapes.append(text(10, 20, "A peer's time over mic's: to the right of 1, mic is faster", 'font-weight="bold"'))
    for index, (peer, label) in enumerate(PEERS.items()):
        shapes.append(text(width - 200 + 60 * index, 20, f"&#9632; {label}", f'fill="{COLOURS[peer]}"'))
    for tick in TICKS:
        shapes.append(text(x_of(tick), TOP - 10, f"{tick}", 'text-anchor="middle"'))
        shapes.append(f'<path d="M{x_of(tick)} {TOP - 4}V{height}" stroke="{"#444" if tick == 1 else "#ddd"}"/>')
    y = TOP
    for suite, rows in suites.items():
        shapes.append(text(10, y + 2 * BAR, suite, 'font-weight="bold"'))
        for index, row in enumerate(rows, 1):
            shapes += bars(row, y + index * LINE)
        y += (len(rows) + 1) * LINE
    size = f'width="{width}" height="{height}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([head, *shapes, "</svg>\n"])


def publish(suites: dict[str, list[Row]], docs: Path) -> None:
    """Replaces the table below each suite's mark, and the chart."""
    page = docs / "performance.md"
    content = page.read_text()
    for suite, rows in suites.items():
        mark = f"<!-- suite: {suite} -->\n\n"
        content, count = re.subn(re.escape(mark) + r"(\|.*\n)+", f"{mark}{table(rows)}\n", content)
        if count != 1:
            raise SystemExit(f"{page} needs one table below {mark.strip()}")
    page.write_text(content)
    (docs / "performance.svg").write_text(chart(suites))
