"""Runs the tests with a mic built under the sanitizers, and says which lines of compiler/ and cruntime/ they reach.

`make coverage` builds that mic and calls this. The lines that were missed are listed in missed.txt, beside it.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LEAST_SHARE = 0.92

# Stands before a C compiler in the PATH. It keeps each source, with gcov's notes and counts, in a folder of its own.
COUNTING_COMPILER = """#!/bin/sh
case " $* " in *" -nostdinc "*) exec '{compiler}' "$@" ;; esac  # Counting needs the C library.
kept=$(mktemp -d '{programs}/XXXXXXXX')
for word; do
  case $word in *.c) [ ! -f "$word" ] || cp -- "$word" "$kept" ;; esac
done
exec '{compiler}' "$@" -O0 --coverage -fprofile-update=atomic -dumpdir "$kept/" '-Wl,--wrap=_Exit,{saver}'
"""
# A panic ends in _Exit, which would lose the counts.
COUNT_SAVER = "void __gcov_dump(void), _exit(int); void __wrap__Exit(int status) { __gcov_dump(); _exit(status); }"
# A function of the runtime is one line, or ends with a brace in column 0.
FUNCTION = re.compile(r"^\w[^;{}=#]*?\b(mi_\w+)\([^;{}]*\)\s*\{(?:[^\n]*\}$|.*?^\})", re.MULTILINE | re.DOTALL)
COMMENT_OR_TOKEN = re.compile(r"""/\*.*?\*/|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S)""", re.DOTALL)
# What a library's prefix has replaced, at the start of a name.
PREFIXED = ((r"\w+?_(?=mi_|MI_)", ""), (r"\w+?_(?=host_)", "mi_"), (r"\w+?_(?=context_)", "mi_api_"))

Line = tuple[Path, int]
Coverage = dict[Line, bool]


@dataclass(frozen=True)
class Function:
    """Tokens, which survive the emitter's wrapping and prefixing, with the line of each."""

    tokens: tuple[str, ...]
    lines: tuple[int, ...]


@cache
def unprefixed(word: str) -> str:
    for pattern, original in PREFIXED:
        if found := re.match(pattern, word):
            return original + word[found.end() :]
    return word


@cache
def function_in(text: str, first_line: int = 0) -> Function:
    found = [token for token in COMMENT_OR_TOKEN.finditer(text) if token[1]]
    return Function(
        tuple(unprefixed(token[1]) for token in found),
        tuple(first_line + text.count("\n", 0, token.start()) for token in found),
    )


@cache
def catalogue() -> dict[str, list[tuple[Path, Function]]]:
    """The variants of each function of the runtime."""
    variants = defaultdict(list)
    for path in sorted(ROOT.glob("cruntime/*.c")):
        text = path.read_text()
        for found in FUNCTION.finditer(text):
            variants[found[1]].append((path, function_in(found[0], text.count("\n", 0, found.start()) + 1)))
    return dict(variants)


@cache
def origins_of_lines(name: str, copy: Function) -> dict[int, Line]:
    """Where in cruntime/ each line of an emitted function comes from."""
    matchers = [
        (SequenceMatcher(None, copy.tokens, original.tokens, autojunk=False), path, original)
        for path, original in catalogue()[name]
    ]
    matcher, path, original = max(matchers, key=lambda one: one[0].ratio())
    origins: dict[int, Line] = {}
    for in_copy, in_original, size in matcher.get_matching_blocks():
        for at in range(size):
            origins.setdefault(copy.lines[in_copy + at], (path, original.lines[in_original + at]))
    return origins


def counted_lines(kept: Path) -> Iterator[tuple[Line, bool | None]]:
    """The lines of the runtime in one compilation. Each was run, or not run, or has no code: None."""
    notes = sorted(kept.glob("*.gcno"))
    if not notes:
        return
    reports = subprocess.run(["gcov", "--json-format", "--stdout", *notes], capture_output=True, check=True).stdout
    for file in (file for report in reports.splitlines() for file in json.loads(report)["files"]):
        source = kept / Path(file["file"]).name
        if not source.exists():
            continue
        text = source.read_text(errors="replace").split("\n")
        was_run = {line["line_number"]: line["count"] > 0 for line in file["lines"]}
        for function in file["functions"]:
            name, start = unprefixed(function["name"]), function["start_line"]
            if name in catalogue():
                copy = function_in("\n".join(text[start - 1 : function["end_line"]]))
                for line, origin in origins_of_lines(name, copy).items():
                    yield origin, was_run.get(start + line)


