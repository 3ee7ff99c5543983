#!/usr/bin/env python3
"""Measures the C that mic writes: warnings, other targets, readability, and the size of diffs.

The figures of libraries (linking, threads, failed allocations) are tests, which the `libraries` part runs.
Exits with 1 if a figure misses its limit. A target whose tools are missing is named and left out.
"""

import argparse
import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WARNINGS = "-O2 -Wall -Wextra -Wpedantic -Wconversion -Wshadow"
CLANG = shutil.which("clang-19") or "clang"
STRICT_COMPILERS = ["gcc -std=c99", f"{CLANG} -std=c99", "g++ -x c++ -std=c++17", f"{CLANG} -x c++ -std=c++17"]
# How to build, and how to run.
TARGETS = {
    "tcc": ("tcc", ""),
    "-m32": ("gcc -m32 -msse2 -mfpmath=sse -idirafter /usr/include/x86_64-linux-gnu -std=c99 -O1", ""),
    "powerpc": ("powerpc-linux-gnu-gcc -static -std=c99 -O1", "qemu-ppc"),
    "wasm32-wasi": (
        "clang-14 --target=wasm32-wasi -std=c99 -O1 -Wl,-z,stack-size=1048576",
        # Node 20 can crash in a fast call when the module's memory grows.
        f"node --no-warnings --no-turbo-fast-api-calls {ROOT}/tools/run_wasi.mjs",
    ),
    "mingw": ("x86_64-w64-mingw32-gcc -std=c99 -O1", "wine"),
}
LINE_LIMITS = {"hello": 60, "demo": 900}
C_WORDS = """bool break case char const continue default do double else false float for if return sizeof static struct
    switch true void while NULL"""
NOT_CODE = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\])*"', re.DOTALL)


