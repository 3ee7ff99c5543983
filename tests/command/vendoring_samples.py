"""The projects in samples/vendoring, built as their own first lines say."""

import os
import shutil
import sys
import time

from ..runner.workspace import ROOT, Workspace

# A folder with a space in its name, to try the quoting too.
SAMPLES = "my samples"
QUIET_MAKE = {"MAKEFLAGS": "", "MFLAGS": ""}


def copy_samples(space: Workspace) -> None:
    shutil.copytree(ROOT / "samples/vendoring", space.folder / SAMPLES)


def add_module(space: Workspace, version: int) -> None:
    """Has the library import a module, and makes that module newer than all that was built."""
    library = space.folder / SAMPLES / "settings.mi"
    if version == 1:
        library.write_text(f"use local.extra\n{library.read_text()}fn version() int: VERSION\n")
    module = space.write(f"{SAMPLES}/extra.mi", f"const VERSION = {version}\n")
    os.utime(module, ns=(time.time_ns(), time.time_ns()))


def test_c_under_make(space: Workspace) -> None:
    copy_samples(space)
    add_module(space, 1)
    make = ("make", "-C", f"{SAMPLES}/make", f"MIC={space.mic_path}", "CFLAGS=-std=c99 -Wall -Wextra -Werror")
    space.run(*make, env=QUIET_MAKE).require(0)
    expected = "host is example.org\nport is 8080\nthe next port is 8081\nline 2: expected one '=' in 'port'\n"
    assert space.run(f"{SAMPLES}/make/show").require(0).stdout == expected
    assert "settings" not in space.run(*make, env=QUIET_MAKE).require(0).stdout
    add_module(space, 2)
    again = space.run(*make, env=QUIET_MAKE).require(0).stdout
    assert "settings.c" in again and "main.c" not in again


def test_cpp_under_cmake(space: Workspace) -> None:
    copy_samples(space)
    add_module(space, 1)
    space.run("cmake", "-S", f"{SAMPLES}/cmake", "-B", "my build", f"-DMIC={space.mic_path}", env=QUIET_MAKE).require(0)
    build = ("cmake", "--build", "my build")
    space.run(*build, env=QUIET_MAKE).require(0)
    expected = "host\nport\ncaught settings.mi:32: index 2 is out of bounds for length 2\n"
    assert space.run("my build/show").require(0).stdout == expected
    assert "Compiling Miri" not in space.run(*build, env=QUIET_MAKE).require(0).stdout
    add_module(space, 2)
    assert "Compiling Miri" in space.run(*build, env=QUIET_MAKE).require(0).stdout


def test_python_through_ctypes(space: Workspace) -> None:
    copy_samples(space)
    space.mic("--library", f"{SAMPLES}/settings.mi").require(0)
    space.run("gcc", "-shared", "-fPIC", "settings.c", "-o", f"{SAMPLES}/python/libsettings.so").require(0)
    shown = space.run(sys.executable, "-X", "utf8", f"{SAMPLES}/python/show.py").require(0).stdout
    assert shown == "{'city': 'Zürich', 'port': '8080'}\nline 1: expected one '=' in 'port'\n"
