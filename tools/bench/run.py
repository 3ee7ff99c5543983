"""Times the programs that mic builds against the same programs in C++, Rust and Nim.

A benchmark is a folder SUITE/NAME holding main.mi, main.cpp, main.rs, main.nim and their output, `expected`.
A cell is the least CPU time (user + system) over the runs, and the peak memory. A ratio is a peer's time over
mic's, so above 1 means that mic is faster; `best` is the fastest of cpp, rust and nim on each benchmark.
"""

import argparse
import hashlib
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tools.bench.report import PEERS, Result, Row, mean_ratio, publish

HERE = Path(__file__).resolve().parent
CACHE = Path(tempfile.gettempdir(), f"mic-bench-{os.getuid()}")
MEMORY_LIMIT = 4_000_000 * 1024
BUILD_LIMIT_S = 300

# A child starts with its parent's peak memory, so Python's own 13 MB would hide most results.
METER = rb"""
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int argc, char **argv) {
  struct rusage used;
  int status;
  pid_t child = fork();
  if (child == 0) execv(argv[1], argv + 1), _exit(127);
  if (child < 0 || wait4(child, &status, 0, &used) < 0) return 1;
  long seconds = used.ru_utime.tv_sec + used.ru_stime.tv_sec;
  long micros = seconds * 1000000 + used.ru_utime.tv_usec + used.ru_stime.tv_usec;
  fprintf(stderr, " %d %ld %ld", status, micros, used.ru_maxrss);
}
"""


@dataclass
class Compiler:
    name: str
    source: str
    program: str
    arguments: str  # Run in a scratch folder that holds the source, they must write `main` there.


class Failure(Exception):
    """Its first line goes in the table."""


def build(compiler: Compiler, source: bytes, folder: Path) -> Path:
    """The binary, which is built only if `folder` does not hold it yet."""
    version = subprocess.run([compiler.program, "--version"], capture_output=True).stdout
    binary = folder / hashlib.sha256(source + version + compiler.arguments.encode()).hexdigest()
    if not binary.exists():
        with tempfile.TemporaryDirectory(dir=folder) as work:
            Path(work, compiler.source).write_bytes(source)
            command = [compiler.program, *compiler.arguments.split()]
            try:
                result = subprocess.run(command, cwd=work, capture_output=True, errors="replace", timeout=BUILD_LIMIT_S)
            except subprocess.TimeoutExpired:
                raise Failure("build timed out") from None
            if result.returncode != 0 or not Path(work, "main").exists():
                raise Failure(f"no build\n{(result.stdout + result.stderr)[:2000]}")
            Path(work, "main").replace(binary)
    return binary


def measure(meter: Path, binary: Path, expected: str, limit_s: int) -> Result:
    """One correct run."""

    def restrict() -> None:
        limits = {resource.RLIMIT_CPU: limit_s, resource.RLIMIT_AS: MEMORY_LIMIT, resource.RLIMIT_CORE: 0}
        for kind, limit in limits.items():
            _, hard = resource.getrlimit(kind)
            if hard == resource.RLIM_INFINITY or limit < hard:
                resource.setrlimit(kind, (limit, hard))

    result = subprocess.run([meter, binary], capture_output=True, errors="replace", preexec_fn=restrict, check=True)
    complaints, status, microseconds, kilobytes = result.stderr.rsplit(" ", 3)
    code = os.waitstatus_to_exitcode(int(status))
    if code == -signal.SIGXCPU:
        raise Failure(f"over {limit_s} s")
    if code != 0:
        raise Failure(f"status {code}\n{complaints[:2000]}")
    if result.stdout != expected:
        raise Failure(f"wrong output\n{result.stdout[:2000]}")
    return Result(int(microseconds) / 1e6, int(kilobytes) / 1024)


def compare(benchmark: Path, compilers: list[Compiler], runs: int, limit_s: int, scratch: Path) -> Row:
    """Prints the benchmark's row, and returns the result of each compiler that never failed."""
    meter = build(Compiler("meter", "main.c", "cc", "main.c -o main"), METER, CACHE)
    expected = (benchmark / "expected").read_text()
    binaries: dict[str, Path] = {}
    samples: dict[str, list[Result]] = {compiler.name: [] for compiler in compilers}
    cells: dict[str, str] = {}
    for _ in range(runs):
        for compiler in compilers:
            name = compiler.name
            if name not in samples:
                continue
            try:
                if name not in binaries:
                    source = (benchmark / compiler.source).read_bytes()
                    binaries[name] = build(compiler, source, CACHE if name in PEERS else scratch)
                samples[name].append(measure(meter, binaries[name], expected, limit_s))
            except Failure as failure:
                del samples[name]
                cells[name] = str(failure).splitlines()[0]
                print(f"{benchmark.name}, {name}: {failure}", file=sys.stderr)
    results = {
        name: Result(min(run.seconds for run in taken), max(run.megabytes for run in taken))
        for name, taken in samples.items()
    }
    cells |= {name: f"{result.seconds:.3f} s {result.megabytes:5.1f} MB" for name, result in results.items()}
    print_row(benchmark.name, [cells[compiler.name] for compiler in compilers])
    return Row(benchmark.name, results)


