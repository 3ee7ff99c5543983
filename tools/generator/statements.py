"""Blocks, and the statements that hold none."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from . import (
    branches,
    calls,
    collections,
    control,
    expressions,
    literals,
    operators,
    overloads,
    patterns,
    places,
    tasks,
)
from .code import SAMPLE, SHADOW_MARK, Action, Block, Expr, Scope, Stmt, Variable
from .machine import Machine, Return
from .types import VOID, Type, list_of, option_of
from .values import Value, zero

MAX_DEPTH = 3


def options() -> list[tuple[float, Callable[[Scope], Stmt | None]]]:
    declaring = [(5, declaration), (3, alias), (1.5, shadowing), (6, propagation), (0.3, zeroed)]
    changing = [(5, assignment), (2, update), (2, overloads.update), (4, mutation), (2, move)]
    return [*declaring, *changing, (4, call), (4, output), (5, tasks.statement)]


def block(s: Scope, count: int) -> Block:
    """Declares its variables in `s`."""
    made = Block()
    for _ in range(count):
        made.statements += snapshot(s) if s.chance(0.06) else []
        made.statements += handover(s) if s.chance(0.03) else []
        statement = s.first(options() + (control.options() if s.depth < MAX_DEPTH else []))
        made.statements += [statement] if statement else []
    return made


def body(s: Scope, count: int) -> Block:
    """Ends with the function's result."""
    made = block(s, count)
    made.statements.append(output(s))
    if s.result != VOID:
        made.statements += (s.chance(0.3) and extraction(s)) or [s.pick([result, branches.implicit_result])(s)]
    return made


def extraction(s: Scope) -> list[Stmt]:
    """Returns a part of a new variable, which it must outlast."""
    holders = [type for type in s.world.types if type != s.result and s.result in type.routes]
    if not s.result or not holders:
        return []
    made, holder = declaration(s, s.pick(holders)), s.variables[-1]
    part = places.follow(s, holder, s.pick(holder.type.routes[s.result])).read()
    return [made, with_plain_result(s, returning(part.text, [], part))]


def evaluated(expr: Expr | None) -> Stmt | None:
    return Stmt([expr.text if expr.type == VOID else f"let _ = {expr}"], expr.used) if expr else None


def plainest(s: Scope, type: Type) -> Expr:
    """Needs no variable or function, and cannot fail."""
    sample = [variable for variable in s.variables if variable.name == SAMPLE]
    return literals.of(Scope(replace(s.world, functions=[]), sample, fuel=-1), type)


def value_lines(s: Scope, type: Type, follows_return: bool = False) -> branches.Lines:
    """An expression that may go on over an indented block."""
    if type.kind == "fn" and s.depth < MAX_DEPTH and s.chance(0.6):
        scope, parameters, header = calls.lambda_scope(s, type)
        lines = body(replace(scope, result=type.parts[-1]), s.between(1, 3))
        return header, [lines], calls.closure(s, parameters, lambda: " ".join(lines.lines()), lines)
    if s.depth < MAX_DEPTH and s.fuel > 0 and s.chance(0.06):
        return branches.choice(s, type, follows_return)
    if s.chance(0.5 if type.kind == "enum" else 0.15):
        subject = (expressions.copy(s, type) if type.kind == "enum" else None) or control.subject(s)
        arms = patterns.arms_for(s, subject.type)
        make = literals.of if type == subject.type and s.chance(0.6) else expressions.expected
        values: list[Action] = [make(s.inner(*arm.pattern.names), type) for arm in arms]
        rest: list[str | Block] = [f"    {arm}: {value}" for arm, value in zip(arms, values, strict=True)]
        return f"match {subject}", rest, lambda m: patterns.choose(m, subject(m), arms, values)
    value = expressions.expected(s, type)
    return value.text, [], value


def binding(s: Scope, type: Type, text: str, rest: list[str | Block], value: Action) -> Stmt:
    return introducing(s, Variable(s.world.name("v"), type, "var" if s.chance(0.75) else "let"), text, rest, value)


def introducing(s: Scope, variable: Variable, text: str, rest: list[str | Block], value: Action) -> Stmt:
    type = variable.type
    head, plain = f"{variable.access} {variable.name} {type} = ", plainest(s, type)
    s.variables.append(variable)
    stand_in = Stmt([f"{head}{plain}"], lambda m: m.declare(variable.name, plain(m)))
    return Stmt([head + text, *rest], lambda m: m.declare(variable.name, value(m)), stand_in)


