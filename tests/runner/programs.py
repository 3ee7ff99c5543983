"""Whole programs: a folder with main.mi, the output in `expected`, and any standard input in `input`."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .golden import variants_for
from .workspace import ROOT, STRICT_C, Failure, Test, Workspace, decode, require_equal


def find_clang() -> str:
    found = shutil.which("clang-19") or shutil.which("clang")
    if not found:
        raise Failure("clang is not installed")
    return found


def run_program(folder: Path, space: Workspace) -> None:
    shutil.copytree(folder, space.folder, dirs_exist_ok=True)
    expected = decode((folder / "expected").read_bytes())
    stdin = decode((folder / "input").read_bytes()) if (folder / "input").exists() else ""

    def require_output(program: Path, how: str) -> None:
        require_equal(space.run(program, stdin=stdin).require(0).stdout, expected, f"built {how}, the output")

    require_output(space.build("main.mi"), "plainly")
    for variant in variants_for(space, folder):
        require_output(space.build("main.mi", variant), f"with {variant}")

    space.mic("--emit-c", "main.mi").require(0)
    space.run("gcc", *STRICT_C, "-fsyntax-only", "main.c").require(0)
    space.run(find_clang(), *STRICT_C, "main.c", "-lm", "-o", ".alone").require(0)
    require_output(space.folder / ".alone", "by clang")


def check_benchmark(path: Path, space: Workspace) -> None:
    """Running them takes too long; `make bench` does that."""
    space.build(path)


def program_tests() -> Iterator[Test]:
    for path in sorted([*ROOT.glob("tests/programs/*/main.mi"), *ROOT.glob("samples/*/main.mi")]):
        yield Test(str(path.parent.relative_to(ROOT)), partial(run_program, path.parent))
    for path in sorted(ROOT.glob("tools/bench/**/main.mi")):
        yield Test(str(path.parent.relative_to(ROOT)), partial(check_benchmark, path))