def runtime_coverage(programs: Path) -> Coverage:
    compiled: set[Line] = set()
    coverage: Coverage = {}
    for kept in programs.iterdir():
        for line, was_run in counted_lines(kept):
            compiled.add(line)
            if was_run is not None:
                coverage[line] = coverage.get(line, False) or was_run
    # Of a function that no test emits, every line but a lone brace is missed.
    for path, function in (variant for variants in catalogue().values() for variant in variants):
        for token, number in zip(function.tokens, function.lines, strict=True):
            if token not in ("{", "}", "else") and (path, number) not in compiled:
                coverage[path, number] = False
    return coverage


def compiler_coverage(build: Path, counts: Path) -> Coverage:
    merged = counts / "merged.profdata"
    subprocess.run(["llvm-profdata-19", "merge", "-o", merged, *counts.glob("*.profraw")], check=True)
    objects = [f"{build}/mic", f"-object={build}/unit_tests"]
    export = ["llvm-cov-19", "export", "-format=lcov", "-skip-functions", f"-instr-profile={merged}"]
    report = subprocess.run([*export, *objects, ROOT / "compiler"], stdout=subprocess.PIPE, text=True, check=True)
    return {
        (Path(path), int(number)): int(count) > 0
        for path, records in re.findall(r"SF:([^\n]*)(.*?)end_of_record", report.stdout, re.DOTALL)
        for number, count in re.findall(r"\nDA:(\d+),(\d+)", records)
    }


def run_tests(build: Path, counts: Path, runner_arguments: list[str]) -> bool:
    for folder in ("bin", "programs", "reports"):
        (counts / folder).mkdir(parents=True, exist_ok=True)
    saver = counts / "saver.o"
    subprocess.run(["gcc", "-xc", "-", "-fPIC", "-c", "-o", saver], input=COUNT_SAVER, text=True, check=True)
    for name in ("cc", "gcc", "g++"):
        script = counts / "bin" / name
        script.write_text(
            COUNTING_COMPILER.format(programs=counts / "programs", compiler=shutil.which(name), saver=saver)
        )
        script.chmod(0o755)
    variables = {
        **os.environ,
        "PATH": f"{counts / 'bin'}:{os.environ['PATH']}",
        # %c counts straight into the file, since `mic run` never exits: it becomes the program.
        "LLVM_PROFILE_FILE": str(counts / "%c%m.profraw"),
        # In files, since a test that expects mic to fail might take a report for that failure.
        **dict.fromkeys(("ASAN_OPTIONS", "UBSAN_OPTIONS"), f"log_path={counts / 'reports/report'}"),
    }
    runner = [sys.executable, "-m", "tests.runner", "--mic", str(build / "mic"), *runner_arguments]
    has_passed = subprocess.run(runner, cwd=ROOT, env=variables, check=False).returncode == 0
    faults = [report for report in (counts / "reports").iterdir() if b"SUMMARY" in report.read_bytes()]
    print(f"{len(faults)} sanitizer reports", *faults, sep="\n")
    return has_passed and not faults


def missed_lines(coverage: Coverage) -> Iterator[str]:
    lines_of = cache(lambda path: path.read_text().split("\n"))
    for (path, number), was_run in sorted(coverage.items()):
        if not was_run:
            yield f"{path.relative_to(ROOT)}:{number}: {lines_of(path)[number - 1].strip()}\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to the test runner.")
    parser.add_argument("build", type=Path, help="the folder of the instrumented mic")
    parser.add_argument("--add", action="store_true", help="keep the counts of earlier runs of the same mic")
    options, runner_arguments = parser.parse_known_args()
    build = options.build.resolve()
    counts = build / "counts"
    if not options.add:
        shutil.rmtree(counts, ignore_errors=True)

    is_well = run_tests(build, counts, runner_arguments)
    coverages = {"compiler/": compiler_coverage(build, counts), "cruntime/": runtime_coverage(counts / "programs")}
    for folder, coverage in coverages.items():
        reached = sum(coverage.values())
        print(f"{folder} {reached / len(coverage):.1%}: {reached:,} of {len(coverage):,} lines")
        is_well = is_well and reached >= LEAST_SHARE * len(coverage)
    (build / "missed.txt").write_text("".join(line for one in coverages.values() for line in missed_lines(one)))
    return 0 if is_well else 1


if __name__ == "__main__":
    sys.exit(main())
