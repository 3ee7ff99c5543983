"""Branches, loops and jumps."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from . import (
    calls,
    collections,
    expressions,
    functions,
    literals,
    operators,
    overloads,
    patterns,
    places,
    statements,
    tasks,
)
from .code import Action, Blamed, Block, Expr, Scope, Stmt, Variable, silently
from .machine import Break, Continue, Machine, Panic, Stop, Unspecified
from .patterns import Arm, Bindings, Pattern
from .types import BOOL, INT, STRING, VOID, function_of


def options() -> list[tuple[float, Callable[[Scope], Stmt | None]]]:
    loops = [(1, walk), (1.5, count), (0.8, repeat), (0.4, while_let), (0.4, span)]
    loops += [(1, overloads.walk), (0.8, tasks.receiving)]
    patterned = [(1.5, match), (0.7, if_let), (0.7, let_else), (1, unpacking)]
    return [(1.5, branch), (1, early_exit), (0.4, functions.nested), (3, catching), *patterned, *loops]


def nested(s: Scope) -> Block:
    made = statements.block(s, s.between(1, 4 - s.depth // 2))
    if s.chance(0.3 if s.world.ending is Stop else 0.15) and (leaving := jump(s)):
        made.statements.append(leaving)
    return made


def panic() -> Stmt:
    def run(m: Machine) -> None:
        raise Stop

    return Stmt(["panic('stop')"], run)


def catching(s: Scope) -> Stmt | None:
    """What was written before a panic stays written, and what was being replaced stays whole."""
    if not s.world.catches_panics:
        return None
    scope, _, _ = calls.lambda_scope(s, function_of([], VOID))
    body = statements.block(scope, s.between(1, 5))
    body.statements.append(replace(panic(), is_needed=True))
    name, make = s.world.name("v"), calls.closure(s, [], lambda: " ".join(body.lines()), body)

    def run(m: Machine) -> None:
        abandon, places_lent = m.checkpoint(), m.places_lent
        try:
            make(m).call(m, [])
        except Blamed as blamed:
            if m.places_lent != places_lent:  # The callee may have worked on the place itself, or on a copy.
                blamed.cause = Unspecified()
            if not isinstance(blamed.cause, Panic):
                raise
            abandon()

    return Stmt([f"let {name} = fn()", body, f"assert_panics({name})"], run)


def jump(s: Scope) -> Stmt | None:
    if s.world.ending is Stop and s.chance(0.4):
        return panic()
    if s.in_loop and s.chance(0.75):
        kind = s.pick([Break, Continue])

        def run(m: Machine) -> None:
            raise kind

        return Stmt([kind.__name__.lower()], run)
    return statements.result(s) if s.result and s.function else None


def branch(s: Scope) -> Stmt:
    test, yes, no = expressions.of(s, BOOL), nested(s.inner()), nested(s.inner()) if s.chance(0.5) else Block()
    wanted = s.chance(0.85)
    parts: list[str | Block] = [f"{'if' if wanted else 'unless'} {test}", yes, "else", no]
    return Stmt(parts if no.statements else parts[:2], lambda m: yes(m) if silently(m, test) == wanted else no(m))


def early_exit(s: Scope) -> Stmt | None:
    test = expressions.of(s, BOOL)
    if not (leaving := jump(s.inner())):
        return None
    then = Block([leaving])
    return Stmt([f"if {test}", then], lambda m: then(m) if silently(m, test) else None)


def subject(s: Scope) -> Expr:
    types = [type for type in s.world.types if type.cases or type.kind == "tuple"]
    place = places.find(s, lambda type: bool(type.cases), "look") if s.chance(0.7) else None
    return place.read() if place else expressions.of(s.smaller(), s.pick([*types, *types, INT, STRING]))


def match(s: Scope) -> Stmt:
    value = subject(s)
    arms = patterns.arms_for(s, value.type)
    blocks = [nested(s.inner(*arm.pattern.names)) for arm in arms]
    for block in blocks:
        block.statements.append(Stmt(["pass"], lambda m: None, is_needed=True))
    written = Block([Stmt([str(arm), block], block, is_needed=True) for arm, block in zip(arms, blocks, strict=True)])
    return Stmt([f"match {value}", written], lambda m: patterns.choose(m, value(m), arms, [*blocks]))


def if_let(s: Scope) -> Stmt | None:
    value = subject(s)
    if not (pattern := patterns.refutable(s, value.type, 1)):
        return None
    keyword = s.pick(["let", "var"])
    for variable in pattern.names:
        variable.access = keyword
    yes, no = nested(s.inner(*pattern.names)), nested(s.inner())
    arms = [Arm(pattern), Arm(patterns.wildcard())]
    parts: list[str | Block] = [f"if {keyword} {pattern} = {value}", yes, "else", no]
    return Stmt(parts, lambda m: patterns.choose(m, value(m), arms, [yes, no]))


def let_else(s: Scope) -> Stmt | None:
    value = subject(s)
    pattern = patterns.of_case(s, value.type, s.pick(list(value.type.cases)[1:]), 1) if value.type.cases else None
    if not pattern or any(name.type.is_resource for name in pattern.names) or not (leaving := jump(s.inner())):
        return None
    return binding_all(s, pattern, value, Block([replace(leaving, is_needed=not leaving.stand_in)]))


def unpacking(s: Scope) -> Stmt | None:
    tuples = [type for type in s.world.types if type.kind == "tuple" and not any(p.is_resource for p in type.parts)]
    if not tuples:
        return None
    value = expressions.of(s, s.pick(tuples))
    pattern = patterns.compound(None, "", [patterns.part(s, part, 0) for part in value.type.parts])
    return binding_all(s, pattern, value, Block())


def binding_all(s: Scope, pattern: Pattern, value: Expr, otherwise: Block) -> Stmt:
    plain = {name.name: statements.plainest(s, name.type) for name in pattern.names}
    s.variables += pattern.names

    def declare(m: Machine, bindings: Bindings | None) -> None:
        if bindings is None:
            otherwise(m)
        for name, bound in (bindings or {}).items():
            m.declare(name, bound)

    lines: list[str | Block] = [f"let {name} {one.type} = {one}" for name, one in plain.items()]
    stand_in = Stmt(lines or ["pass"], lambda m: declare(m, {name: one(m) for name, one in plain.items()}))
    head = f"let {pattern} = {value}"
    parts: list[str | Block] = [f"{head} else", otherwise] if otherwise.statements else [head]
    return Stmt(parts, lambda m: declare(m, pattern.bind(value(m))), stand_in)


def looping(passes: Callable[[Machine], Iterable[Bindings]], body: Block) -> Action:
    def run(m: Machine) -> None:
        with suppress(Break):
            for bindings in passes(m):
                m.step()
                with suppress(Continue):
                    patterns.with_names(m, bindings, body)

    return run


def while_let(s: Scope) -> Stmt | None:
    place = places.find(s, lambda type: bool(type.cases) and not type.may_drop, "assign")
    if not place:
        return None
    pattern = patterns.of_case(s, place.type, s.pick(list(place.type.cases)[1:]), 0)
    inner = s.loop(*pattern.names)
    rest = expressions.expected(inner.smaller(), place.type)
    body = nested(inner)
    body.statements.insert(0, statements.storing(place, rest.text, [], rest))

    def passes(m: Machine) -> Iterable[Bindings]:
        while (bindings := pattern.bind(silently(m, place.load))) is not None:
            yield bindings

    return Stmt([f"while let {pattern} = {place}", body], looping(passes, body))


def walk(s: Scope) -> Stmt:
    place = places.find(s, lambda type: type.is_collection, "look") if s.chance(0.7) else None
    items = place.read() if place else expressions.of(s, STRING) if s.chance(0.2) else collections.any_list(s)
    parts = items.type.parts or [STRING]
    splits = len(parts) == 1 and parts[0].kind == "tuple" and len(parts[0].parts) == 2 and s.chance(0.6)
    names = [Variable(s.world.name("e"), part, shares=True) for part in (parts[0].parts if splits else parts)]
    if len(names) == 1 and names[0].type.kind not in ("tuple", "generic") and s.chance(0.3):
        names.append(Variable(s.world.name("e"), INT))
    body = nested(s.loop(*names))

    def passes(m: Machine) -> list[Bindings]:
        has_pairs = splits or items.type.kind == "map"
        rows = items(m) if has_pairs else [(item, index) for index, item in enumerate(items(m))]
        return [{name.name: value for name, value in zip(names, row, strict=False)} for row in rows]

    return Stmt([f"for {', '.join(name.name for name in names)} in {items}", body], looping(passes, body))


def span(s: Scope) -> Stmt:
    """A range of any integer type, often at its limit, and often stored first."""
    type = operators.any_integer(s, 64)
    end, is_inclusive = expressions.of(s, type), s.chance(0.6)
    below, above = s.between(0, 4), s.pick([0, 0, 0, 1, 2])
    methods = s.world.random.sample([(".reversed()", -1), (".step_by(2)", 2), (".step_by(3)", 3)], s.between(0, 2))
    name, stored, index = s.world.name("v"), s.world.name("v"), Variable(s.world.name("e"), type)
    text, cut = f"(({name} - {below})..{'=' * is_inclusive}({name} + {above}))", s.between(0, len(methods))
    before, after = ("".join(call for call, _ in part) for part in (methods[:cut], methods[cut:]))
    lines: list[str | Block] = [f"let {name} = {end}"]
    if s.chance(0.5):
        lines, text, before = [*lines, f"let {stored} = {text}{before}"], stored, ""
    body = nested(s.loop(index))

    def passes(m: Machine) -> Iterable[Bindings]:
        middle = silently(m, end)
        numbers = range(type.wrap(middle - below), type.wrap(middle + above) + is_inclusive)
        for _, stride in methods:
            numbers = numbers[::stride]
        return ({index.name: number} for number in numbers)

    return Stmt([*lines, f"for {index.name} in {text}{before}{after}", body], looping(passes, body))


def counter(s: Scope) -> tuple[Variable, Expr]:
    """An index, and the bound that it runs to."""
    place = places.find(s, lambda type: type.kind in ("list", "array"), "look")
    index = Variable(s.world.name("i"), INT, is_pinned=True)
    index.counts = place.root if place else index
    if place and s.chance(0.6):
        return index, Expr(f"{place}.length()", INT, lambda m: len(place.load(m)))
    return index, literals.constant(INT, s.between(1, 4))


def loop_body(s: Scope) -> Block:
    """Often one that prints nothing, since only such a loop has its checks made beforehand."""
    if s.chance(0.5):
        return nested(s)
    s = replace(s, fuel=1)
    quiet = [(3, statements.assignment), (3, statements.update), (1, statements.alias), (1, statements.mutation)]
    found = (s.first([*quiet, (0.5, early_exit)]) for _ in range(s.between(1, 4)))
    return Block([statement for statement in found if statement])


def count(s: Scope) -> Stmt:
    index, bound = counter(s)
    start, is_inclusive, stride = s.pick([0, 0, 0, 1]), s.chance(0.15), s.pick([1, 1, 1, 1, 1, 2, -1])
    text = f"{start}..{'=' * is_inclusive}{bound}"
    text = {1: text, 2: f"({text}).step_by(2)", -1: f"({text}).reversed()"}[stride]
    body = loop_body(s.loop(index))

    def passes(m: Machine) -> list[Bindings]:
        numbers = range(start, silently(m, bound) + is_inclusive)
        return [{index.name: number} for number in numbers[::stride]]

    return Stmt([f"for {index.name} in {text}", body], looping(passes, body))


def repeat(s: Scope) -> Stmt:
    """A `while` loop, in a block with its counter."""
    index, bound = counter(s.loop())
    name, body, tests_last = index.name, loop_body(s.loop(index)), s.chance(0.3)

    def advance(m: Machine) -> None:
        m.cell(name).value += 1

    def passes(m: Machine) -> Iterable[Bindings]:
        if tests_last:
            yield {}
        while m.cell(name).value < silently(m, bound):
            yield {}

    body.statements.insert(s.pick([0, len(body.statements)]), Stmt([f"{name} += 1"], advance, is_needed=True))
    start = Stmt([f"var {name} = 0"], lambda m: m.declare(name, 0), is_needed=True)
    test = s.pick([f"while {name} < {bound}", f"until {name} >= {bound}"])
    whole = Block([start, Stmt(["do", body, test] if tests_last else [test, body], looping(passes, body))])
    return Stmt(["if true", whole], whole)
