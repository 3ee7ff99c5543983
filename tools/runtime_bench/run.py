"""Measures the cycle collector, and tasks beside Nim's. Run it as `python3 -m tools.runtime_bench.run`.

A cell is the least CPU time over the runs, and the peak memory. Each C file is built with `cc -O3`.
"""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from tools.bench.run import METER, measure

HERE = Path(__file__).resolve().parent
LIMIT_S = 60
COLLECTOR_HOOKS = ("mi_cycle_root", "mi_forget_root", "mi_note_resize")


def compile_c(text: str, binary: Path) -> Path:
    subprocess.run(["cc", "-O3", "-x", "c", "-", "-o", binary, "-lm"], input=text, text=True, check=True)
    return binary


def without_collector(text: str, name: str, folder: Path) -> Path:
    hooks = "|".join(COLLECTOR_HOOKS)
    return compile_c(re.sub(rf"(static inline void (?:{hooks})\(.*?\) {{)", r"\1 return;", text), folder / f"{name}-rc")


def with_nim(_text: str, name: str, folder: Path) -> Path:
    binary = folder / f"{name}-nim"
    flags = ["-d:release", "--hints:off", f"--nimcache:{folder}/cache", f"-o:{binary}"]
    subprocess.check_call(["nim", "c", *flags, HERE / f"{name}.nim"])
    return binary


BASELINES: dict[str, Callable[[str, str, Path], Path] | None] = {
    "rings": None,
    "search_tree": without_collector,
    "lru_cache": without_collector,
    "switches": with_nim,
    "live_tasks": with_nim,
}


def compare(meter: Path, binaries: list[Path], runs: int) -> list[str]:
    """They take turns, so that a busy machine slows both."""
    expected = subprocess.check_output(binaries[0], text=True)
    rounds = [[measure(meter, binary, expected, LIMIT_S) for binary in binaries] for _ in range(runs)]
    best = [min(results, key=lambda one: one.seconds) for results in zip(*rounds, strict=True)]
    return [f"{one.seconds * 1000:.1f} ms, {one.megabytes:.1f} MB" for one in best]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(BASELINES), metavar="NAME")
    parser.add_argument("--mic", default="build/mic", metavar="PATH")
    parser.add_argument("--runs", type=int, default=5, metavar="N")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        meter = compile_c(METER.decode(), folder / "meter")
        for name in options.names:
            text = subprocess.check_output([options.mic, "--emit-c", HERE / f"{name}.mi", "-o", "-"], text=True)
            baseline = BASELINES[name]
            binaries = [compile_c(text, folder / name), *([baseline(text, name, folder)] if baseline else [])]
            cells = compare(meter, binaries, options.runs)
            other = f"; {baseline.__name__.replace('_', ' ')}: {cells[1]}" if baseline else ""
            print(f"{name}: {cells[0]}{other}", flush=True)


if __name__ == "__main__":
    main()
