"""Quick builds compile a program in parts, and an edit recompiles only the parts that it changes."""

import os
import pty
import shutil
import subprocess

from ..runner.workspace import ROOT, Workspace
from .c_compiler import HELLO, calls, install_logging_compiler

FIRST = """use system.collections.list

var count = 0

fn first(items [int], at int) int
    count += 1
    return items[at] + count
"""
SECOND = """use system.collections.list

fn second(at int) int
    let items = List([10, 20])
    return items[at]
"""
MAIN = """use system.collections.list
use system.os
use local.first
use local.second

var extra = 0
for _ in Args()
    extra += 1
println(f"{first(List([1]), 0)} {first(List([1]), 0)} {second(1 + extra)}")
"""


def files_compiled(space: Workspace, *arguments: str) -> int:
    """Also requires that the parts linked, and so that mic did not fall back on one file."""
    space.write("calls", "")
    space.mic(*arguments, "--cc=./logging-gcc").require(0)
    *compiles, link = calls(space)
    assert all("-c" in call for call in compiles) and not any(word.endswith(".c") for word in link)
    return len(compiles)


def write_project(space: Workspace) -> None:
    install_logging_compiler(space)
    for name, text in (("first", FIRST), ("second", SECOND), ("main", MAIN)):
        space.write(f"{name}.mi", text)


def test_an_edit_recompiles_its_module(space: Workspace) -> None:
    write_project(space)
    assert files_compiled(space, "build", "main.mi") == 4
    assert space.run("./main").stdout == "2 3 20\n"
    assert files_compiled(space, "build", "main.mi") == 0
    space.write("first.mi", FIRST.replace("+= 1", "+= 5"))
    assert files_compiled(space, "build", "main.mi") == 1
    assert space.run("./main").stdout == "6 11 20\n"


def test_panics_follow_moved_lines_without_recompiling(space: Workspace) -> None:
    write_project(space)
    files_compiled(space, "build", "main.mi")
    assert "second.mi:5" in space.run("./main", "x").require(1).stderr
    space.write("second.mi", "\n\n" + SECOND)
    assert files_compiled(space, "build", "main.mi") == 1
    assert "second.mi:7" in space.run("./main", "x").require(1).stderr


def test_programs_share_the_runtime(space: Workspace) -> None:
    install_logging_compiler(space)
    space.write("a.mi", HELLO)
    space.write("b.mi", HELLO.replace("hello", "howdy"))
    assert [files_compiled(space, "run", name) for name in ("a.mi", "b.mi")] == [2, 1]
    assert space.results[-1].stdout == "howdy\n"


def test_a_damaged_object_does_no_harm(space: Workspace) -> None:
    space.write("a.mi", HELLO)
    space.mic("build", "a.mi").require(0)
    objects = list((space.folder / ".cache").glob("mic-object-*"))
    assert objects
    for path in objects:
        path.write_text("")
    assert space.mic("run", "a.mi").require(0).stdout == "hello\n"


def test_whole_programs_build_in_parts(space: Workspace) -> None:
    install_logging_compiler(space)
    for name in ("tiny_interpreter", "edge-names-like-generated", "edge-names-libc-functions", "edge-string-c-hazards"):
        folder = shutil.copytree(ROOT / "tests/programs" / name, space.folder / name)
        assert files_compiled(space, "run", f"{name}/main.mi") > 0
        assert space.results[-1].stdout == (folder / "expected").read_bytes().decode(errors="surrogateescape")


def test_a_slow_build_shows_progress_on_a_terminal(space: Workspace) -> None:
    space.write("a.mi", HELLO)
    space.write("slow-gcc", '#!/bin/sh\nsleep 2\nexec cc "$@"\n').chmod(0o755)
    screen, terminal = pty.openpty()
    command = [str(space.mic_path), "build", "a.mi", "--release", "--cc=./slow-gcc"]
    subprocess.run(command, cwd=space.folder, stderr=terminal, check=True)
    os.close(terminal)
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    assert "\rCompiling C: " in shown and shown.endswith(" \r")
    assert space.run(*command).require(0).stderr == ""


def test_timings_name_each_phase(space: Workspace) -> None:
    space.write("a.mi", HELLO)
    result = space.mic("run", "a.mi", "--timings").require(0)
    phases = [line.split()[0] for line in result.stderr.splitlines()]
    assert {"parse", "check", "lower", "mono", "counts", "emit", "c-compiler"} < set(phases) and phases[-1] == "total"
    assert result.stdout == "hello\n"
