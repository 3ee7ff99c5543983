"""Every example in the README and docs/ is a test, and every diagnostic has an explanation."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from .golden import PROGRAM_MARK
from .workspace import ROOT, Failure, Test, Workspace, error_codes, require_equal

CODE = r"[EW]\d{4}"
FENCE_OR_HEADING = re.compile(
    rf"^ *```(?P<marks>[^\n]*)\n(?P<body>.*?)^ *```$|^#+ (?:(?P<code>{CODE}):)?", re.MULTILINE | re.DOTALL
)


@dataclass
class Example:
    line: int
    kind: str  # What follows `miri` on the fence.
    source: str
    code: str | None  # The diagnostic that it must give.
    modules: dict[str, str] = field(default_factory=dict)
    output: str | None = None
    emitted: str = ""  # A part of its C.


def examples_in(page: Path) -> list[Example]:
    text = page.read_text()
    examples: list[Example] = []
    modules: dict[str, str] = {}
    section_code = unshown_code = last = None
    for found in FENCE_OR_HEADING.finditer(text):
        if found["marks"] is None:
            section_code = unshown_code = found["code"]
            last = None
            continue
        language, _, kind = found["marks"].partition(" ")
        body = textwrap.dedent(found["body"])
        if language == "output" and last:
            last.output = body
        if (language, kind) == ("c", "emitted"):
            examples[-1].emitted = body
        last = None
        if language != "miri" or kind == "fragment":
            continue
        if kind.startswith("file="):
            modules[kind.removeprefix("file=")] = body
            continue
        code = section_code if kind == "error" else unshown_code
        last = Example(text.count("\n", 0, found.start()) + 1, kind, body, code, dict(modules))
        examples.append(last)
        unshown_code = None
    return examples


def require_code(space: Workspace, code: str, flags: list[str]) -> None:
    diagnostics = space.diagnose("build", "main.mi", *flags)
    given = {diagnostic["code"] for diagnostic in diagnostics}
    if code not in given or error_codes(diagnostics) - {code}:
        raise Failure(f"expected {code} and no other error\n{space.mic('check', 'main.mi')}")


def require_emitted(space: Workspace, part: str, flags: list[str]) -> None:
    text = space.mic("--emit-c", "main.mi", "-o", "-", *flags).require(0).stdout
    if part not in text:
        raise Failure(f"the C that the page shows is not part of:\n{text.partition(PROGRAM_MARK)[2]}")


def run_example(example: Example, space: Workspace) -> None:
    for name, source in {**example.modules, "main.mi": example.source}.items():
        space.write(name, source)
    flags = " ".join(re.findall(r"^// test-flags: (.*)", example.source, re.MULTILINE)).split()
    if example.emitted:
        require_emitted(space, example.emitted, flags)
    if example.code:
        require_code(space, example.code, flags)
    elif example.kind == "error":
        if not error_codes(space.diagnose("check", "main.mi", *flags)):
            raise Failure("mic accepts it")
    elif example.kind in ("", "panic"):
        result = space.run(space.build("main.mi", *flags)).require(1 if example.kind == "panic" else 0)
        if example.output is not None:
            require_equal(result.stdout + result.stderr, example.output, "the output")
    else:
        raise Failure(f"`miri {example.kind}` is not a kind of example")


def require_explanations(space: Workspace) -> None:
    headers = "".join(path.read_text() for path in ROOT.glob("compiler/*/*.h"))
    pages = "".join(path.read_text() for path in ROOT.glob("docs/diagnostics/*.md"))
    defined = sorted(set(re.findall(rf'"({CODE})"\s*,', headers)))
    explained = sorted(re.findall(rf"^## ({CODE}):", pages, re.MULTILINE))
    require_equal("\n".join(explained), "\n".join(defined), "the list of explained codes")
    for code in defined:
        if not space.mic("explain", code).require(0).stdout.startswith(f"{code}: "):
            raise Failure(str(space.results[-1]))


def documentation_tests() -> Iterator[Test]:
    yield Test("docs/diagnostics", require_explanations)
    for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md"))]:
        for example in examples_in(page):
            yield Test(f"{page.relative_to(ROOT)}:{example.line}", partial(run_example, example))