def run(command: list[str], folder: Path, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    environment = {**os.environ, "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml="}
    return subprocess.run(command, cwd=folder, input=stdin, capture_output=True, env=environment, check=False)


@dataclass
class Program:
    source: Path
    folder: Path  # A copy to work in.
    mic: Path

    def emit(self, *flags: str) -> str:
        done = run([str(self.mic), "--emit-c", "main.mi", "-o", "-", *flags], self.folder)
        if done.returncode != 0:
            sys.exit(f"{self.source}: {done.stderr.decode()}")
        return done.stdout.decode()

    def read(self, name: str) -> bytes:
        return (self.source / name).read_bytes() if (self.source / name).exists() else b""


def report(what: str, figure: object, is_good: bool) -> bool:
    print(f"{'ok  ' if is_good else 'MISS'} {what}: {figure}", flush=True)
    return is_good


def report_faults(what: str, programs: list[Program], find_fault: Callable[[Program], str]) -> bool:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        faults = [(one, fault) for one, fault in zip(programs, pool.map(find_fault, programs), strict=True) if fault]
    for program, fault in faults:
        print(f"     {program.source.name}: {fault[:600]}")
    return report(what, f"{len(programs) - len(faults)} of {len(programs)}", not faults)


def warnings(programs: list[Program]) -> bool:
    def check(compiler: str) -> bool:
        command = [*compiler.split(), *WARNINGS.split(), "-c", "main.c"]
        return report_faults(f"no warning, {compiler}", programs, lambda one: run(command, one.folder).stderr.decode())

    silent = report_faults("no pragma", programs, lambda one: "#pragma" * ("#pragma" in one.emit()))
    return all([silent, *map(check, STRICT_COMPILERS)])


def targets(programs: list[Program]) -> bool:
    def check(name: str) -> bool:
        build, launch = (command.split() for command in TARGETS[name])
        if missing := [words[0] for words in (build, launch) if words and not shutil.which(words[0])]:
            print(f"     {name} is left out: install {' and '.join(missing)}")
            return True

        def find_fault(program: Program) -> str:
            done = run([*build, "main.c", "-lm", "-o", "main.exe"], program.folder)
            if done.returncode == 0:
                done = run([*launch, "./main.exe"], program.folder, program.read("input"))
            output = done.stdout.replace(b"\r\n", b"\n") if name == "mingw" else done.stdout
            is_right = done.returncode == 0 and output == program.read("expected")
            return "" if is_right else f"status {done.returncode} {done.stderr.decode(errors='replace')}"

        return report_faults(f"right under {name}", programs, find_fault)

    results = [check(name) for name in TARGETS]
    return all(results)


def users_code(program: Program, *flags: str) -> str:
    text = program.emit(*flags)
    return NOT_CODE.sub("", text.partition("/* ---- Program ---- */")[2].partition("/* ---- Runtime and")[0])


def readability(programs: list[Program]) -> bool:
    rows = []
    for program in programs:
        code = users_code(program, "--number-temporaries")
        words = [w for w in re.findall(r"\b[A-Za-z_]\w*", code) if w not in C_WORDS.split() and not w.endswith("_t")]
        miri = [line.strip() for path in program.source.glob("**/*.mi") for line in path.read_text().split("\n")]
        temporaries = sum(re.fullmatch(r"t\d+", word) is not None for word in words)
        c_lines = sum(line.strip() != "" for line in users_code(program).split("\n"))
        miri_lines = sum(line != "" and not line.startswith("//") for line in miri)
        rows.append((program.source.name, temporaries, len(words), c_lines, miri_lines, words.count("goto")))
    temporaries, uses, c_lines, miri_lines, gotos = (sum(int(row[at]) for row in rows) for at in range(1, 6))
    most_temporaries = max(rows, key=lambda row: row[1] / row[2])
    longest = max(rows, key=lambda row: row[3] / row[4])
    widest = max(len(line) for program in programs for line in program.emit().split("\n"))
    share = f"{temporaries / uses:.1%}; most in {most_temporaries[0]}, {most_temporaries[1] / most_temporaries[2]:.1%}"
    ratio = f"{c_lines / miri_lines:.2f}; most in {longest[0]}, {longest[3] / longest[4]:.2f}"
    nameless = sum(len(re.findall(r"\bt\d+\b", users_code(program))) for program in programs)
    results = [
        report("temporaries without a name, among identifiers", f"{nameless / uses:.1%}", nameless <= 0.08 * uses),
        report("all temporaries, among identifiers", share, temporaries <= 0.08 * uses),
        report("lines of C to a line of Miri", ratio, c_lines <= 2 * miri_lines),
        report("goto", gotos, gotos == 0),
        report("widest line", widest, widest <= 100),
    ]
    for name, program in {one.source.name: one for one in programs if one.source.name in LINE_LIMITS}.items():
        lines = program.emit().count("\n")
        results.append(report(f"lines of {name}", lines, lines <= LINE_LIMITS[name]))
    return all(results)


def changed_lines(before: str, after: str) -> int:
    matcher = difflib.SequenceMatcher(None, before.split("\n"), after.split("\n"), autojunk=False)
    return sum(max(i2 - i1, j2 - j1) for tag, i1, i2, j1, j2 in matcher.get_opcodes() if tag != "equal")


def largest_change(program: Program) -> int:
    """Puts two lines at the top of a function, for each of the first few in turn."""
    path = program.folder / "main.mi"
    source, before = path.read_text(), program.emit()
    changes = [0]
    for start in list(re.finditer(r"^fn \w+\([^:\n]*\n(?=    \S)", source, re.MULTILINE))[:4]:
        path.write_text(f'{source[: start.end()]}    let added = "edited"\n    println(added)\n{source[start.end() :]}')
        # A function that a kernel calls cannot print.
        if b"E1211" not in run([str(program.mic), "check", "main.mi"], program.folder).stderr:
            changes.append(changed_lines(before, program.emit()))
    path.write_text(source)
    return max(changes)


def stability(programs: list[Program]) -> bool:
    def differs(program: Program) -> str:
        elsewhere = run([str(program.mic), "--emit-c", str(program.source / "main.mi"), "-o", "-"], Path("/"))
        return "" if elsewhere.stdout.decode() == program.emit() else "other bytes"

    def spreads(program: Program) -> str:
        changed = largest_change(program)
        return f"{changed} lines" if changed > 6 else ""

    same = report_faults("the same bytes from any directory", programs, differs)
    return report_faults("a two-line edit changes at most 6 lines", programs, spreads) and same


def libraries(programs: list[Program]) -> bool:
    done = run([sys.executable, "-m", "tests.runner", "--mic", str(programs[0].mic), "command/vendoring.py"], ROOT)
    return report("tests of libraries", done.stdout.decode().strip(), done.returncode == 0)


def main() -> int:
    parts = {part.__name__: part for part in (readability, stability, libraries, warnings, targets)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="with main.mi (default: the samples and test programs)")
    parser.add_argument("--only", action="append", choices=parts)
    parser.add_argument("--mic", type=Path, default=ROOT / "build/mic")
    arguments = parser.parse_args()
    found = [path.parent for place in ("samples", "tests/programs") for path in ROOT.glob(f"{place}/*/main.mi")]
    with tempfile.TemporaryDirectory() as scratch:
        programs = []
        for number, source in enumerate(arguments.folders or sorted(found)):
            copy = Path(shutil.copytree(source, Path(scratch, str(number)), copy_function=shutil.copyfile))
            copy.chmod(0o700)
            programs.append(Program(source.resolve(), copy, arguments.mic.resolve()))
            (copy / "main.c").write_text(programs[-1].emit())
        results = [parts[name](programs) for name in arguments.only or parts]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
