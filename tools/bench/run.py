#!/usr/bin/env python3
"""Times the programs that mic builds against the same programs in C++, Rust and Nim.

A benchmark is a folder holding main.mi, main.cpp, main.rs, main.nim and the output they share, `expected`.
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
from statistics import geometric_mean

PEERS = ("cpp", "rust", "nim")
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


def measure(meter: Path, binary: Path, expected: str, limit_s: int) -> tuple[float, float]:
    """CPU seconds and peak megabytes of one correct run."""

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
    return int(microseconds) / 1e6, int(kilobytes) / 1024


def compare(benchmark: Path, compilers: list[Compiler], runs: int, limit_s: int, scratch: Path) -> dict[str, float]:
    """Prints the benchmark's row, and returns the time of each compiler that never failed."""
    meter = build(Compiler("meter", "main.c", "cc", "main.c -o main"), METER, CACHE)
    expected = (benchmark / "expected").read_text()
    binaries: dict[str, Path] = {}
    samples: dict[str, list[tuple[float, float]]] = {compiler.name: [] for compiler in compilers}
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
                if name != "reference":
                    print(f"{benchmark.name}, {name}: {failure}", file=sys.stderr)
    times = {name: min(seconds for seconds, _ in taken) for name, taken in samples.items()}
    for name, taken in samples.items():
        cells[name] = f"{times[name]:.3f} s {max(peak for _, peak in taken):5.1f} MB"
    print_row(benchmark.name, [cells[compiler.name] for compiler in compilers])
    return times


def print_row(head: str, cells: list[str]) -> None:
    print(head.ljust(16) + "".join(cell.rjust(19) for cell in cells), flush=True)


def requirement(text: str) -> tuple[str, float]:
    peer, _, ratio = text.partition("=")
    if peer not in (*PEERS, "reference", "best"):
        raise ValueError(text)
    return peer, float(ratio)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", type=re.compile, help="run only the names that match one of these")
    parser.add_argument("--suite", type=Path, default=Path(__file__).parent, metavar="DIR")
    parser.add_argument("--mic", default="build/mic", metavar="PATH")
    parser.add_argument("--reference", metavar="PATH", help="the reference Miri compiler; it is allowed to fail")
    parser.add_argument("--runs", type=int, default=5, metavar="N")
    parser.add_argument("--time-limit", type=int, default=20, metavar="SECONDS", help="CPU time allowed for one run")
    parser.add_argument(
        "--at-least",
        type=requirement,
        action="append",
        default=[],
        metavar="PEER=RATIO",
        help="fail below this mean ratio; PEER is cpp, rust, nim, reference or best",
    )
    options = parser.parse_args()
    if options.runs < 1 or options.time_limit < 1:
        parser.error("--runs and --time-limit must be positive")
    if options.reference and not shutil.which(options.reference):
        parser.error(f"no compiler at {options.reference}")
    benchmarks = [
        path.parent
        for path in sorted(options.suite.glob("*/expected"))
        if not options.patterns or any(pattern.search(path.parent.name) for pattern in options.patterns)
    ]
    if not benchmarks:
        parser.error("no benchmark matches")
    compilers = [
        Compiler(name, source, str(Path(found).absolute()), arguments)
        for name, source, program, arguments in [
            ("mic", "main.mi", options.mic, "build main.mi --release -o main"),
            ("cpp", "main.cpp", "g++", "-O2 -std=c++20 main.cpp -o main"),
            ("rust", "main.rs", "rustc", "-C opt-level=3 --edition 2021 main.rs -o main"),
            ("nim", "main.nim", "nim", "c -d:release --hints:off --nimcache:cache -o:main main.nim"),
            ("reference", "main.mi", options.reference, "build main.mi --release --opt-level 3 -o main"),
        ]
        if program and (found := shutil.which(program))
    ]
    names = [compiler.name for compiler in compilers]
    base = "mic" if "mic" in names else "cpp"
    if base not in names or (options.at_least and base != "mic"):
        parser.error(f"no compiler at {options.mic}")

    CACHE.mkdir(mode=0o700, exist_ok=True)
    print_row("", names)
    with tempfile.TemporaryDirectory() as scratch:
        rows = [compare(path, compilers, options.runs, options.time_limit, Path(scratch)) for path in benchmarks]
    passed = all(name in row for row in rows for name in names if name != "reference")
    for row in rows:
        if peer_times := [row[peer] for peer in PEERS if peer in row]:
            row["best"] = min(peer_times)
    means: dict[str, float] = {}
    parts: list[str] = []
    for name in (*names, "best"):
        ratios = [row[name] / row[base] for row in rows if name in row and base in row]
        if ratios and name != base:
            means[name] = geometric_mean(ratios)
            share = f" ({len(ratios)} of {len(rows)})" if len(ratios) < len(rows) else ""
            parts.append(f"{name} {means[name]:.2f}{share}")
    for peer, least in options.at_least:
        if means.get(peer, 0) < least:
            passed = False
            print(f"{peer}: {'below' if peer in means else 'not measured, wanted'} {least}", file=sys.stderr)
    print(f"geometric mean of time over {base}'s: {', '.join(parts) or 'nothing to compare'}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
