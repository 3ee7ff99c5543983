"""Tests that are `.mi` files. The folder below tests/ decides what is done with one."""

import shlex
import shutil
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from .expectations import GoldenFile, describe_diagnostics, describe_run
from .workspace import ROOT, VARIANTS, Failure, Test, Workspace, decode, encode, require_equal

LEAK_STATUS = 99
# The user's part of the generated C lies between these lines.
PROGRAM_MARK = "/* ---- Program ---- */\n"
RUNTIME_MARK = "\n/* ---- Runtime and library ---- */\n"


def flags_of(golden: GoldenFile) -> list[str]:
    return shlex.split(" ".join(golden.setting("flags")))


def settle_comments(space: Workspace, golden: GoldenFile, actual: list[str]) -> None:
    if not space.is_blessing:
        require_equal("\n".join(actual), "\n".join(golden.expected), "the result")
    elif actual != golden.expected:
        golden.rewrite(actual)


def settle_sibling(space: Workspace, golden: GoldenFile, suffix: str, actual: str) -> None:
    sibling = golden.path.with_suffix(suffix)
    if space.is_blessing:
        sibling.write_bytes(encode(actual))
    else:
        require_equal(actual, decode(sibling.read_bytes()) if sibling.exists() else "", sibling.name)


def check_diagnostics(space: Workspace, golden: GoldenFile, *flags: str) -> None:
    entry = golden.path.name
    diagnostics = space.diagnose("check", entry, *flags, *flags_of(golden))
    settle_comments(space, golden, describe_diagnostics(diagnostics, entry))


def check_syntax(space: Workspace, golden: GoldenFile) -> None:
    check_diagnostics(space, golden, "--syntax-only")
    for stage in golden.setting("emit"):
        settle_sibling(space, golden, f".{stage}", space.mic(f"--emit={stage}", golden.path.name).require(0, 1).stdout)


def check_mir(space: Workspace, golden: GoldenFile) -> None:
    steps = golden.setting("step")
    if not steps:
        raise Failure("a line `// test-step: NAME` is missing")
    for step in steps:
        result = space.mic("--emit=mir", "--after", step, "--verify", golden.path.name, *flags_of(golden))
        settle_sibling(space, golden, f".{step}.mir", result.require(0).stdout)


def check_c(space: Workspace, golden: GoldenFile) -> None:
    text = space.mic("--emit-c", "--verify", golden.path.name, "-o", "-", *flags_of(golden)).require(0).stdout
    if PROGRAM_MARK not in text:
        raise Failure(f"the C lacks the line {PROGRAM_MARK}")
    settle_sibling(space, golden, ".c", text.partition(PROGRAM_MARK)[2].partition(RUNTIME_MARK)[0].lstrip("\n"))


def variants_for(space: Workspace, path: Path) -> list[str]:
    """One variant, chosen by the file's name, so that the whole suite costs two builds a program."""
    if space.is_thorough:
        return list(VARIANTS)
    return [VARIANTS[zlib.crc32(bytes(path.relative_to(ROOT))) % len(VARIANTS)]]


def check_run(space: Workspace, golden: GoldenFile) -> None:
    c_files = sorted(path.name for path in space.folder.glob("*.c"))
    arguments = shlex.split(" ".join(golden.setting("args")))
    stdin = "".join(f"{line}\n" for line in golden.setting("stdin"))

    def observe(*flags: str) -> list[str]:
        result = space.run(space.build(golden.path.name, *c_files, *flags_of(golden), *flags), *arguments, stdin=stdin)
        if result.status < 0 or result.status == LEAK_STATUS:
            raise Failure(f"{' '.join(flags)}\n{result}")
        return describe_run(result)

    actual = observe()
    settle_comments(space, golden, actual)
    for variant in variants_for(space, golden.path):
        if variant not in golden.setting("skip"):
            require_equal("\n".join(observe(variant)), "\n".join(actual), f"with {variant}, the result")


Check = Callable[[Workspace, GoldenFile], None]
CHECKS: dict[str, Check] = {
    "syntax": check_syntax,
    "diagnostics": check_diagnostics,
    "run": check_run,
    "library": check_run,
    "mir": check_mir,
    "c": check_c,
}


def run_golden(check: Check, path: Path, space: Workspace) -> None:
    golden = GoldenFile.read(path)
    if path.name == "main.mi":
        shutil.copytree(path.parent, space.folder, dirs_exist_ok=True)
    space.write(path.name, golden.source)
    check(space, golden)


def entry_files(folder: Path) -> Iterator[Path]:
    if (folder / "main.mi").exists():
        yield folder / "main.mi"
        return
    for path in sorted(folder.glob("*")):
        if path.is_dir():
            yield from entry_files(path)
        elif path.suffix == ".mi":
            yield path


def golden_tests() -> Iterator[Test]:
    for folder, check in CHECKS.items():
        for path in entry_files(ROOT / "tests" / folder):
            yield Test(str(path.relative_to(ROOT)), partial(run_golden, check, path))
