"""What a person who reads, diffs or debugs the C sees."""

import re
from difflib import ndiff

from ..runner.workspace import Workspace

STRICT = ("gcc", "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror")

TOTALS = """use system.collections.list

fn longest(words [String]) String
    var best = ""
    for word in words
        if word.length() > best.length()
            best = word + "!"

    return best

fn main()
    let words = "a bb ccc".split(" ")
    let found = longest(words)
    println(f"{found} {words[1]}")
    println(words[2])
    println(words[0])
"""


def c_of(space: Workspace, source: str, *flags: str) -> str:
    space.write("main.mi", source)
    space.mic("--emit-c", "main.mi", *flags).require(0)
    return (space.folder / "main.c").read_text()


def test_the_program_comes_before_the_runtime(space: Workspace) -> None:
    text = c_of(space, TOTALS)
    assert re.findall(r"/\* ---- (.*) ---- \*/", text) == ["Declarations", "Program", "Runtime and library"]
    assert ") {" not in text.partition("---- Program")[0]
    assert "    }\n\n    return best;\n" in text


def test_long_lines_are_wrapped(space: Workspace) -> None:
    words = " ".join(["word"] * 40)
    escapes = '\\n\\x01é\\"??' * 30
    table = ", ".join(str(n * 1000) for n in range(90))
    sum_ = " + ".join(f"TABLE[at + {n}]" for n in range(12))
    source = f"// {words}\nfn f(at int) int\n    // {words}\n    return {sum_}\nconst TABLE = [{table}]\n"
    text = c_of(space, f'{source}println("{words}{escapes}")\nprintln(f"{{f(1)}}")\n', "--prefix", "a_long_prefix")
    assert max(map(len, text.split("\n"))) <= 100
    space.run(*STRICT, "main.c", "-o", "main").require(0)
    assert space.run("./main").require(0).stdout == words + '\n\x01é"??' * 30 + "\n78000\n"


def test_comments_cannot_break_out(space: Workspace) -> None:
    comment = "// a */ b /* c ??/ d \\"
    source = f"{comment}\n{comment}\nstruct S\n    x int {comment}\n{comment}\nfn f(s S) int\n    {comment}\n    s.x\n"
    c_of(space, source, "--library")
    space.run(*STRICT, "-c", "main.c").require(0)


def test_an_edit_above_lines_that_can_panic_stays_small(space: Workspace) -> None:
    before = c_of(space, TOTALS)
    after = c_of(space, TOTALS.replace("fn main()\n", 'fn main()\n    let title = "words"\n    println(title)\n'))
    assert sum(line[0] == "+" for line in ndiff(before.split("\n"), after.split("\n"))) <= 4


def test_line_directives_survive_any_path(space: Workspace) -> None:
    path = 'odd\\ "folder"??/main.mi'
    space.write(path, TOTALS)
    space.mic("--emit-c", path, "--line-directives").require(0)
    space.run(*STRICT, "main.c", "-o", "main").require(0)
    lines = (space.folder / "main.c").read_text().split("\n")
    resumed = [(number, line) for number, line in enumerate(lines, 1) if line.endswith('"main.c"')]
    assert resumed and all(line == f'#line {number + 1} "main.c"' for number, line in resumed)


def test_gdb_steps_through_miri(space: Workspace) -> None:
    space.write("main.mi", TOTALS)
    space.mic("build", "-g", "main.mi").require(0)
    steps = ["break main.mi:7", "run", "continue", "print word.size", "backtrace", "delete"]
    steps += ["tbreak main.mi:14", "continue", "print found.size", "next", "next"]
    shown = space.run("gdb", "-nx", "-batch", *(f"-ex={step}" for step in steps), "./main").require(0).stdout
    assert re.search(r"#0 +main_longest \(words=.*\) at .*main.mi:7\n#1 .* main \(\) at .*main.mi:13\n", shown)
    assert "$1 = 3\n" in shown and "$2 = 4\n" in shown
    assert re.findall(r"^(\d+)\t", shown, re.MULTILINE) == ["7", "7", "14", "15", "16"]


def test_an_object_on_the_stack_is_never_cast_to_a_larger_class(space: Workspace) -> None:
    """gcc warns of that, even in an arm of a dispatcher that the object cannot take."""
    source = (
        "class Base\n    id int\n    fn size() int: self.id\n"
        "class Wide extends Base\n    names [String]\n    fn size() int: self.names.length()\n"
        "fn show(one Base): println(f'{one.size()}')\n"
        "show(Base(2))\n"
        "show(Wide(1, []))\n"
    )
    text = c_of(space, source)
    assert "Wide_in(&" in text
    assert "Base_in(&" not in text
    assert "Base_in(&" in c_of(space, source, "--freestanding")


def test_the_length_of_an_array_leaves_only_its_checks_behind(space: Workspace) -> None:
    source = (
        "fn fill(words out [u32; 64], start int)\n    for at in 0..4: words[start + at] = 1\n"
        "fn width(rows [[u8; 2]], at int) int: rows[at].length()\n"
        "var words [u32; 64]\nfill(words, 3)\nprintln(f'{words[3]} {width([], 0)}')\n"
    )
    assert not re.search(r"\(void\)\W*words", c_of(space, source))
    assert "out of bounds" in space.mic("run", "main.mi").require(1).stderr
