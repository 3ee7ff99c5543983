"""Faults around mic: signals, closed pipes and awkward names."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable

from ..runner.workspace import TIME_LIMIT_S, Workspace

HELLO = 'println("hello")\n'


def signalled_in_mid_build(
    space: Workspace, number: int, send: Callable[[int, int], None] = os.killpg
) -> tuple[int, str]:
    """mic's status and report, when it is sent the signal; by default with its C compiler, which never ends."""
    space.write("a.mi", HELLO)
    space.write("a", "earlier")
    space.write("slow-cc", "#!/bin/sh\necho > started\nexec sleep 1000\n").chmod(0o755)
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
        send(mic.pid, number)
        report = mic.communicate(timeout=TIME_LIMIT_S)[1]
    assert (space.folder / "a").read_text() == "earlier"
    return mic.returncode, report


def test_an_interrupt_leaves_no_temporary_file(space: Workspace) -> None:
    assert signalled_in_mid_build(space, signal.SIGINT) == (-signal.SIGINT, "")
    assert not any((space.folder / "scratch").iterdir())


def test_terminating_mic_alone_ends_its_compiler(space: Workspace) -> None:
    assert signalled_in_mid_build(space, signal.SIGTERM, os.kill) == (-signal.SIGTERM, "")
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
    for line in ("--version", "explain E0003", "test --format json"):
        assert "cannot write" in space.run("sh", "-c", f'"$0" {line} > /dev/full', space.mic_path).require(1).stderr
    space.run("sh", "-c", '"$0" frobnicate 2> /dev/full', space.mic_path).require(1)


def test_a_pipe_without_a_reader_is_reported(space: Workspace) -> None:
    """A program that mic runs still ends quietly, as `| head` expects."""
    space.write("a.mi", HELLO)
    reader, writer = os.pipe()
    os.close(reader)
    for arguments, status in ((["--emit-c", "a.mi", "-o", "-"], 1), (["run", "a.mi"], -signal.SIGPIPE)):
        done = subprocess.run([space.mic_path, *arguments], cwd=space.folder, stdout=writer, stderr=subprocess.PIPE)
        assert done.returncode == status and (b"Broken pipe" in done.stderr) == (status == 1)
    os.close(writer)


def test_a_program_fails_if_its_output_is_lost(space: Workspace) -> None:
    for source in (HELLO, f"use system.process\n{HELLO}exit(0)\n"):
        space.write("a.mi", source)
        result = space.run("sh", "-c", '"$0" run a.mi > /dev/full', space.mic_path).require(1)
        assert result.stderr == "cannot write to standard output: No space left on device\n"


def test_a_program_waits_for_input_that_does_not_block(space: Workspace) -> None:
    space.write("a.mi", "use system.os\n\nwhile let Some(line) = Stdin().read_line(): println(line)\n")
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    with subprocess.Popen([space.build("a.mi")], stdin=reader, stdout=subprocess.PIPE) as echo:
        assert echo.stdout
        with os.fdopen(writer, "wb", buffering=0) as typed:
            for _ in range(200):
                typed.write(b"line\n")
                assert echo.stdout.readline() == b"line\n"
    os.close(reader)


def test_a_cache_that_cannot_be_written_is_named(space: Workspace) -> None:
    space.write("a.mi", HELLO)
    space.write("file", "")
    stderr = space.mic("run", "a.mi", env={"MIC_CACHE_DIR": "file/cache"}).require(1).stderr
    assert "cannot write 'file/cache/" in stderr and "MIC_CACHE_DIR" in stderr
    assert "mic-" in space.mic("build", "a.mi", env={"TMPDIR": "/proc"}).require(1).stderr


def test_the_cache_falls_back_to_a_private_folder(space: Workspace) -> None:
    space.write("a.mi", HELLO)
    space.write("file", "")
    places = {"MIC_CACHE_DIR": "", "XDG_CACHE_HOME": "file", "HOME": "home", "TMPDIR": str(space.folder)}
    space.mic("run", "a.mi", env=places).require(0)
    assert any(space.folder.glob("home/.cache/mic/mic-program-*"))
    space.mic("run", "a.mi", env={**places, "HOME": "file"}).require(0)
    private = space.folder / f"mic-cache-{os.getuid()}"
    assert any(private.glob("mic-program-*"))
    private.chmod(0o777)
    assert "cannot cache in" in space.mic("run", "a.mi", env={**places, "HOME": "file"}).require(1).stderr


def test_an_output_needs_no_free_name_beside_it(space: Workspace) -> None:
    space.write("a.mi", HELLO)
    others = space.write(".mic-0.tmp", "of another mic")
    longest = "x" * 253 + ".c"
    space.mic("--emit-c", "a.mi", "-o", longest).require(0)
    assert "hello" in (space.folder / longest).read_text() and others.read_text() == "of another mic"


def test_awkward_paths_reach_no_shell(space: Workspace) -> None:
    folder = "é \"a\" 'b' $(echo) *"
    space.write(f"{folder}/main.mi", "use local.text\n\npanic(GREETING)\n")
    space.write(f"{folder}/text.mi", 'const GREETING = "hello"\n')
    space.mic("build", "-g", f"{folder}/main.mi", "-o", f"{folder}/{folder}", env={"TMPDIR": folder}).require(0)
    assert space.run(f"{folder}/{folder}").require(1).stderr == "main.mi:3: panic: hello\n"


def test_a_depfile_escapes_what_make_would_misread(space: Workspace) -> None:
    for folder in ("a:b", "a#b", "a$b", "a\\ b", "é 'b'", "a=b", "a|b", "a\tb", "a%b"):
        source = space.write(f"{folder}/main.mi", HELLO)
        space.mic("--emit-c", f"{folder}/main.mi", "-o", "out.c", "--depfile", "d").require(0)
        (space.folder / "out.c").touch()
        space.write("Makefile", "out.c:\n\ttrue\ninclude d\n")
        for age, status in ((-100, 0), (100, 1)):
            time = (space.folder / "out.c").stat().st_mtime + age
            os.utime(source, (time, time))
            space.run("make", "--question", env={"MAKEFLAGS": ""}).require(status)
