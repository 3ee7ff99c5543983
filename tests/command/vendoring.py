"""Libraries, inside programs written in C and C++."""

import shutil

from ..runner.programs import find_clang
from ..runner.workspace import ROOT, Workspace, error_codes

SOURCES = ROOT / "tests/vendoring"
WARNINGS = ("-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror")
C99 = ("gcc", "-std=c99", *WARNINGS)
CXX = ("g++", "-x", "c++", "-std=c++17", *WARNINGS)
SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
PICK = "fn pick(at int) int\n    let all = [1, 2]\n    return all[at]\n"


def emit(space: Workspace, name: str, *flags: str) -> None:
    shutil.copytree(SOURCES, space.folder, dirs_exist_ok=True)
    space.mic("--emit-c", "--verify", f"{name}.mi", *(flags or ["--library"])).require(0)


def output_of(space: Workspace, *command: str) -> str:
    space.run(*command, "-o", "host").require(0)
    return space.run("./host").require(0).stdout


def test_every_kind_of_signature(space: Workspace) -> None:
    emit(space, "kit")
    assert output_of(space, *C99, *SANITIZERS, "kit.c", "kit_host.c") == "ok\n"
    assert output_of(space, *CXX, "kit.c", "kit_host.c") == "ok\n"
    space.run(find_clang(), "-std=c99", *WARNINGS, "-fsyntax-only", "kit.c").require(0)
    header = (space.folder / "kit.h").read_text()
    assert "/* Mixes two words. */\nuint32_t kit_mix(uint32_t a, uint32_t b);\n" in header
    assert "Free the result with kit_Tree_free" in header
    assert not any(word in header for word in ("hidden", "helper", "SECRET", "main", "mi_"))


def test_a_list_that_is_only_read_is_not_copied(space: Workspace) -> None:
    space.write(
        "sums.mi",
        "private fn nth(items [i32], at int) i32: items[at]\n"
        "private var kept [i32] = []\n"
        "private fn store(items [i32]): kept = items\n"
        "fn ends(items [i32]) i32\n    let same = items\n    nth(same, 0) + nth(items, items.length() - 1)\n"
        "fn keep(items [i32]): store(items)\n"
        "fn first_kept() i32: kept[0]\n"
        "fn names(pair [[String; 2]]) [String; 2]: pair[0]\n",
    )
    space.write(
        "main.c",
        """#include "sums.h"
#include <stdio.h>
#include <stdlib.h>
static int blocks;
void *sums_host_alloc(size_t size) { return blocks++, malloc(size); }
int main(void) {
    int32_t items[] = {3, 4, 5};
    const int ends = sums_ends(items, 3);
    printf("%d %d ", ends, blocks);
    sums_keep(items, 3);
    items[0] = 0;
    printf("%d %d", sums_first_kept(), blocks);
    sums_module_free();
}
""",
    )
    space.mic("--library", "sums.mi", "--verify").require(0)
    assert output_of(space, *C99, *SANITIZERS, "sums.c", "main.c") == "8 0 3 1"


def test_the_header_does_not_depend_on_inference(space: Workspace) -> None:
    emit(space, "kit")
    header = (space.folder / "kit.h").read_text()
    emit(space, "kit", "--library", "--no-optimise")
    assert (space.folder / "kit.h").read_text() == header
    assert output_of(space, *C99, *SANITIZERS, "-DMAY_COPY", "kit.c", "kit_host.c") == "ok\n"


def test_two_libraries_export_only_prefixed_names(space: Workspace) -> None:
    for name in ("kit", "state"):
        emit(space, name)
        space.run(*C99, "-c", f"{name}.c").require(0)
        symbols = space.run("nm", "--extern-only", "--defined-only", "--format=just-symbols", f"{name}.o").stdout
        assert symbols and all(symbol.startswith(f"{name}_") for symbol in symbols.split())
    main = "int main(void) { return (int)(kit_mix(1, 1) + (uint32_t)state_count()) - 1; }\n"
    space.write("both.c", f'#include "kit.h"\n#include "state.h"\n{main}')
    assert output_of(space, *C99, "both.c", "kit.o", "state.o") == ""


def test_single_headers_share_a_file(space: Workspace) -> None:
    emit(space, "kit", "--single-header")
    emit(space, "kit", "--single-header", "-o", "twin.h")
    twice = "".join(f'#define {name.upper()}_IMPLEMENTATION\n#include "{name}.h"\n' for name in ("kit", "twin", "kit"))
    space.write("bodies.c", f"{twice}int Token, Counter, mi_String, kit_own;\n")
    assert output_of(space, *C99, "bodies.c", "kit_host.c") == "ok\n"
    assert not (space.folder / "kit.c").exists()


def test_threads_share_nothing(space: Workspace) -> None:
    for flags, macros in ((["--library"], []), (["--library", "--catch-panics"], ["-DWITH_CONTEXT"])):
        emit(space, "state", *flags)
        build = (*C99, "-fsanitize=thread", "-pthread", *macros, "state.c", "threads_host.c")
        assert output_of(space, *build).count("closed") == 2


