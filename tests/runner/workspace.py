"""What every test is given: an empty folder, and mic to run in it."""

import json
import os
import shlex
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from difflib import unified_diff
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
TIME_LIMIT_S = 120
STRICT_C = ("-std=c99", "-Wall", "-Wextra", "-Werror")
VARIANTS = ("--no-optimise", "--sanitize", "--release")
INTERNAL_ERROR = "E0010"

Diagnostic = dict[str, Any]


class Failure(Exception):
    """Says why a test failed."""


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def require_equal(actual: str, expected: str, what: str) -> None:
    if actual != expected:
        lines = unified_diff(expected.split("\n"), actual.split("\n"), "expected", "actual", lineterm="", n=1)
        raise Failure("\n".join([f"{what} differs:", *lines]))


@dataclass(frozen=True)
class Result:
    command: list[str]
    status: int
    stdout: str
    stderr: str

    def __str__(self) -> str:
        return f"$ {shlex.join(self.command)}\nstatus {self.status}\n{self.stderr}{self.stdout}"

    def require(self, *statuses: int) -> "Result":
        if self.status not in statuses:
            raise Failure(str(self))
        return self


@dataclass
class Workspace:
    folder: Path
    mic_path: Path
    is_blessing: bool
    is_thorough: bool
    results: list[Result] = field(default_factory=list)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(encode(text))
        return path

    def run(self, *command: str | Path, stdin: str = "", env: Mapping[str, str] | None = None) -> Result:
        words = [str(word) for word in command]
        variables = {**os.environ, "MIC_CACHE_DIR": str(self.folder / ".cache"), **(env or {})}
        try:
            done = subprocess.run(
                words, input=encode(stdin), capture_output=True, cwd=self.folder, env=variables, timeout=TIME_LIMIT_S
            )
        except subprocess.TimeoutExpired:
            raise Failure(f"{shlex.join(words)} did not end in {TIME_LIMIT_S} s") from None
        self.results.append(Result(words, done.returncode, decode(done.stdout), decode(done.stderr)))
        return self.results[-1]

    def mic(self, *arguments: str | Path, stdin: str = "", env: Mapping[str, str] | None = None) -> Result:
        return self.run(self.mic_path, *arguments, stdin=stdin, env=env)

    def diagnose(self, *arguments: str) -> list[Diagnostic]:
        """What mic reports. A crash, or a status that disagrees with the report, is a failure."""
        result = self.mic(*arguments, "--diagnostics=json").require(0, 1)
        diagnostics: list[Diagnostic] = [json.loads(line) for line in result.stderr.split("\n") if line]
        if any(diagnostic["code"] == INTERNAL_ERROR for diagnostic in diagnostics):
            raise Failure(str(result))
        result.require(1 if error_codes(diagnostics) else 0)
        return diagnostics

    def build(self, *arguments: str | Path) -> Path:
        """Builds with all of mic's self-checks, and with every C warning an error."""
        strict = f"--cflags={' '.join(STRICT_C)}"
        self.mic("build", strict, *arguments, "--verify", "--leak-check", "-o", ".program").require(0)
        return self.folder / ".program"


def error_codes(diagnostics: list[Diagnostic]) -> set[str]:
    return {diagnostic["code"] for diagnostic in diagnostics if diagnostic["severity"] == "error"}


@dataclass(frozen=True)
class Test:
    name: str
    body: Callable[[Workspace], None]
