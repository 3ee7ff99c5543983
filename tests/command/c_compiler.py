"""How mic calls the C compiler, and when the cache spares it the call."""

import os
from concurrent.futures import ThreadPoolExecutor

from ..runner.workspace import Workspace

HELLO = 'println("hello")\n'
CALLS_C = 'runtime fn sensor() i32\n\nprintln(f"{sensor()}")\n'


def install_logging_compiler(space: Workspace, comment: str = "") -> str:
    space.write("logging-gcc", f'#!/bin/sh\n# {comment}\necho "$@" >> calls\nexec cc "$@"\n').chmod(0o755)
    return "--cc=./logging-gcc"


def calls(space: Workspace) -> list[list[str]]:
    return [line.split() for line in (space.folder / "calls").read_text().splitlines()]


def test_run_passes_on_arguments_input_and_status(space: Workspace) -> None:
    space.write(
        "a.mi",
        "use system.os\n\nfn main() int\n    for word in Args()\n        println(word)\n"
        '    eprintln(Stdin().read_line() ?? "")\n    return 7\n',
    )
    result = space.mic("run", "a.mi", "--", "two words", "--library", "--", stdin="typed\n").require(7)
    assert (result.stdout, result.stderr) == ("two words\n--library\n--\n", "typed\n")


def test_flags(space: Workspace) -> None:
    space.write("a.mi", HELLO)
    cc = install_logging_compiler(space)
    space.mic("build", "a.mi", cc, "--cflags=-DE").require(0)
    space.mic("build", "a.mi", cc, "--release", "--cflags", "-DA -DB", "--cflags=-DC").require(0)
    space.mic("build", "a.mi", "--release", "--opt-level", "1", env={"CC": "./logging-gcc -DD"}).require(0)
    plain, release, chosen = map(set, calls(space))
    assert {"-Og", "-ffp-contract=off", "-fno-math-errno", "-lm"} <= plain
    assert {"-O3", "-DA", "-DB", "-DC"} <= release
    assert {"-O1", "-DD"} <= chosen and "-O3" not in chosen


def test_a_missing_or_failing_compiler(space: Workspace) -> None:
    space.write("a.mi", HELLO)
    assert "cannot start the C compiler 'no-cc'" in space.mic("run", "a.mi", "--cc", "no-cc").require(1).stderr
    stderr = space.mic("build", "a.mi", "--cflags=--no-such-flag").require(1).stderr
    assert "E0007" in stderr and "--no-such-flag" in stderr


def test_an_undefined_runtime_function_is_located(space: Workspace) -> None:
    space.write("a.mi", CALLS_C)
    space.mic("check", "a.mi").require(0)
    assert space.mic("run", "a.mi").require(1).stderr.startswith("a.mi:1:12: error[E0008]")


def test_c_and_object_files_are_never_stale(space: Workspace) -> None:
    space.write("a.mi", CALLS_C)
    space.write("sensor.c", '#include "value.h"\nint sensor(void) { return VALUE; }\n')
    for value in (1, 2):
        space.write("value.h", f"#define VALUE {value}\n")
        space.run("cc", "-c", "sensor.c").require(0)
        for extra in ("sensor.c", "sensor.o"):
            assert space.mic("run", "a.mi", extra).require(0).stdout == f"{value}\n"


def test_the_cache_is_keyed_on_every_input(space: Workspace) -> None:
    def compiles(*flags: str) -> bool:
        before = len(calls(space))
        space.mic("run", "a.mi", cc, *flags).require(0)
        return len(calls(space)) > before

    cc = install_logging_compiler(space)
    space.write("calls", "")
    space.write("a.mi", "use local.text\n\nprintln(greeting())\n")
    space.write("text.mi", 'fn greeting() String: "hello"\n')
    assert compiles() and not compiles()
    assert compiles("--cflags=-DX") and not compiles()
    space.write("text.mi", 'fn greeting() String: "howdy"\n')
    assert compiles() and space.results[-1].stdout == "howdy\n"
    install_logging_compiler(space, "a newer version")
    assert compiles()


def test_concurrent_runs_share_the_cache(space: Workspace) -> None:
    for name in "ab":
        space.write(f"{name}/main.mi", f'println("{name}")\n')
    with ThreadPoolExecutor(6) as pool:
        outputs = pool.map(lambda name: space.mic("run", f"{name}/main.mi").require(0).stdout, "ababab")
        assert "".join(outputs) == "a\nb\n" * 3
    assert len(list((space.folder / ".cache").glob("mic-program-*"))) == 2


def test_the_cache_drops_its_oldest_entries(space: Workspace) -> None:
    entries = [space.write(f".cache/mic-{kind}-{age}", "") for age in range(2050) for kind in ("program", "object")]
    foreign = space.write(".cache/notes.txt", "")
    for age, path in enumerate([*entries, foreign]):
        os.utime(path, (9000 - age, 9000 - age))
    space.write("a.mi", HELLO)
    space.mic("run", "a.mi", "--release").require(0)
    assert [entry.exists() for entry in entries] == [True] * 3999 + [False] * 101
    assert foreign.exists()


def test_sanitizers_leave_leaks_to_the_leak_check(space: Workspace) -> None:
    space.write("a.mi", 'runtime fn malloc(size u64) RawPtr\n\nfor _ in 0..9\n    let _ = malloc(100)\nprintln("ok")\n')
    assert space.mic("run", "a.mi", "--sanitize", "--opt-level", "0").require(0).stdout == "ok\n"


def test_tcc_returns_a_small_struct_without_harm(space: Workspace) -> None:
    space.write(
        "a.mi",
        'struct Point: x i32, y i32, z i32\n\nfn origin(n i32) Point\n    println("made")\n'
        "    return Point(n, 2, 3)\n\n"
        'fn main()\n    var kept i32 = 7\n    kept += origin(1).x\n    println(f"{kept}")\n',
    )
    assert space.mic("run", "a.mi", "--cc=tcc").require(0).stdout == "made\n8\n"
