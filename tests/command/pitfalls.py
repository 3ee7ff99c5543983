"""Where compilers that emit C go wrong, as far as that takes more than running a program; see also run/pitfalls."""

import re
import struct
import subprocess
from difflib import ndiff
from itertools import product

from ..runner.programs import find_clang
from ..runner.workspace import ROOT, Workspace, require_equal
from .vendoring import C99, CXX, PICK, WARNINGS, output_of

PROGRAMS = ROOT / "tests/programs"
PITFALLS = ROOT / "tests/run/pitfalls"
HEADERS = "assert.h errno.h float.h limits.h math.h signal.h stdio.h stdlib.h string.h time.h unistd.h sys/stat.h"


def emit(space: Workspace, source: str, *flags: str, name: str = "main") -> str:
    space.write(f"{name}.mi", source)
    space.mic("--emit-c", "--verify", f"{name}.mi", *flags).require(0)
    return (space.folder / f"{name}.c").read_text()


def test_names_survive_any_dialect_and_header(space: Workspace) -> None:
    included = [f"-include{header}" for header in HEADERS.split()]
    for path in (PITFALLS / "reserved_names_at_every_site.mi", *PROGRAMS.glob("edge-names-[cl]*/main.mi")):
        emit(space, path.read_text())
        for compiler in (("gcc", "-std=gnu2x", *WARNINGS), CXX):
            space.run(*compiler, *included, "-fsyntax-only", "main.c").require(0)


def test_no_header_hides_one_of_the_system(space: Workspace) -> None:
    for name in ("time", "string", "Math"):
        space.write(f"{name}.mi", PICK)
        assert "would hide" in space.mic("--library", f"{name}.mi").require(2).stderr
        assert not (space.folder / f"{name}.h").exists()
    space.mic("--library", "time.mi", "-o", "clock.c").require(0)


def test_order_is_the_same_under_gcc_and_clang(space: Workspace) -> None:
    for folder, compiler in product(PROGRAMS.glob("edge-order-*"), ("gcc", find_clang())):
        emit(space, (folder / "main.mi").read_text())
        require_equal(output_of(space, compiler, "main.c"), (folder / "expected").read_text(), folder.name)


def test_an_endless_loop_stays_endless(space: Workspace) -> None:
    emit(space, 'fn spin(n u32)\n    var at = n\n    while at != 1\n        at += 2\n\nspin(0)\nprintln("ended")\n')
    for language in (("-std=c99",), ("-std=c17",), ("-x", "c++")):
        space.run(find_clang(), *language, "-O2", "main.c", "-o", "main").require(0)
        with subprocess.Popen([space.folder / "main"], stdout=subprocess.DEVNULL) as running:
            try:
                assert running.wait(0.3) is None, language
            except subprocess.TimeoutExpired:
                running.kill()


def test_one_byte_enums_change_no_public_type(space: Workspace) -> None:
    source = (
        "enum Mode\n    Off\n    On\nenum Reading\n    Nothing\n    Level(u8)\nfn f(m Mode) Reading: Reading.Level(7)\n"
    )
    emit(space, source, "--library", name="modes")
    show = 'printf("%zu %zu", sizeof(modes_Mode), sizeof(modes_Reading))'
    space.write("host.c", f'#include <stdio.h>\n#include "modes.h"\nint main(void) {{ {show}; return 0; }}\n')
    assert output_of(space, *C99, "-fshort-enums", "host.c") == output_of(space, *C99, "host.c")


def nearest_f32(value: int) -> float:
    """Rounds once, from the exact integer."""
    dropped = max(abs(value).bit_length() - 53, 0)
    kept = abs(value) >> dropped | (abs(value) % (1 << dropped) != 0)
    near = float(kept << dropped)
    single = struct.unpack("f", struct.pack("f", near))[0] if near < 2.0**128 - 2.0**103 else float("inf")
    return -single if value < 0 else single


def wide_results(a: int, b: int, is_signed: bool) -> list[int]:
    least = -(2**127) if is_signed else 0
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    count = b & 255
    exact = [a + b, a - b, a * b, quotient, a - quotient * b, a & b, a | b, a ^ b, ~a, a << count, a >> count]
    rounded = [int(max(least, min(least + 2**128 - 1, real))) for real in (float(a), nearest_f32(a))]
    return [(value - least) % 2**128 + least for value in exact] + rounded + [a % 2**32, a < b, a <= b, a == b]