def test_module_state_is_freed(space: Workspace) -> None:
    emit(space, "state")
    calls = "state_churn(500); state_count(); state_module_free(); state_module_free();"
    space.write("main.c", f'#include "state.h"\nint main(void) {{ {calls} return (int)state_count() - 1; }}\n')
    assert output_of(space, *C99, "state.c", "main.c") == "closed\n"
    assert output_of(space, *C99, *SANITIZERS, "-pthread", "state.c", "threads_host.c").count("closed") == 2


def test_panics_and_failed_allocations_give_a_status(space: Workspace) -> None:
    for name in ("kit", "state"):
        emit(space, name, "--library", "--catch-panics")
    line = (space.folder / "state.mi").read_text().split("\n").index("fn square(n int) String: SQUARES[n]") + 1
    expected = f"state.mi:{line}: index 7 is out of bounds for length 4\na string from C is not valid UTF-8\n"
    assert output_of(space, *C99, *SANITIZERS, "kit.c", "state.c", "failing_host.c") == expected
    space.run(*CXX, "-O2", "-c", "kit.c").require(0)


def test_a_panic_goes_to_the_host_and_nowhere_else(space: Workspace) -> None:
    space.write("pick.mi", PICK)
    space.mic("--library", "pick.mi").require(0)
    space.write("main.c", '#include "pick.h"\nint main(void) { return (int)pick_pick(2); }\n')
    space.run(*C99, "pick.c", "main.c", "-o", "silent").require(0)
    silent = space.run("./silent")
    assert silent.status < 0 and silent.stderr == silent.stdout == ""
    hook = "void pick_host_panic(const char *message, const char *file, uint32_t line)"
    body = '{ printf("%s:%u: %s", file, line, message); exit(0); }'
    space.write("hook.c", f'#include "pick.h"\n#include <stdio.h>\n#include <stdlib.h>\n{hook} {body}\n')
    assert output_of(space, *C99, "pick.c", "main.c", "hook.c") == "pick.mi:3: index 2 is out of bounds for length 2"


def test_a_plain_function_needs_no_wrapper_and_no_runtime(space: Workspace) -> None:
    space.write("a.mi", "fn mix(a u32, b u32) u32: a ^ b\n")
    space.mic("--emit-c", "a.mi", "--library", "-o", "out/crc.c").require(1)
    (space.folder / "out").mkdir()
    space.mic("--emit-c", "a.mi", "--library", "-o", "out/crc.c").require(0)
    source = (space.folder / "out/crc.c").read_text()
    assert "\nuint32_t crc_mix(uint32_t a, uint32_t b) {\n" in source and "static" not in source


def test_names_never_clash_with_those_of_the_runtime(space: Workspace) -> None:
    names = ("host_alloc", "mi_format", "module_init", "context_open", "String_free", "format", "free")
    space.write("a.mi", "".join(f'fn {name}(context int, result int) String: f"{{context}}"\n' for name in names))
    for flags in ([], ["--catch-panics"]):
        space.mic("--library", "a.mi", *flags).require(0)
        space.run(*C99, "-c", "a.c").require(0)


def test_a_program_takes_a_prefix(space: Workspace) -> None:
    space.write("a.mi", 'println("hi")\n')
    space.mic("--emit-c", "a.mi", "--prefix", "app").require(0)
    space.write(
        "hook.c", '#include <stdio.h>\nvoid app_host_write(const char *b, size_t n) { printf("%c%zu", *b, n); }'
    )
    assert output_of(space, "gcc", "a.c", "hook.c") == "h2\n1"


def test_signatures_that_c_cannot_express(space: Workspace) -> None:
    for signature in (
        "fn f<T>(x T)",
        "fn f(x i128)",
        "fn f(x {String: int})",
        "fn f(x [fn() int])",
        "fn f(x fn(fn()))",
        "async fn f()",
    ):
        space.write("a.mi", f"{signature}\n    pass\n")
        assert error_codes(space.diagnose("check", "--library", "a.mi")) == {"E0830"}, signature
        space.write("a.mi", f"private {signature}\n    pass\n")
        assert error_codes(space.diagnose("check", "--library", "a.mi")) == {"E0831"}
    space.write("a.mi", "struct S\n    x int\n    fn wide() i128: 1\nfn f(s S) int: s.x\n")
    assert [found["code"] for found in space.diagnose("--library", "a.mi")] == ["W0830"]


def test_bad_usage(space: Workspace) -> None:
    space.write("a.mi", PICK)
    for flags in ("--emit-c --catch-panics", "--library -o -", "--library --prefix mi", "--library --prefix 1a"):
        space.mic("a.mi", *flags.split()).require(2)
    assert "--prefix" in space.mic("--library", "a.mi", "-o", "3d.c").require(2).stderr


def test_a_hand_written_header_is_kept(space: Workspace) -> None:
    space.write("a.mi", PICK)
    mine = space.write("a.h", "int mine;\n")
    for flag in ("--library", "--single-header"):
        assert "E0005" in space.mic(flag, "a.mi").require(1).stderr
    assert mine.read_text() == "int mine;\n" and not (space.folder / "a.c").exists()
