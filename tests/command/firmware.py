"""Freestanding programs, on this machine and on the four emulated boards."""

import binascii
import re
import sys
from pathlib import Path

from samples.firmware.run import BOARDS
from tools.firmware.measure import DEMO, KERNELS, measure_miri, measure_twins

from ..runner.workspace import ROOT, STRICT_C, Result, Workspace, decode, error_codes, require_equal

SOURCES = ROOT / "tests/firmware"
PROGRAMS = ROOT / "tests/programs"
SMALL_PROGRAMS = ("serial_link", "sha256_hmac", "coop_scheduler")
LARGE_PROGRAMS = ("line_diff", "lru_cache", "nmea_parser", "tiny_interpreter")
BARE = ("--no-heap", "--no-recursion", "--int=32")
MEMORY_FUNCTIONS = {"memcpy", "memmove", "memset", "memcmp"}


def on_board(space: Workspace, board: str, program: Path, *options: str) -> Result:
    strict = f"--cflags={' '.join(STRICT_C)}"
    script = ROOT / "samples/firmware/run.py"
    return space.run(sys.executable, script, board, program, "--mic", space.mic_path, "--verify", strict, *options)


def require_expected(space: Workspace, board: str, name: str, *options: str) -> None:
    result = on_board(space, board, PROGRAMS / name / "main.mi", *options).require(0)
    require_equal(result.stdout, (PROGRAMS / name / "expected").read_text(), f"{name} on {board}")


def external_names(space: Workspace, source: str, *options: str) -> set[str]:
    """What the program leaves to the linker on a Cortex-M0, where the C compiler has no library's headers."""
    space.write("a.mi", source)
    space.mic("--emit-c", "a.mi", "--freestanding", *options).require(0)
    own_headers = space.run("arm-none-eabi-gcc", "-print-file-name=include").stdout.strip()
    flags = ("-mcpu=cortex-m0", "-Os", "-ffreestanding", "-nostdinc", "-isystem", own_headers, "-pedantic")
    space.run("arm-none-eabi-gcc", *flags, *STRICT_C, "-c", "a.c").require(0)
    return set(space.run("arm-none-eabi-nm", "-u", "-j", "a.o").require(0).stdout.split()) - MEMORY_FUNCTIONS


def test_every_board_runs_the_demo(space: Workspace) -> None:
    for board in BOARDS:
        require_expected(space, board, "demo")
    require_expected(space, "avr", "demo", "--arena", "--int=32")


def test_every_board_agrees_with_this_machine(space: Workspace) -> None:
    for program in (SOURCES / "printing.mi", SOURCES / "values.mi"):
        hosted = space.run(space.build(program))
        for board in BOARDS:
            result = on_board(space, board, program, *BARE).require(hosted.status)
            require_equal(result.stdout, hosted.stdout + hosted.stderr, f"{program.name} on {board}")


def test_lean_maps(space: Workspace) -> None:
    hosted = space.run(space.build(SOURCES / "maps.mi")).require(1)
    result = on_board(space, "m0", SOURCES / "maps.mi", "--int=32").require(1)
    require_equal(result.stdout, hosted.stdout + hosted.stderr, "the output")


def test_programs_in_16_kb(space: Workspace) -> None:
    for name in SMALL_PROGRAMS:
        require_expected(space, "m0", name)


def test_programs_on_the_m4(space: Workspace) -> None:
    for name in LARGE_PROGRAMS + (SMALL_PROGRAMS if space.is_thorough else ()):
        require_expected(space, "m4", name)


def test_running_out_of_memory_names_the_line(space: Workspace) -> None:
    for board in BOARDS:
        result = on_board(space, board, SOURCES / "exhaustion.mi").require(1)
        require_equal(result.stdout, "links of 5\nexhaustion.mi:11: panic: out of memory\n", f"the output on {board}")


def test_only_the_hooks_that_are_reached(space: Workspace) -> None:
    assert external_names(space, "fn main() int\n    return 3\n") == set()
    assert external_names(space, 'println("hello")\n', "--prefix=app") == {"app_host_write"}
    assert "int app_main(void) {" in (space.folder / "a.c").read_text()
    printing = external_names(space, (SOURCES / "printing.mi").read_text())
    assert printing <= {"mi_host_write", "mi_host_panic", "__aeabi_ldivmod"}
    # No division and no floats.
    hooks = {f"mi_host_{name}" for name in ("write", "panic", "alloc", "free")}
    assert external_names(space, DEMO.read_text()) == hooks
    assert external_names(space, DEMO.read_text(), "--arena") & hooks == {"mi_host_write", "mi_host_panic"}


def test_tables_stay_in_flash(space: Workspace) -> None:
    source = (
        'runtime fn pick() int\n\nconst NAMES = ["a", "b"]\nconst PRIMES [int] = [2, 3, 5]\n\n'
        'println(f"{NAMES[pick()]} {PRIMES[pick()]}")\n'
    )
    external_names(space, source, "--no-heap")
    assert space.run("arm-none-eabi-size", "a.o").stdout.splitlines()[1].split()[1:3] == ["0", "0"]


def test_panic_text_can_be_dropped(space: Workspace) -> None:
    program = space.write("secret.mi", 'fn main()\n    for i in 0..3\n        if i == 2: panic(f"whisper {i}")\n')
    result = on_board(space, "m0", program, "--no-panic-text", "--image=a.elf", "--cflags=-s").require(1)
    assert result.stdout == ":3: panic: \n"
    assert not re.search(b"secret|whisper", (space.folder / "a.elf").read_bytes())


def test_floats_need_a_wide_double(space: Workspace) -> None:
    source = (
        "runtime fn board_heap_size() i32\n\nfn main() int\n    return ((board_heap_size() as float) * 0.5) as int\n"
    )
    assert "fewer than 64 bits" in on_board(space, "avr", space.write("a.mi", source)).require(1).stderr