def test_wide_integers_need_no_help_from_c(space: Workspace) -> None:
    patterns = [1, 7, 64, 2**63, 2**64 - 1, 2**64 + 100, 2**100 + 2**47 + 1, 2**90 + 2**66 + 1, 2**127 - 1, 2**127]
    patterns += [2**128 - 1, 2**128 - 2**70 - 3]
    holes = "a + b, a - b, a * b, a / b, a % b, a & b, a | b, a ^ b, ~a, a << count, a >> count"
    holes += ", (a as float) as T, (a as f32) as T, a as u32, a < b, a <= b, a == b"
    pattern = " ".join("{" + hole + "}" for hole in holes.split(", "))
    show = f'fn show_T(a T, b T)\n    let count = (b as u8) as int\n    println(f"{pattern}")\n'
    halves = ", ".join(f"({bits >> 64} as u128) << 64 | ({bits % 2**64} as u128)" for bits in patterns)
    emit(
        space,
        "".join(show.replace("T", name) for name in ("u128", "i128"))
        + f"let all = [{halves}]\nfor a in all\n    for b in all\n"
        + "        show_u128(a, b)\n        show_i128(a as i128, b as i128)\n",
    )
    expected = ""
    for a, b, is_signed in product(patterns, patterns, (False, True)):
        a, b = (bits - (bits >> 127 << 128) * is_signed for bits in (a, b))
        expected += " ".join(str(result).lower() for result in wide_results(a, b, is_signed)) + "\n"
    for compiler in (C99, (*C99, "-U__SIZEOF_INT128__", "-fsanitize=undefined"), (*CXX, "-U__SIZEOF_INT128__")):
        require_equal(output_of(space, *compiler, "main.c"), expected, " ".join(compiler))


