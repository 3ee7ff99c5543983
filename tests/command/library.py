"""What a golden file cannot show of the library: its reference, unusual input, and agreement with another engine."""

import random
import re

from tools import library_reference

from ..runner.workspace import Workspace, require_equal

ECHO_LINES = """\
use system.os

while let Some(line) = Stdin().read_line()
    println(f"{line.length()} {line}")
"""

# Reads a pattern, a count and that many texts, with ~ for a line feed. Shows each first match and its groups.
SHOW_MATCHES = """\
use system.os
use system.text

fn next() String: (Stdin().read_line() ?? "").replace("~", "\\n")

while let Some(pattern) = Stdin().read_line()
    let regex = Regex.compile(pattern).expect(pattern)
    let groups = next().to_int() ?? 0
    for _ in 0..(next().to_int() ?? 0)
        let text = next()
        var shown = f"{regex.matches(text)}"
        if let Some(found) = regex.find(text)
            shown += f" {found.start()}"
            for group in 0..=groups: shown += "|" + (found.group(group) ?? "-")
        println(shown.replace("\\n", "~"))
"""

ATOMS = ["a", "b", "c", "A", "é", "É", " ", "1", ".", "[ab]", "[^a]", "[a-cé]", r"[^\w1]"]
ATOMS += [r"\w", r"\W", r"\d", r"\s", r"\n"]
ANCHORS = ["^", r"\A", r"\b", r"\B", "(?m:^)", "(?m:$)"]
OPTIONAL_REPEATS = ["*", "?", "{0,2}"]
REPEATS = [*OPTIONAL_REPEATS, "+", "{2}", "{1,3}", "{2,}"]


def test_the_reference_is_current(space: Workspace) -> None:
    if space.is_blessing:
        library_reference.main()
    expected = library_reference.pages()
    assert sorted(path.name for path in library_reference.PAGES.iterdir()) == sorted(expected)
    for name, text in expected.items():
        require_equal((library_reference.PAGES / name).read_text(encoding="utf-8"), text, name)


def test_lines_may_be_long_unended_or_not_utf8(space: Workspace) -> None:
    space.write("main.mi", ECHO_LINES)
    long = "é" * 100_000
    result = space.run(space.build("main.mi"), stdin=f"a\r\n\n{long}\r\n\udcffb\udce2\udc82c\nend\r").require(0)
    assert result.stdout == f"1 a\n0 \n100000 {long}\n4 \ufffdb\ufffdc\n4 end\r\n"


def test_links_are_followed_except_when_deleting(space: Workspace) -> None:
    (space.folder / "dangling").symlink_to("absent")
    space.write("main.mi", "use system.fs\n\nprintln(f\"{Fs().exists('dangling')} {Fs().delete('dangling').ok()}\")\n")
    assert space.run(space.build("main.mi")).require(0).stdout == "false Some(true)\n"


def random_item(rng: random.Random, depth: int) -> tuple[str, bool]:
    """A part of a pattern, and whether it can match nothing. Engines differ on repeating such a part, so none is."""
    if rng.random() < 0.1:
        return rng.choice(ANCHORS), True
    item, is_optional = rng.choice(ATOMS), False
    if depth < 3 and rng.random() < 0.2:
        body, is_optional = random_pattern(rng, depth + 1)
        item = rng.choice(["(", "(", "(?:", "(?i:", "(?s:"]) + body + ")"
    if is_optional or rng.random() < 0.6:
        return item, is_optional
    repeat = rng.choice(REPEATS)
    return item + repeat + rng.choice(["", "", "?"]), repeat in OPTIONAL_REPEATS


def random_pattern(rng: random.Random, depth: int = 0) -> tuple[str, bool]:
    choices = [[random_item(rng, depth) for _ in range(rng.randint(0, 4))] for _ in range(rng.choice([1, 1, 2, 3]))]
    pattern = "|".join("".join(item for item, _ in choice) for choice in choices)
    return pattern, any(all(is_optional for _, is_optional in choice) for choice in choices)


def show_match(found: re.Match[str] | None) -> str:
    if not found:
        return "false"
    start = len(found.string[: found.start()].encode())
    return "|".join([f"true {start}", found[0], *found.groups("-")]).replace("\n", "~")


def test_regex_agrees_with_python(space: Workspace) -> None:
    rng = random.Random(1)
    lines: list[str] = []
    cases: list[tuple[re.Pattern[str], str]] = []
    for _ in range(5000):
        regex = re.compile(random_pattern(rng)[0])
        texts = ["".join(rng.choices("aabbcA éÉ1\n", k=rng.randint(1, 14))) for _ in range(6)]
        lines += [regex.pattern, str(regex.groups), str(len(texts)), *(text.replace("\n", "~") for text in texts)]
        cases += [(regex, text) for text in texts]
    space.write("main.mi", SHOW_MATCHES)
    shown = space.run(space.build("main.mi"), stdin="\n".join(lines)).require(0).stdout.splitlines()
    for (regex, text), actual in zip(cases, shown, strict=True):
        require_equal(actual, show_match(regex.search(text)), f"{regex.pattern!r} on {text!r}")
