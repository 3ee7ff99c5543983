"""Tests written as code: doctest cases in tests/unit, and `test_` functions in tests/command."""

import importlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .workspace import ROOT, Failure, Test, Workspace


def run_unit_file(source: Path, space: Workspace) -> None:
    result = space.run(space.mic_path.with_name("unit_tests"), f"--source-file=*/{source.name}").require(0)
    if "|0passed" in result.stdout.replace(" ", ""):
        raise Failure(f"nothing ran\n{result}")


def scripted_tests() -> Iterator[Test]:
    for source in sorted(ROOT.glob("tests/unit/*_test.cpp")):
        yield Test(str(source.relative_to(ROOT)), partial(run_unit_file, source))
    for script in sorted(ROOT.glob("tests/command/*.py")):
        for name, body in vars(importlib.import_module(f"tests.command.{script.stem}")).items():
            if name.startswith("test_"):
                yield Test(f"{script.relative_to(ROOT)}:{name}", body)
