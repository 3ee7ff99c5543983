#!/usr/bin/env python3
"""Measures how fast mic compiles, each figure beside its peer. docs/compile-speed.md explains the method.

Prints Markdown tables. Ends with status 1 if a program gives a wrong answer; a missed target is only marked.
"""

import argparse
import itertools
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tools import big_inputs, compile_race  # noqa: E402

MIB = 1 << 20
# The smaller of each kind's two sizes. Nested kinds stay within the limit on nesting.
SIZES = dict.fromkeys(big_inputs.KINDS, 2000) | {
    "program": 5000,
    "many-locals": 500,
    "many-types": 500,
    "big-array": 50_000,
    "long-string": 500_000,
    "deep-parens": 25,
    "deep-blocks": 25,
}


@dataclass(frozen=True)
class Cost:
    wall_ms: float
    cpu_ms: float
    peak_mib: float
    output: str


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB, 1024 * MIB))


def cost_of(command: Sequence[str], is_capped: bool) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, preexec_fn=cap_memory if is_capped else None
    ) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    wall = time.perf_counter() - start
    return Cost(1000 * wall, 1000 * (usage.ru_utime + usage.ru_stime), usage.ru_maxrss / 1024, output)


def print_table(title: str, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(heads)} |\n|---|{'---:|' * (len(heads) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def remove(*folders: str) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


def write_project(modules: int, lines: int) -> None:
    """Ordinary code in equal modules. `edit_project` changes the one in the middle."""
    size = lines // modules
    for module in range(modules):
        parts = [big_inputs.part(k) for k in range(module * size, (module + 1) * size)]
        count = next(n for n in itertools.count(1) if sum(part.count("\n") + 1 for part in parts[:n]) >= size)
        calls = big_inputs.lines("    sum = part$i(sum) % 9973", range(module * size, module * size + count))
        entry = f"\npublic fn run{module}(seed int) int\n    var sum = seed\n{calls}    return sum\n"
        Path(f"module{module}.mi").write_text(big_inputs.IMPORTS + "".join(parts[:count]) + entry)
    uses = big_inputs.lines("use local.module$i", range(modules))
    calls = big_inputs.lines("sum += run$i(sum)", range(modules))
    Path("project.mi").write_text(f'{uses}\nvar sum = 1\n{calls}println(f"{{sum}}")\n')


def edit_project() -> None:
    path = Path("module25.mi")
    path.write_text(path.read_text().replace("    var sum = seed\n", "    var sum = seed\n    sum += 1\n"))


class Bench:
    def __init__(self, mic: str, zig: str | None, runs: int, clock: str) -> None:
        self.mic, self.zig, self.runs, self.clock = mic, zig, runs, clock
        self.edits = itertools.count()

    def ms(self, cost: Cost) -> float:
        return cost.cpu_ms if self.clock == "cpu" else cost.wall_ms

    def best(self, *command: str, before: Callable[[], object] = lambda: None, is_capped: bool = False) -> Cost:
        costs = []
        for _ in range(self.runs):
            before()
            costs.append(cost_of(command, is_capped))
        return min(costs, key=self.ms)

    def emit(self, text: str) -> Cost:
        Path("big.mi").write_text(text)
        Path("big.c").touch()
        return self.best(self.mic, "--emit-c", "big.mi", before=Path("big.c").unlink, is_capped=True)

    def versus(self, what: str, ours: Cost, peer: Cost, target: float) -> list[str]:
        ratio = self.ms(ours) / self.ms(peer)
        verdict = f"{target:.2f}" + ("" if ratio <= target else ", missed")
        return [what, f"{self.ms(ours):.1f}", f"{self.ms(peer):.1f}", f"{ratio:.2f}", verdict]

    def compare(self, title: str, rows: Iterable[Sequence[str]]) -> None:
        print_table(title, ["", "ms", "peer's ms", "ratio", "target"], rows)

    def race(self) -> None:
        race = self.emit(compile_race.program(compile_race.MIRI))
        varied = self.emit(big_inputs.program(50_000))
        rows = [self.versus(f"`program 50000` ({varied.peak_mib:.0f} MiB), against the race", varied, race, 2)]
        if self.zig:
            Path("race.zig").write_text(compile_race.program(compile_race.ZIG))
            flags = ["-ofmt=c", "-OReleaseSmall", "-lc", "-target", "x86_64-linux-gnu"]
            zig = self.best(self.zig, "build-exe", *flags, "race.zig", before=lambda: remove(".zig-cache"))
            rows.insert(0, self.versus("The race, against Zig", race, zig, 1 / 3))
        self.compare("Reaching C", rows)

    def answer(self) -> None:
        Path("big.mi").write_text(big_inputs.program(50_000))
        cost = cost_of([self.mic, "run", "big.mi", "--opt-level", "0"], False)
        print(f"\n`program 50000` prints {cost.output.strip()}, after {self.ms(cost) / 1000:.1f} s at -O0.")
        if cost.output != "90527500\n":
            sys.exit("wrong answer")

    def hello(self) -> None:
        def edit() -> None:
            Path("hello.mi").write_text(f'println("hello {next(self.edits)}")\n')

        Path("plain.c").write_text('#include <stdio.h>\nint main(void) { puts("hello"); return 0; }\n')
        gcc = self.best("gcc", "plain.c", "-o", "plain")
        rows = []
        for cc, target in (("gcc", 1.25), ("tcc", 0.5)):
            if shutil.which(cc):
                ours = self.best(self.mic, "run", "hello.mi", "--cc", cc, before=edit)
                rows.append(self.versus(f"Edit and run with {cc}, against gcc on a C `hello`", ours, gcc, target))
        self.compare("`hello`", rows)

    def project(self) -> None:
        write_project(50, 20_000)
        clean = cost_of([self.mic, "build", "project.mi"], False)
        edited = self.best(self.mic, "build", "project.mi", before=edit_project)
        self.compare("50 modules", [self.versus("One body edited, against a clean build", edited, clean, 0.1)])

    def scaling(self) -> None:
        def row(kind: str, size: int) -> list[str]:
            small, large = (self.emit(big_inputs.KINDS[kind](n)) for n in (size, 10 * size))
            ratio = self.ms(large) / self.ms(small)
            times = [f"{self.ms(small):.1f}", f"{self.ms(large):.1f}", f"{ratio:.1f}" + ", missed" * (ratio > 15)]
            return [f"`{kind}`", str(size), *times, f"{Path('big.c').stat().st_size // 1024}"]

        heads = ["kind", "N", "ms at N", "ms at 10 N", "ratio", "KiB of C"]
        print_table("Ten times the size, within 1 GiB", heads, itertools.starmap(row, SIZES.items()))

    def commands(self) -> None:
        def row(source: Path) -> list[str]:
            remove("suite")
            shutil.copytree(source.parent, "suite")
            path = str(Path("suite/main.mi").rename("suite/main_test.mi"))
            costs = [
                self.best(self.mic, "check", path),
                self.best(self.mic, "--emit-c", path),
                self.best(self.mic, "build", path, before=lambda: remove("cache")),
                self.best(self.mic, "build", path),
                self.best(self.mic, "run", path),
                self.best(self.mic, "test", "--dir", "suite"),
            ]
            lines = sum(module.read_text().count("\n") for module in source.parent.rglob("*.mi"))
            return [f"`{source.parent.name}`", str(lines), *(f"{self.ms(cost):.1f}" for cost in costs)]

        sources = sorted(ROOT.glob("tests/programs/*/main.mi"), key=lambda path: path.stat().st_size)
        sources = [source for source in sources if not source.with_name("input").exists()]
        heads = ["program", "lines", "`check`", "`--emit-c`", "first `build`", "`build` again", "`run`", "`test`"]
        print_table("Each command, in ms", heads, map(row, [sources[0], sources[len(sources) // 2], sources[-1]]))


def main() -> None:
    parts = ["race", "hello", "project", "scaling", "commands", "answer"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("--mic", type=Path, default=ROOT / "build/mic")
    parser.add_argument("--zig", default=shutil.which("zig"), help="without Zig, that row is left out")
    parser.add_argument("--runs", type=int, default=5, help="the best of these counts")
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall", help="cpu is steadier on a busy machine")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    bench = Bench(str(options.mic.resolve()), options.zig, options.runs, options.clock)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["MIC_CACHE_DIR"] = f"{folder}/cache"
        for part in options.parts or parts:
            remove("cache")
            getattr(bench, part)()


if __name__ == "__main__":
    main()
