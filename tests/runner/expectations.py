"""The comments of a golden file: `// test-...` settings, and the `// expect-...` lines at its end."""

import re
from dataclasses import dataclass
from pathlib import Path

from .workspace import Diagnostic, Result, decode, encode

PREFIX = "// expect-"
INVISIBLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\udc80-\udcff]|[ \t]\Z")


@dataclass(frozen=True)
class GoldenFile:
    path: Path
    source: str  # Without the expectations, so that they cannot move the end of the file.
    expected: list[str]

    @staticmethod
    def read(path: Path) -> "GoldenFile":
        text = decode(path.read_bytes())
        lines = text.rstrip("\n").split("\n")
        expected: list[str] = []
        while lines and lines[-1].startswith(PREFIX):
            expected.append(lines.pop())
        return GoldenFile(path, "\n".join(lines).rstrip("\n") + "\n" if expected else text, expected[::-1])

    def rewrite(self, expected: list[str]) -> None:
        lines = [self.source.rstrip("\n"), "", *expected] if expected else [self.source.rstrip("\n")]
        self.path.write_bytes(encode("\n".join(lines) + "\n"))

    def setting(self, name: str) -> list[str]:
        return re.findall(rf"^// test-{name}: ?(.*)$", self.source, re.MULTILINE)


def expectation(kind: str, text: str) -> str:
    visible = INVISIBLE.sub(lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", text)
    return f"{PREFIX}{kind}: {visible}".rstrip(" ")


def describe_diagnostics(diagnostics: list[Diagnostic], entry: str) -> list[str]:
    def place(remark: Diagnostic) -> str:
        if remark["file"] is None:
            return ""
        if remark["file"].startswith("system/"):  # Editing the library should not disturb other tests.
            return f"{remark['file']} "
        file = "" if remark["file"] == entry else f"{remark['file']}:"
        return f"{file}{remark['line']}:{remark['column']} "

    lines = []
    for one in diagnostics:
        lines.append(expectation(one["severity"], f"{place(one)}{one['code']} {one['message']}"))
        lines += [expectation("note", place(note) + note["message"]) for note in one["notes"]]
        if one["help"]:
            lines.append(expectation("help", one["help"]))
    return lines


def describe_run(result: Result) -> list[str]:
    lines = []
    for kind, text in (("output", result.stdout), ("stderr", result.stderr)):
        *whole, unfinished = text.split("\n")
        lines += [expectation(kind, line) for line in whole]
        if unfinished:
            lines.append(expectation(f"{kind}-without-newline", unfinished))
    if result.status != 0:
        lines.append(expectation("status", str(result.status)))
    return lines