def declaration(s: Scope, type: Type | None = None) -> Stmt:
    type = type or s.any_type()
    return binding(s, type, *value_lines(s, type))


def zeroed(s: Scope) -> Stmt | None:
    type = s.any_type()
    if (value := zero(type)) is None:
        return None
    s.variables.append(variable := Variable(s.world.name("v"), type, "var"))
    return Stmt([f"var {variable.name} {type}"], lambda m: m.declare(variable.name, value), is_needed=True)


def propagation(s: Scope) -> Stmt | None:
    """Likely to hold a `?`."""
    if not s.result or s.result.kind not in ("option", "result"):
        return None
    value = expressions.unwrapped(s, s.result.parts[0])
    return binding(s, value.type, value.text, [], value) if value else None


def shadowing(s: Scope) -> Stmt | None:
    """Any variable of an outer block can be hidden, and by a `let` also a `let` of this one."""
    open_to_it = [at for at, v in enumerate(s.variables) if not v.is_pinned and (at < s.first_own or v.access != "var")]
    if not (open_to_it := [at for at in open_to_it if not s.variables[at].is_gone]):
        return None
    hidden = s.variables[at := s.pick(open_to_it)]
    s.recent[:] = [hidden]
    type = hidden.type if s.chance(0.7) else s.any_type()
    value = value_lines(s, type)
    s.variables[at] = replace(hidden, is_gone=True)
    name = s.world.name(hidden.name.partition(SHADOW_MARK)[0] + SHADOW_MARK)
    return introducing(s, Variable(name, type, "var" if at < s.first_own and s.chance(0.7) else "let"), *value)


def returning(text: str, rest: list[str | Block], value: Action) -> Stmt:
    def run(m: Machine) -> None:
        raise Return(m.retain(value(m)))

    return Stmt([f"return {text}".strip(), *rest], run)


def result(s: Scope) -> Stmt:
    assert s.result
    if s.result == VOID:
        return returning("", [], lambda m: None)
    tail = calls.call(s.smaller(), s.function) if s.function and "fuel" in s.function.modes and s.chance(0.4) else None
    moved = take(s, s.result) if s.chance(0.5) and not tail else None
    value = tail or moved
    return with_plain_result(
        s, returning(value.text, [], value) if value else returning(*value_lines(s, s.result, follows_return=True))
    )


def with_plain_result(s: Scope, made: Stmt) -> Stmt:
    assert s.result
    plain = plainest(s, s.result)
    made.stand_in = replace(returning(plain.text, [], plain), is_needed=True)
    return made


def storing(place: places.Place, text: str, rest: list[str | Block], value: Action) -> Stmt:
    return Stmt([f"{place} = {text}", *rest], lambda m: place.assign(m, value(m)))


def refill(s: Scope, variable: Variable) -> Stmt:
    value = literals.of(s, variable.type)
    return storing(places.follow(s, variable, []), value.text, [], value)


def assignment(s: Scope) -> Stmt | None:
    type = s.any_type()
    place = places.find(s, type.__eq__, "assign")
    if not place:
        return None
    if type.is_resource or s.chance(0.5):
        return storing(place, *value_lines(s, type))
    s = replace(s, focus=place.read())
    value = calls.of_function(s.smaller(), type) if s.chance(0.6) else None
    return storing(place, value.text, [], value) if value else storing(place, *value_lines(s, type))


def alias(s: Scope) -> Stmt | None:
    """Reads a part of a variable. The statements that follow favour both."""
    place = places.find(s, lambda type: type.kind not in ("int", "bool", "float"), "copy")
    if not place:
        return None
    s.recent[:] = [place.root]
    return binding(s, place.type, place.text, [], place.read())


def snapshot(s: Scope) -> list[Stmt]:
    """Copies a collection between two writes to it. The second must not trust that the first left it unshared."""
    place = places.find(s, lambda type: type.kind in ("list", "array"), "assign")
    if not place:
        return []

    def write() -> Stmt:
        item = places.extend(replace(s, fuel=0), place, 0)
        return storing(item, *value_lines(replace(s, fuel=0), item.type))

    source = place if place.root.type.is_resource or s.chance(0.6) else places.follow(s, place.root, [])
    made = [write(), binding(s, source.type, source.text, [], source.read()), write()]
    copy = places.follow(s, s.variables[-1], [])
    return [*made, printing([copy.read()] if copy.type.is_printable else [])]