def test_a_decimal_comma_changes_nothing(space: Workspace) -> None:
    symbols = "".join(f"<U{code:04X}> /x{code:02x}\n" for code in range(128))
    space.write("ascii", f"<code_set_name> ASCII\n<escape_char> /\nCHARMAP\n{symbols}END CHARMAP\n")
    space.write("numbers", 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n')
    # It warns of each category that is missing.
    space.run("localedef", "-c", "-f", "./ascii", "-i", "./numbers", "./comma").require(0, 1)
    locale = {"LOCPATH": str(space.folder), "LC_ALL": "", "LC_NUMERIC": "comma"}
    source = 'fn shown(text String) String\n    let x = (text.to_float() ?? 0.0) + 1234.25\n    f"{x} {x:.3} {x:e}"\n'
    plain = emit(space, source, "--library", name="numbers")
    space.mic("--library", "numbers.mi", env=locale).require(0)
    assert (space.folder / "numbers.c").read_text() == plain
    body = 'setlocale(LC_NUMERIC, ""); printf("%.1f %s", 0.5, numbers_shown("0.5", 3).bytes); return 0;'
    space.write("host.c", f'#include <locale.h>\n#include <stdio.h>\n#include "numbers.h"\nint main(void) {{ {body} }}')
    space.run(*C99, "numbers.c", "host.c", "-o", "host").require(0)
    assert space.run("./host", env=locale).require(0).stdout == "0,5 1234.75 1234.750 1.23475e3"


def test_products_are_not_fused_where_they_could_be(space: Workspace) -> None:
    source = 'let x = ("0.1".to_float() ?? 0.0)\nprintln(f"{x * 10.0 - 1.0}")\n'
    space.mic("build", space.write("main.mi", source), "--release", "--cflags=-march=native").require(0)
    assert space.run("./main").require(0).stdout == "0.0\n"


def test_long_data_is_static_and_within_the_limits_of_c(space: Workspace) -> None:
    table = ", ".join(str(n) for n in range(5000))
    text = emit(space, f'const TABLE = [{table}]\nprintln("{"x" * 100_000}")\nprintln(f"{{TABLE[4999]}}")\n')
    assert re.search(r"\nstatic const [^(]*\{0, 1, 2, 3,", text) and "items[17] =" not in text
    # -Wpedantic refuses a literal of more than 4095 bytes.
    assert output_of(space, *C99, "main.c") == "x" * 100_000 + "\n4999\n"


def test_empty_types_and_unused_things_are_strict_c(space: Workspace) -> None:
    for path in (PROGRAMS / "edge-types-empty/main.mi", PITFALLS / "unused_things_give_no_c_warnings.mi"):
        emit(space, path.read_text())
        for compiler in (C99, CXX, (find_clang(), "-std=c99", *WARNINGS)):
            space.run(*compiler, "-O2", "-c", "main.c").require(0)


def test_a_large_array_stays_off_a_small_stack(space: Workspace) -> None:
    folder = PROGRAMS / "edge-types-large-array"
    emit(space, (folder / "main.mi").read_text())
    space.run(*C99, "-Wframe-larger-than=8192", "main.c", "-o", "main").require(0)
    assert space.run("sh", "-c", "ulimit -s 128; ./main").require(0).stdout == (folder / "expected").read_text()


def test_a_panic_hook_that_returns_is_called_again(space: Workspace) -> None:
    emit(space, PICK, "--library", name="pick")
    hook = "void pick_host_panic(const char *m, const char *f, uint32_t l) { static int n; if (++n == 3) exit(0); }"
    space.write(
        "host.c", f'#include "pick.h"\n#include <stdlib.h>\n{hook}\nint main(void) {{ pick_pick(2); abort(); }}'
    )
    assert output_of(space, "gcc", "pick.c", "host.c") == ""


def test_growth_through_the_hosts_allocator_is_geometric(space: Workspace) -> None:
    loop = '    for i in 0..n\n        all.push(i)\n        text = text + "x"\n    all.length() + text.length()\n'
    emit(space, f'fn grow(n int) int\n    var all [int] = []\n    var text = ""\n{loop}', "--library", name="grow")
    space.write(
        "host.c",
        '#include "grow.h"\n#include <stdio.h>\n#include <stdlib.h>\nstatic int calls;\n'
        "void *grow_host_alloc(size_t size) { calls++; return malloc(size); }\n"
        "void grow_host_free(void *block, size_t size) { (void)size; free(block); }\n"
        'int main(void) { grow_grow(100000); printf("%d", calls); return 0; }\n',
    )
    assert 2 <= int(output_of(space, *C99, "grow.c", "host.c")) <= 40


def test_freestanding_libraries_catch_panics_without_a_c_library(space: Workspace) -> None:
    source = f'{PICK}fn label(at int) String: f"item {{pick(at)}}"\n'
    emit(space, source, "--library", "--freestanding", "--catch-panics", name="pick")
    own_headers = space.run("gcc", "-print-file-name=include").stdout.strip()
    bare = ("-O2", "-ffreestanding", "-fno-stack-protector", "-nostdinc", "-isystem", own_headers)
    space.run(*C99, *bare, "-c", "pick.c").require(0)
    needed = set(space.run("nm", "-u", "-j", "pick.o").require(0).stdout.split()) - {"memcpy", "memset", "memmove"}
    assert needed <= {"pick_host_alloc", "pick_host_free", "_GLOBAL_OFFSET_TABLE_"}
    space.write(
        "host.c",
        '#include "pick.h"\n#include <stdio.h>\n#include <stdlib.h>\nstatic int live;\n'
        "void *pick_host_alloc(size_t size) { live++; return malloc(size); }\n"
        "void pick_host_free(void *block, size_t size) { (void)size; live--; free(block); }\n"
        "int main(void) {\n    pick_context_t *context = pick_context_open(NULL);\n    pick_String text;\n"
        '    if (pick_label(context, 1, &text) == PICK_OK) printf("%s, ", text.bytes);\n'
        "    if (pick_label(context, 2, &text) != PICK_PANIC) return 1;\n"
        '    printf("%u: %s", pick_context_panic(context)->line, pick_context_panic(context)->message);\n'
        "    pick_context_close(context);\n    return live;\n}\n",
    )
    assert output_of(space, *C99, "pick.o", "host.c") == "item 2, 3: index out of bounds"


def test_a_new_type_moves_and_renames_nothing(space: Workspace) -> None:
    source = (PROGRAMS / "demo/main.mi").read_text()
    before = emit(space, source)
    added = source.replace("    let found =", '    println(f"{Extra(size: index).size}")\n    let found =')
    after = emit(space, f"{added}\nstruct Extra\n    size i32\n")
    removed = [line for line in ndiff(before.split("\n"), after.split("\n")) if line[0] == "-"]
    assert removed == ["-     line_main_found = line_main_counts + 2,"]