def test_arena(space: Workspace) -> None:
    program = SOURCES / "churn.mi"
    expected = space.mic("run", program).require(0).stdout
    space.mic("build", program, SOURCES / "arena_host.c", "--freestanding", "--arena", "--sanitize").require(0)
    roomy = space.run("./churn", "1000000").require(0)
    # Without reuse it would take millions of bytes.
    high_water = int(roomy.stderr)
    assert roomy.stdout == expected and high_water < 100_000
    assert space.run("./churn", str(high_water)).require(0).stdout == expected
    assert space.run("./churn", str(high_water - 1)).require(1).stderr == "churn.mi:15: out of memory"


def test_the_lean_runtime_under_the_sanitizers(space: Workspace) -> None:
    """The boards run it too, but nothing there sees a stray write."""
    for name, options in (("printing", BARE), ("values", BARE), ("maps", ["--int=32"]), ("text", ["--int=32"])):
        program = SOURCES / f"{name}.mi"
        hosted = space.mic("run", program, "--int=32")
        space.mic("build", program, SOURCES / "host.c", "--freestanding", "--sanitize", *options).require(0)
        lean = space.run(f"./{name}").require(hosted.status)
        require_equal(lean.stdout, hosted.stdout + hosted.stderr, name)


def test_sizes(space: Workspace) -> None:
    miri, c = measure_twins(space.mic_path, "hello", space.folder)
    assert miri.flash <= c.flash + 24
    assert measure_miri(space.mic_path, DEMO, space.folder).flash <= 4200
    for name in KERNELS:
        miri, c = measure_twins(space.mic_path, name, space.folder, "--no-heap", "--int=32")
        assert miri.flash <= 1.15 * c.flash and miri.instructions <= 1.15 * c.instructions, (name, miri, c)


def test_size_report(space: Workspace) -> None:
    report = on_board(space, "m0", DEMO, "--size-report", "--image=a.elf").require(0).stdout
    code, data = space.run("arm-none-eabi-size", "a.elf").stdout.splitlines()[1].split()[:2]
    assert re.search(r"^ +\d+  Dog\.speak  \(main\.mi:\d+\)$", report, re.MULTILINE)
    assert re.search(r"^ +\d+  _malloc_r$", report, re.MULTILINE)
    assert f"padding: {int(code) + int(data)}\n" in report


def packet(payload: bytes) -> bytes:
    body = bytes([len(payload)]) + payload
    return b"\x02" + body + binascii.crc_hqx(body, 0xFFFF).to_bytes(2, "big")


def test_shell(space: Workspace) -> None:
    good = packet(bytes(range(20)))
    typed = b"crc 123456789\rpeek 0\rpeek 3\r" + good + good[:-1] + b"?" + b"statx\x7fs\rnope\rquit\r"
    make = ("make", "-s", "-C", ROOT / "samples/firmware/shell", f"MIC={space.mic_path}", f"OUT={space.folder}")
    expected = (
        b"Miri shell. Try 'help'.\r\n> crc 123456789\r\n29B1\r\n> peek 0\r\n00000000: 20004000\r\n"
        b"> peek 3\r\ngive a multiple of 4 below 40000\r\n> "
        + packet(b"\x06\xbe")
        + packet(b"\x15")
        + b"statx\b \bs\r\n"
        b"1 whole, 1 damaged\r\n> nope\r\n'nope' is not a command\r\n> quit\r\n"
    )
    require_equal(space.run(*make, stdin=decode(typed)).require(0).stdout, decode(expected), "the session")


def test_header_names_the_exports_for_interrupts(space: Workspace) -> None:
    space.write(
        "pump.mi",
        "private var ticks = 0\nprivate var log [int] = []\n\nfn tick()\n    ticks += 1\n\n"
        "fn record()\n    log.push(ticks)\n\nfn forget()\n    log = []\n\nfn count(text String) int\n    return 1\n",
    )
    space.mic("--library", "--freestanding", "--arena", "pump.mi").require(0)
    header = (space.folder / "pump.h").read_text()
    assert re.findall(r"an interrupt handler[^/]*/\n\w+ (\w+)", header) == ["pump_tick"]
    assert "pump_arena_init" in header and "pump_host_alloc(" not in header
    space.run("gcc", *STRICT_C, "-ffreestanding", "-c", "pump.c").require(0)


def test_a_boundary_that_allocates_is_refused(space: Workspace) -> None:
    space.write("names.mi", 'fn name() String\n    return "pump"\n')
    assert error_codes(space.diagnose("check", "names.mi", "--library", "--no-heap")) == {"E0850"}


def test_hosted_hooks_can_be_replaced(space: Workspace) -> None:
    space.write("a.mi", 'var xs = [0; 1].to_list()\nfor i in 0..999\n    xs.push(i)\nprintln("hi")\nxs.get(1000)\n')
    space.write(
        "host.c",
        """#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
static union { long double alignment; char bytes[100000]; } heap;
static size_t used;
void *mi_host_alloc(size_t size) { used += size = (size + 15) / 16 * 16; return heap.bytes + used - size; }
void mi_host_free(void *block, size_t size) { (void)block; (void)size; }
void mi_host_write(const char *bytes, size_t size) { printf("<%.*s>", (int)size, bytes); }
void mi_host_panic(const char *message, const char *file, uint32_t line) {
    printf("%s %s %d %d", message, file, (int)line, used > 8000);
    exit(5);
}
""",
    )
    output = space.mic("run", "a.mi", "host.c").require(5).stdout
    assert output == "<hi><\n>index 1000 is out of bounds for length 1000 a.mi 5 1"