def update(s: Scope) -> Stmt | None:
    place = places.find(s, lambda type: type.kind in ("int", "string", "float"), "assign")
    if not place:
        return None
    sign, right, apply = operators.right_side(s, place.type)

    def run(m: Machine) -> None:
        operand, path = right(m), place.path(m)
        m.store(path, apply(path.load(), operand))

    return Stmt([f"{place} {sign}= {right}"], run)


def mutation(s: Scope) -> Stmt | None:
    return evaluated(collections.mutator(s))


def call(s: Scope) -> Stmt | None:
    return evaluated(s.first([(4, calls.of_function), (1, calls.of_closure), (8, calls.of_parent)], None))


def printing(holes: list[Expr]) -> Stmt:
    text = expressions.text_of(holes)
    written = " ".join(f"{{{hole}}}" for hole in holes)
    return Stmt([f'println(f"{written}")'], lambda m: m.print(text(m)))


def output(s: Scope) -> Stmt:
    found = (places.find(s, lambda type: type.is_printable, "look") for _ in range(s.between(1, 2)))
    holes = [place.read() for place in found if place]
    if s.chance(0.3) and (type := s.any_type()).is_printable:
        holes.append(expressions.of(s, type))
    return printing([hole for hole in holes if '"' not in hole.text])


def take(s: Scope, type: Type | None = None) -> Expr | None:
    owners = [v for v in s.variables[s.first_movable :] if v.type.is_resource and not v.shares and not v.is_gone]
    owners = [variable for variable in owners if type in (None, variable.type)]
    return taken(s.pick(owners)) if owners else None


def taken(variable: Variable) -> Expr:
    """Moves a resource out of its variable, which is not mentioned again."""
    variable.is_gone = True

    def run(m: Machine) -> Value:
        cell = m.cell(variable.name)
        value, cell.value = m.hold(cell.value), None
        m.release(value)
        return value

    return Expr(variable.name, variable.type, run)


def handover(s: Scope) -> list[Stmt]:
    """Reads a part of a new resource, or what its `drop` may write, and uses that after giving the resource away."""
    resources = [type for type in s.world.types if type.is_resource]
    if not resources:
        return []
    made, owner = [declaration(s, s.pick(resources))], s.variables[-1]
    part = places.extend(s, places.follow(s, owner, []), s.between(0, len(owner.type.parts) - 1))
    if (shared := [variable for variable in s.visible() if variable.is_global]) and s.chance(0.5):
        part = places.follow(s, s.pick(shared), [])
    made.append(binding(s, part.type, part.text, [], part.read()))
    kept = places.follow(s, s.variables[-1], []).read()
    moved, inner = taken(owner), s.inner()
    then = Block([statement for statement in [giving(inner, moved), output(inner)] if statement])
    once = Block([*then.statements, Stmt(["break"], lambda m: None, is_needed=True)])
    return [
        *made,
        Stmt(["if true", then], then) if s.chance(0.5) else Stmt(["forever", once], once),
        printing([kept] * kept.type.is_printable),
    ]


def move(s: Scope) -> Stmt | None:
    moved = take(s) if s.chance(0.5) else None
    return giving(s, moved) if moved else None


def giving(s: Scope, moved: Expr) -> Stmt | None:
    type = moved.type
    takers = [function for function in s.world.functions if any(p.type == type for p in function.parameters)]
    if takers and s.chance(0.7):
        return evaluated(calls.call(s.smaller(), s.pick(takers), moved))
    if s.chance(0.5) and (place := places.find(s, list_of(type).__eq__, "mutate")):
        return evaluated(collections.push(place, moved))
    if s.chance(0.5) and (place := places.find(s, type.__eq__, "assign")):
        return storing(place, moved.text, [], moved)
    if type.has_drop and s.chance(0.6):
        return Stmt([f"{moved}.drop()"], moved)
    if s.chance(0.5):
        return binding(s, option_of(type), f"Some({moved})", [], lambda m: ("Some", moved(m)))
    return binding(s, type, moved.text, [], moved)
