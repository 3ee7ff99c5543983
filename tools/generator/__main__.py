"""Compares mic with the model on generated cases, many to a program, and shrinks the first that differs."""

import argparse
import gc
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from difflib import unified_diff
from itertools import count, islice
from pathlib import Path

from .case import Case, Outcome, by_program, program
from .code import Blamed, Stmt
from .machine import Unspecified

BUILD_LIMIT_S, RUN_LIMIT_S = 900, 20
# The programs hold `x == x`, `x = x`, `byte < 0` and endless recursion that never runs, of which C compilers warn.
STRICT = "--cflags=-std=c99 -Wall -Wextra -Werror -Wno-tautological-compare -Wno-type-limits -Wno-infinite-recursion"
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
    "clang-sanitize": [*CLANG, "--opt-level=0", "--sanitize"],
    "clang-release": [*CLANG, "--release"],
}


def write(files: dict[str, str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)


@dataclass
class Fault:
    kind: str  # What must stay the same while the case shrinks.
    report: str
    cases: list[Case]


@dataclass
class Bench:
    mic: Path
    folder: Path

    def run(self, limit_s: int, *command: str | Path) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                command, cwd=self.folder, capture_output=True, text=True, errors="replace", timeout=limit_s
            )
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(command, -signal.SIGKILL, "", f"error: no end after {limit_s} s")

    def faults(self, cases: dict[Case, Outcome], variant: str) -> list[Fault]:
        programs = ({case: cases[case] for case in group} for group in by_program(list(cases)))
        return [fault for one in programs for fault in self.faults_of_program(one, variant)]

    def faults_of_program(self, cases: dict[Case, Outcome], variant: str) -> list[Fault]:
        write(program(list(cases)), self.folder)
        built = self.run(BUILD_LIMIT_S, self.mic, "build", "main.mi", "--verify", "--leak-check", *VARIANTS[variant])
        if built.returncode != 0:
            errors = [line for line in built.stderr.split("\n") if "error" in line] or [built.stderr]
            kind = errors[0].partition("error")[2][:12]
            return [Fault(f"build{kind}", "\n".join(errors[:5]), list(cases))]
        return [fault for case, outcome in cases.items() if (fault := self.compare(case, outcome))]

    def compare(self, case: Case, expected: Outcome) -> Fault | None:
        done = self.run(RUN_LIMIT_S, "./main", str(case.seed))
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
            tried: set[Stmt] = set()
            while untried := [s for s in fault.cases[0].walk() if s.can_simplify and s not in tried][-length:]:
                tried.update(untried)
                for statement in untried:
                    statement.is_simplified = True
                smaller = self.recurs(fault, fault.cases, variant)
                fault = smaller or fault
                for statement in untried:
                    statement.is_simplified = smaller is not None
        return fault


def share(text: str) -> tuple[str, int]:
    variant, _, period = text.partition("/")
    if variant not in VARIANTS:
        raise argparse.ArgumentTypeError(f"choose from {', '.join(VARIANTS)}")
    return variant, int(period or 1)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tools.generator", description=__doc__)
    parser.add_argument("--mic", type=Path, default=Path("build/mic"))
    parser.add_argument("--seed", type=int, default=0, help="of the first case")
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--batch", type=int, default=20, help="cases in one program")
    usual = [share("gcc-sanitize"), share("gcc-unoptimised")]
    parser.add_argument("--variants", nargs="+", type=share, default=usual, help="NAME, or NAME/N for every Nth batch")
    parser.add_argument("--shrink", type=Path, metavar="FOLDER", help="stop at a fault, and write it there made small")
    return parser.parse_args()


def main() -> int:
    options = arguments()
    gc.set_threshold(100_000)  # A case is thousands of closures, and collecting them as usual took a third of the time.
    settled = ((case, outcome) for case in map(Case, count(options.seed)) if (outcome := case.settle()))
    wanted = islice(settled, options.cases)
    compared: Counter[str] = Counter()
    failed = 0
    with tempfile.TemporaryDirectory(prefix="mic-") as folder:
        bench = Bench(options.mic.resolve(), Path(folder))
        for number, batch in enumerate(iter(lambda: dict(islice(wanted, options.batch)), {})):
            due = [name for turn, (name, period) in enumerate(options.variants) if (number + turn) % period == 0]
            for variant in due:
                compared[variant] += len(batch)
                for fault in bench.faults(batch, variant):
                    failed += 1
                    if options.shrink:
                        fault = bench.shrink(bench.isolate(fault, variant), variant)
                        write(program(fault.cases), options.shrink)
                    seeds = " ".join(str(case.seed) for case in fault.cases)
                    print(f"FAIL {variant}, seed {seeds}\n{fault.report}", flush=True)
                    if options.shrink:
                        return 1
    for variant, cases_built in sorted(compared.items()):
        print(f"{variant}: {cases_built} cases")
    print(f"{failed} faults")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
