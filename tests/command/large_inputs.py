"""Programs that are large in one direction give flat C, which clang accepts, and the right answer."""

from tools.big_inputs import KINDS, lines

from ..runner.programs import find_clang
from ..runner.workspace import Workspace


def require_answer(space: Workspace, kind: str, size: int, answer: int) -> None:
    space.write("big.mi", KINDS[kind](size))
    program = space.build("big.mi", "--cc", find_clang(), "--opt-level", "0")
    assert space.run(program).require(0).stdout == f"{answer}\n"


def test_long_sum(space: Workspace) -> None:
    require_answer(space, "long-sum", 5000, sum(1000003 % (i + 2) for i in range(5000)))


def test_else_if_chain(space: Workspace) -> None:
    require_answer(space, "else-if", 500, 1 + sum(i * (i + 1) for i in range(500)))


def test_match_arms(space: Workspace) -> None:
    require_answer(space, "match-arms", 500, 1 + sum(i * (i + 1) for i in range(500)))


def test_method_chain(space: Workspace) -> None:
    require_answer(space, "method-chain", 1000, sum(range(1000)))


def test_call_chain(space: Workspace) -> None:
    require_answer(space, "call-chain", 2000, sum(range(2000)) + 3 + 2000)


def test_many_locals(space: Workspace) -> None:
    require_answer(space, "many-locals", 300, len("150:150") + sum(len(f"300:{i}") for i in range(300)))


def test_many_types(space: Workspace) -> None:
    require_answer(space, "many-types", 100, 99)


def test_big_array(space: Workspace) -> None:
    require_answer(space, "big-array", 50_000, sum(i * 7919 % 10007 for i in range(50_000)))


def test_long_string(space: Workspace) -> None:
    require_answer(space, "long-string", 23 * 5000, 18 * 5000)


def test_deep_parentheses(space: Workspace) -> None:
    require_answer(space, "deep-parens", 250, 7 - 125)


def test_deep_blocks(space: Workspace) -> None:
    require_answer(space, "deep-blocks", 300, sum(range(301)))


def test_clean_up_is_shared(space: Workspace) -> None:
    sizes = []
    for count in (100, 400):
        space.write("big.mi", KINDS["many-locals"](count))
        sizes.append(len(space.mic("--emit-c", "big.mi", "-o", "-").require(0).stdout))
    assert sizes[1] < 4 * sizes[0]


def test_many_locals_in_a_loop(space: Workspace) -> None:
    count = 60
    made = lines(
        '        let s$i = f"{stop}:$i"\n        let t$i = Some((s$i, $i))\n        if stop == $i: continue',
        range(count),
    )
    used = lines("        if let Some((text, n)) = t$i: all = all + text + s$i", range(count))
    space.write("big.mi", f'fn main()\n    var all = ""\n    for stop in 0..62\n{made}{used}    println(all)\n')
    expected = "".join(f"{stop}:{i}" * 2 for stop in (60, 61) for i in range(count))
    for flags in ([], ["--no-optimise"]):
        assert space.run(space.build("big.mi", "--opt-level", "0", *flags)).require(0).stdout == expected + "\n"


def test_nesting_past_the_limit_is_located(space: Workspace) -> None:
    for kind, size in (("deep-parens", 100_000), ("deep-blocks", 600)):
        space.write("big.mi", KINDS[kind](size))
        stderr = space.mic("check", "big.mi").require(1).stderr
        assert stderr.startswith("big.mi:") and "E0123" in stderr
