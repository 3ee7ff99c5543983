"""Faults around mic: signals, closed pipes and awkward names."""

import os
import signal
import subprocess
import sys

from ..runner.workspace import TIME_LIMIT_S, Workspace

HELLO = 'println("hello")\n'


def signalled_in_mid_build(space: Workspace, number: int) -> tuple[int, str]:
    """mic's status and report, when it and a C compiler that never ends are both sent the signal."""
    space.write("a.mi", HELLO)
    space.write("a", "earlier")
    space.write("slow-cc", "#!/bin/sh\necho > started\nexec sleep 100\n").chmod(0o755)
    os.mkfifo(space.folder / "started")
    (space.folder / "scratch").mkdir()
    restoring = (
        "import os, signal, sys; signal.signal(signal.SIGINT, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])"
    )
    with subprocess.Popen(
        [sys.executable, "-c", restoring, space.mic_path, "build", "a.mi", "--cc=./slow-cc"],
        cwd=space.folder,
        env={**os.environ, "TMPDIR": str(space.folder / "scratch")},
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
    ) as mic:
        (space.folder / "started").read_text()
        os.killpg(mic.pid, number)
        report = mic.communicate(timeout=TIME_LIMIT_S)[1]
    assert (space.folder / "a").read_text() == "earlier"
    return mic.returncode, report


def test_an_interrupt_leaves_no_temporary_file(space: Workspace) -> None:
    assert signalled_in_mid_build(space, signal.SIGINT) == (-signal.SIGINT, "")
    assert not any((space.folder / "scratch").iterdir())


def test_a_kill_keeps_the_earlier_output(space: Workspace) -> None:
    assert signalled_in_mid_build(space, signal.SIGKILL) == (-signal.SIGKILL, "")


def test_a_crash_says_whose_fault_it_is(space: Workspace) -> None:
    status, report = signalled_in_mid_build(space, signal.SIGSEGV)
    assert status == -signal.SIGSEGV and "E0010" in report and "a fault in mic" in report


def test_statuses_survive_a_parent_that_ignores_its_children(space: Workspace) -> None:
    space.write("failing_test.mi", 'panic("no")\n')
    ignoring = (
        "import os, signal, sys; signal.signal(signal.SIGCHLD, signal.SIG_IGN); os.execv(sys.argv[1], sys.argv[1:])"
    )
    space.run(sys.executable, "-c", ignoring, space.mic_path, "test").require(101)


def test_a_closed_or_full_standard_output_is_reported(space: Workspace) -> None:
    space.write("a.mi", HELLO)
    for redirection in (">&-", "> /dev/full"):
        result = space.run("sh", "-c", f'"$0" --emit-c a.mi -o - {redirection}', space.mic_path)
        assert "cannot write" in result.require(1).stderr


def test_a_depfile_escapes_what_make_would_misread(space: Workspace) -> None:
    for folder in ("a:b", "a#b", "a$b", "a\\ b", "é 'b'"):
        source = space.write(f"{folder}/main.mi", HELLO)
        space.mic("--emit-c", f"{folder}/main.mi", "-o", "out.c", "--depfile", "d").require(0)
        space.write("Makefile", "out.c:\n\ttrue\ninclude d\n")
        for age, status in ((-100, 0), (100, 1)):
            time = (space.folder / "out.c").stat().st_mtime + age
            os.utime(source, (time, time))
            space.run("make", "--question", env={"MAKEFLAGS": ""}).require(status)
