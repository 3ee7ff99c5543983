"""Statuses and messages for right and wrong command lines."""

import json
import os
import pty
import re
import subprocess

from ..runner.workspace import Workspace


def test_version_and_help(space: Workspace) -> None:
    assert re.fullmatch(r"mic \d+\.\d+\.\d+\n", space.mic("--version").require(0).stdout)
    assert "--emit-c" in space.mic("--help").require(0).stdout
    assert "--release" in space.mic("build", "--help").require(0).stdout


def test_bad_usage_has_status_2(space: Workspace) -> None:
    space.write("a.mi", "")
    for line in (
        "",
        "a.mi",
        "frobnicate a.mi",
        "run",
        "run a.mi stray",
        "run a.mi --opt-level 4",
        "check a.mi --bogus",
        "check a.mi --diagnostics=xml",
        "build a.mi -- 1",
        "--emit-c",
        "--emit=bytes a.mi",
        "--emit=ast --emit-c a.mi",
        "--emit=mir --after no-such-step a.mi",
        "--emit-c build a.mi",
        "explain",
        "explain E9999",
    ):
        result = space.mic(*line.split()).require(2)
        assert result.stderr.startswith("mic: ") and not result.stdout


def test_a_wrong_command_is_named(space: Workspace) -> None:
    assert "'biuld' is not a command" in space.mic("biuld", "a.mi", "-o", "a").require(2).stderr
    assert "'mic run a.mi'" in space.mic("a.mi").require(2).stderr


def test_platform_options_that_disagree(space: Workspace) -> None:
    for flags in ("--arena", "--freestanding --arena --no-heap", "--freestanding --leak-check", "--int=16"):
        result = space.mic("check", "a.mi", *flags.split()).require(2)
        assert flags.split()[-1].partition("=")[0] in result.stderr


def test_unreadable_sources(space: Workspace) -> None:
    (space.folder / "folder.mi").mkdir()
    os.truncate(space.write("huge.mi", ""), 64 * 2**20 + 1)
    for name, reason in (("absent.mi", "No such file"), ("folder.mi", "Is a directory"), ("huge.mi", "64 MiB")):
        stderr = space.mic("check", name).require(1).stderr
        assert f"error[E0002]: cannot read '{name}'" in stderr and reason in stderr


def test_explain_shows_the_example(space: Workspace) -> None:
    text = space.mic("explain", "e0008").require(0).stdout
    assert text.startswith("E0008: ") and "\n    runtime fn read_sensor" in text
    assert "```" not in text and "E0009" not in text


def test_syntax_only_skips_the_checker(space: Workspace) -> None:
    space.write("a.mi", "println(unknown)\n")
    space.mic("check", "--syntax-only", "a.mi").require(0)
    assert re.match(r"a\.mi:1:9: error\[E\d{4}\]: ", space.mic("check", "a.mi").require(1).stderr)


def test_a_module_is_named_by_its_path_from_here(space: Workspace) -> None:
    space.write("app/main.mi", "use local.parts.wheel\n\nspin()\n")
    space.write("app/parts/wheel.mi", "fn spin()\n    println(unknown)\n")
    report = json.loads(space.mic("check", "app/main.mi", "--diagnostics=json").require(1).stderr)
    assert (report["file"], report["line"], report["column"], report["end_column"]) == ("app/parts/wheel.mi", 2, 13, 20)


def test_colour_only_on_a_terminal(space: Workspace) -> None:
    def on_terminal(**variables: str) -> bytes:
        ours, theirs = pty.openpty()
        subprocess.run([space.mic_path, "check", "absent.mi"], cwd=space.folder, stderr=theirs, env=variables)
        with os.fdopen(ours, "rb", buffering=0) as reader, os.fdopen(theirs, "wb"):
            return reader.read(4096)

    assert b"\x1b[" in on_terminal(TERM="xterm")
    assert b"\x1b[" not in on_terminal(TERM="xterm", NO_COLOR="1")
    assert "\x1b[" not in space.mic("check", "absent.mi", env={"TERM": "xterm"}).stderr


def test_stages_are_printed(space: Workspace) -> None:
    space.write("a.mi", 'fn marker() int: 7\n\nprintln(f"{marker()}")\n')
    for stage in ("tokens", "ast", "mir"):
        assert "marker" in space.mic(f"--emit={stage}", "a.mi").require(0).stdout
