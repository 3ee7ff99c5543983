"""Compares mic with the model on generated cases, many to a program, and shrinks the first that differs."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path

from .case import Case, Outcome, program
from .code import Blamed
from .machine import Unspecified
from .types import WIDE_INTEGERS

TIME_LIMIT_S = 300
# The programs hold such things as `x == x`, `x = x` and `byte < 0`, of which a C compiler rightly warns.
STRICT = "--cflags=-std=c99 -Wall -Wextra -Werror -Wno-tautological-compare -Wno-type-limits"
CLANG = [f"--cc={shutil.which('clang-19') or 'clang'}", STRICT, "--cflags=-Wno-self-assign"]
GCC = ["--cc=gcc", STRICT, "--cflags=-Wno-sign-compare"]  # gcc 12 misjudges `(uint16_t)~x == 1`.
VARIANTS = {
    "tcc": ["--cc=tcc"],
    "tcc-unoptimised": ["--cc=tcc", "--no-optimise"],
    "gcc": [*GCC, "--opt-level=0"],
    "gcc-unoptimised": [*GCC, "--opt-level=0", "--no-optimise"],
    "gcc-release": [*GCC, "--release"],
    "gcc-sanitize": [*GCC, "--opt-level=0", "--sanitize"],
    "clang": [*CLANG, "--opt-level=0"],
    "clang-release": [*CLANG, "--release"],
}


@dataclass
class Fault:
    kind: str  # What must stay the same while the case shrinks.
    report: str
    cases: list[Case]


@dataclass
class Bench:
    mic: Path
    folder: Path

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, errors="replace", timeout=TIME_LIMIT_S
        )

    def faults(self, cases: dict[Case, Outcome], variant: str) -> list[Fault]:
        if variant.startswith("tcc"):  # It has no integers of 128 bits.
            cases = {case: cases[case] for case in cases if not set(WIDE_INTEGERS) & set(case.world.types)}
        (self.folder / "main.mi").write_text(program(list(cases)))
        built = self.run(self.mic, "build", "main.mi", "--verify", "--leak-check", *VARIANTS[variant])
        if built.returncode != 0:
            errors = [line for line in built.stderr.split("\n") if "error" in line] or [built.stderr]
            kind = errors[0].partition("error")[2][:12]
            return [Fault(f"build{kind}", "\n".join(errors[:5]), list(cases))]
        return [fault for case, outcome in cases.items() if (fault := self.compare(case, outcome))]

    def compare(self, case: Case, expected: Outcome) -> Fault | None:
        done = self.run("./main", str(case.seed))
        is_quiet = done.stderr == "" if expected.status == 0 else "panic" in done.stderr
        if Outcome(done.stdout, done.returncode) == expected and is_quiet:
            return None
        lines = unified_diff(expected.output.split("\n"), done.stdout.split("\n"), "model", "mic", lineterm="", n=1)
        report = [f"status {done.returncode}, expected {expected.status}", *list(lines)[:12], done.stderr[:600]]
        return Fault(f"status {done.returncode}", "\n".join(report), [case])

    def recurs(self, fault: Fault, cases: list[Case], variant: str) -> Fault | None:
        try:
            outcomes = {case: case.run() for case in cases}
        except (Blamed, Unspecified):
            return None
        return next((found for found in self.faults(outcomes, variant) if found.kind == fault.kind), None)

    def isolate(self, fault: Fault, variant: str) -> Fault:
        while len(fault.cases) > 1:
            middle = len(fault.cases) // 2
            half = self.recurs(fault, fault.cases[:middle], variant) or self.recurs(
                fault, fault.cases[middle:], variant
            )
            if not half:
                break
            fault = half
        return fault

    def shrink(self, fault: Fault, variant: str) -> Fault:
        """Simplifies runs of statements, the longest first, for as long as the fault stays."""
        for length in (32, 12, 4, 1, 1) if len(fault.cases) == 1 else ():
            whole, tried = fault.cases[0].whole, set()
            while untried := [s for s in whole.walk() if s.can_simplify and s not in tried][-length:]:
                tried.update(untried)
                for statement in untried:
                    statement.is_simplified = True
                smaller = self.recurs(fault, fault.cases, variant)
                fault = smaller or fault
                for statement in untried:
                    statement.is_simplified = smaller is not None
        return fault


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tools.generator", description=__doc__)
    parser.add_argument("--mic", type=Path, default=Path("build/mic"))
    parser.add_argument("--seed", type=int, default=0, help="of the first case")
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--batch", type=int, default=20, help="cases in one program")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=["gcc-sanitize", "gcc-unoptimised"])
    parser.add_argument("--shrink", action="store_true", help="stop at the first fault, and print it made small")
    parser.add_argument("--print", action="store_true", help="only print the programs")
    options = parser.parse_args()

    compared = failed = 0
    end = options.seed + options.cases
    with tempfile.TemporaryDirectory(prefix="mic-") as folder:
        bench = Bench(options.mic.resolve(), Path(folder))
        for first in range(options.seed, end, options.batch):
            made = map(Case, range(first, min(first + options.batch, end)))
            cases = {case: outcome for case in made if (outcome := case.settle())}
            if options.print:
                print(program(list(cases)))
                continue
            compared += len(cases)
            for variant in options.variants if cases else []:
                for fault in bench.faults(cases, variant):
                    failed += 1
                    if options.shrink:
                        fault = bench.shrink(bench.isolate(fault, variant), variant)
                        print(program(fault.cases))
                    seeds = " ".join(str(case.seed) for case in fault.cases)
                    print(f"FAIL {variant}, seed {seeds}\n{fault.report}", flush=True)
                    if options.shrink:
                        return 1
    print(f"{compared} cases compared, {failed} faults", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