def print_row(head: str, cells: list[str]) -> None:
    print(head.ljust(16) + "".join(cell.rjust(19) for cell in cells), flush=True)


def requirement(text: str) -> tuple[str, float]:
    peer, _, ratio = text.partition("=")
    if peer not in (*PEERS, "best"):
        raise ValueError(text)
    return peer, float(ratio)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", type=re.compile, help="run only where one of these matches SUITE/NAME")
    parser.add_argument("--mic", default="build/mic", metavar="PATH")
    parser.add_argument("--runs", type=int, default=5, metavar="N")
    parser.add_argument("--time-limit", type=int, default=20, metavar="SECONDS", help="CPU time allowed for one run")
    parser.add_argument("--publish", action="store_true", help="rewrite the tables and chart of docs/performance.md")
    parser.add_argument(
        "--at-least",
        type=requirement,
        action="append",
        default=[],
        metavar="PEER=RATIO",
        help="fail if a suite's mean ratio is lower; PEER is cpp, rust, nim or best",
    )
    options = parser.parse_args()
    if options.runs < 1 or options.time_limit < 1:
        parser.error("--runs and --time-limit must be positive")
    if not shutil.which(options.mic):
        parser.error(f"no compiler at {options.mic}")
    if options.publish and options.patterns:
        parser.error("--publish needs every benchmark")
    return options


def installed_compilers(mic: str) -> list[Compiler]:
    return [
        Compiler(name, source, str(Path(found).absolute()), arguments)
        for name, source, program, arguments in [
            ("mic", "main.mi", mic, "build main.mi --release -o main"),
            ("cpp", "main.cpp", "g++", "-O2 -std=c++20 main.cpp -o main"),
            ("rust", "main.rs", "rustc", "-C opt-level=3 --edition 2021 main.rs -o main"),
            ("nim", "main.nim", "nim", "c -d:release --hints:off --nimcache:cache -o:main main.nim"),
        ]
        if (found := shutil.which(program))
    ]


def chosen_suites(patterns: list[re.Pattern[str]]) -> dict[str, list[Path]]:
    suites: dict[str, list[Path]] = {}
    for folder in sorted(path.parent for path in HERE.glob("*/*/expected")):
        if not patterns or any(pattern.search(str(folder.relative_to(HERE))) for pattern in patterns):
            suites.setdefault(folder.parent.name, []).append(folder)
    return suites


def summarise(rows: list[Row], requirements: list[tuple[str, float]]) -> bool:
    """Prints the mean ratios, and tells whether they meet the requirements."""
    means = {peer: mean for peer in (*PEERS, "best") if (mean := mean_ratio(rows, peer))}
    parts = ", ".join(f"{peer} {mean:.2f}" for peer, mean in means.items())
    print(f"geometric mean of time over mic's: {parts or 'nothing to compare'}\n")
    missed = [(peer, least) for peer, least in requirements if means.get(peer, 0) < least]
    for peer, least in missed:
        print(f"{peer}: {'below' if peer in means else 'not measured, wanted'} {least}", file=sys.stderr)
    return not missed


def main() -> int:
    options = parse_options()
    compilers = installed_compilers(options.mic)
    if options.publish and len(compilers) <= len(PEERS):
        raise SystemExit("--publish needs g++, rustc and nim")
    suites = chosen_suites(options.patterns)
    if not suites:
        raise SystemExit("no benchmark matches")
    CACHE.mkdir(mode=0o700, exist_ok=True)
    tables: dict[str, list[Row]] = {}
    is_fast = True
    with tempfile.TemporaryDirectory() as scratch:
        for suite, folders in suites.items():
            print_row(suite, [compiler.name for compiler in compilers])
            tables[suite] = [
                compare(folder, compilers, options.runs, options.time_limit, Path(scratch)) for folder in folders
            ]
            is_fast &= summarise(tables[suite], options.at_least)
    is_complete = all(len(row.results) == len(compilers) for rows in tables.values() for row in rows)
    if options.publish and is_complete:
        publish(tables, HERE.parents[1] / "docs")
    return 0 if is_complete and is_fast else 1


if __name__ == "__main__":
    sys.exit(main())
