"""Runs mic's tests; see tests/README.md."""

import argparse
import sys
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from .documentation import documentation_tests
from .golden import golden_tests
from .programs import program_tests
from .scripted import scripted_tests
from .workspace import ROOT, Failure, Test, Workspace

MAX_REPORT_LINES = 40


def failure_of(options: argparse.Namespace, test: Test) -> str | None:
    with tempfile.TemporaryDirectory(prefix="mic-") as folder:
        space = Workspace(Path(folder), options.mic.resolve(), options.bless, options.thorough)
        try:
            test.body(space)
        except Failure as failure:
            return str(failure)
        except Exception:
            return "\n".join([traceback.format_exc(limit=-1), *map(str, space.results[-1:])])
    return None


def report(test: Test, failure: str) -> None:
    lines = failure.encode(errors="backslashreplace").decode().strip().split("\n")
    if len(lines) > MAX_REPORT_LINES:
        lines[MAX_REPORT_LINES:] = [f"... and {len(lines) - MAX_REPORT_LINES} more lines"]
    print(f"FAIL {test.name}", *(f"    {line}" for line in lines), sep="\n", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tests.runner", description=__doc__)
    parser.add_argument("only", nargs="*", metavar="TEXT", help="run the tests whose names contain one of these")
    parser.add_argument("--bless", action="store_true", help="rewrite the expectations of golden files")
    parser.add_argument("--thorough", action="store_true", help="build every program in every variant")
    parser.add_argument("--mic", type=Path, default=ROOT / "build/mic")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()

    tests = list(golden_tests())
    if not options.bless:
        tests = [*program_tests(), *tests, *documentation_tests(), *scripted_tests()]
    tests = [test for test in tests if any(text in test.name for text in options.only or [""])]
    if not tests:
        parser.error("no test matches")

    failed = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for test, failure in zip(tests, pool.map(partial(failure_of, options), tests), strict=True):
            if failure is not None:
                failed += 1
                report(test, failure)
    print(f"{len(tests) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
