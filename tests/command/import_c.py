"""`mic import-c`, on a header of our own and on zlib's and SQLite's."""

import shutil

from ..runner.workspace import ROOT, Workspace

HEADER = """
#include <stddef.h>
#include <stdint.h>
#define SIZE (4 << 1)
#define MASK 0xFFFFFFFFFFFFFFFFull
#define LOW (-3)
#define HALF 0.5f
#define BIG 1e30
#define GREETING "a\\t\\"b\\""
#define WIDE L"wide"
#define HOLDS_NUL "a\\0b"
#define EMPTY
#define NOT_A_VALUE unsigned int
#define SQUARE(x) ((x) * (x))
enum { FIRST = 1, SECOND };
enum { TOP_BIT = 0x80000000u };
enum Wide { LARGEST = 0xFFFFFFFFFFFFFFFFull };
typedef enum { OFF, ON = 5, ALL = 0xFFFFFFFFu } Mode;
enum Twice { A = 1, B = 1 };
typedef struct { int x; int type; char name[4]; unsigned flag : 1; } Spot;
struct tagged { Spot spot; Mode mode; };
typedef struct Hidden Hidden;
union Either { int a; float b; };
static inline Mode flip(Mode mode) { return mode == ON ? OFF : mode == OFF ? ALL : ON; }
static inline int tagged(struct tagged *in, const int16_t values[], size_t __n) { return in->spot.x + values[1]; }
static inline int apply(int (*f)(int), Hidden *hidden, enum Twice twice) { return hidden ? 0 : f((int)twice); }
int print_all(const char *format, ...);
int use_either(union Either either);
int match(void);
"""

PROGRAM = """
use local.shapes
use system.c
use system.collections.list

var both = tagged_type(Spot(x: 4, flag: 1), Mode.ON)
println(f"{SIZE} {MASK} {LOW} {HALF} {BIG > 1.0} {GREETING} {SECOND} {flip(both.mode)} {both.spot.flag}")
println(f"{tagged(both, List<i16>([1, 2]), 2)} {apply(fn(n i32) i32: n + 1, null_pointer(), B)}")
println(f"{TOP_BIT} {LARGEST} {flip(Mode.OFF)} {flip(Mode.ALL)}")
"""


def test_every_kind_of_declaration(space: Workspace) -> None:
    space.write("shapes.h", HEADER)
    module = space.mic("import-c", "shapes.h").require(0).stdout
    assert all(f"// Left out: {name}," in module for name in ("print_all", "use_either", "match"))
    assert not any(name in module for name in ("WIDE", "HOLDS_NUL", "EMPTY", "NOT_A_VALUE", "SQUARE", "INT8_MAX"))
    space.write("shapes.mi", module)
    space.write("main.mi", PROGRAM)
    expected = '8 18446744073709551615 -3 0.5 true a\t"b" 2 Mode.OFF 1\n6 2\n'
    expected += "2147483648 18446744073709551615 Mode.ALL Mode.ON\n"
    assert space.mic("run", "main.mi", "--verify").require(0).stdout == expected


def test_zlib_and_sqlite(space: Workspace) -> None:
    shutil.copytree(ROOT / "samples/calling_c", space.folder, dirs_exist_ok=True)
    space.mic("import-c", "zlib.h", "--link", "z", "-o", "zlib.mi").require(0)
    space.mic("import-c", "sqlite3.h", "--link", "sqlite3", "-o", "sqlite.mi").require(0)
    packed = "compressed: true\nrestored: true\nCRC-32: cbf43926\nstream: 0 1 0\n"
    assert space.run(space.build("compress.mi")).require(0).stdout == packed
    queried = "planet: Mars\nerror: no such table: suns\nanswer: 42\n"
    assert space.run(space.build("query.mi")).require(0).stdout == queried


def test_failures_say_what_to_do(space: Workspace) -> None:
    space.write("inner/needed.h", "int needed(void);\n")
    space.write("outer.h", "#include <needed.h>\nint outer(void);\n")
    broken = space.mic("import-c", "outer.h").require(1)
    assert "E0031" in broken.stderr and "needed.h" in broken.stderr and broken.stdout == ""
    assert "fn outer() i32" in space.mic("import-c", "outer.h", "--cflags=-Iinner").require(0).stdout
    missing = space.mic("import-c", "outer.h", env={"MIC_LIBCLANG": "./absent.so"}).require(1).stderr
    assert "E0030" in missing and "apt-get install" in missing


def test_an_edited_module_is_kept(space: Workspace) -> None:
    space.write("a.h", "int a(void);\n")
    mine = space.write("a.mi", "// Mine.\n")
    assert "E0004" in space.mic("import-c", "a.h", "-o", "a.mi").require(1).stderr
    assert mine.read_text() == "// Mine.\n"


def test_a_changed_header_is_noticed(space: Workspace) -> None:
    space.write("src/main.mi", '@header("value.h")\nruntime fn VALUE() i32\nprintln(f"{VALUE()}")\n')
    for value in ("1", "2"):
        space.write("src/value.h", f"#define VALUE() {value}\n")
        assert space.mic("run", "src/main.mi").require(0).stdout == f"{value}\n"
