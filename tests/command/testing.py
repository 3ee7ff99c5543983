"""`mic test`."""

import json

from ..runner.workspace import Workspace


def write_suite(space: Workspace) -> None:
    space.write("app/tests/sum.mi", "use system.testing\n\nassert_eq(1 + 1, 2)\n")
    space.write("app/test_wrong.mi", 'use system.testing\n\nassert_eq(1 + 1, 3, "arithmetic")\n')
    space.write("app/broken_test.mi", "println(unknown)\n")
    space.write("app/main.mi", 'panic("not a test")\n')
    space.write("app/test_data.txt", "")


def test_pretty_report(space: Workspace) -> None:
    write_suite(space)
    result = space.mic("test", "--dir", "app").require(101)
    assert (
        result.stdout == "FAIL broken_test.mi\nFAIL test_wrong.mi\nok   tests/sum.mi\n\n1 passed, 2 failed, 3 total\n"
    )
    assert "app/broken_test.mi:1:9: error" in result.stderr
    assert "test_wrong.mi:3" in result.stderr and "arithmetic" in result.stderr


def test_json_report(space: Workspace) -> None:
    write_suite(space)
    report = json.loads(space.mic("test", "--format", "json", "--filter", "app/test").require(101).stdout)
    assert (report["total"], report["passed"], report["failed"]) == (2, 1, 1)
    wrong, right = report["results"]
    assert (wrong["path"], wrong["status"]) == ("app/test_wrong.mi", "fail") and "arithmetic" in wrong["error"]
    assert right == {"path": "app/tests/sum.mi", "status": "ok", "error": None}


def test_no_tests_is_a_pass_but_no_folder_is_not(space: Workspace) -> None:
    assert space.mic("test").require(0).stdout == "0 passed, 0 failed, 0 total\n"
    assert "cannot read 'absent'" in space.mic("test", "--dir", "absent").require(1).stderr
