"""The functions and methods of a case."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from . import calls, collections, expressions, places, statements, types
from .code import SAMPLE, Block, Function, Scope, Stmt, Variable, declaration, joined
from .machine import Machine, Panic
from .types import INT, VOID, Route, Type

ACCESS = {"value": "parameter", "out": "var", "through": "let"}
GUARDED_VALUE = 7
SHAPES: list[Callable[[Type], Type]] = [
    lambda type: type,
    types.list_of,
    types.option_of,
    types.box_of,
    types.chain_of,
    lambda type: types.pair_of(INT, type),
    lambda type: types.function_of([type], type),
]


def add_plain(top: Scope, members: dict[Type, Block], module: Block) -> None:
    function = signature(top, members)
    define(top, function, members, module)
    top.world.functions.append(function)
    top.world.types += [function.type] if function.type and top.chance(0.5) else []


def nested(s: Scope) -> Stmt | None:
    if s.world.is_script and s.depth == 0:  # There it would be a function of the module.
        return None
    readable = [v if v.is_global or v.access == "const" else replace(v, access="parameter") for v in calls.captured(s)]
    function = signature(Scope(s.world, readable), {})
    function.is_nested = True
    name = Variable(function.name, types.function_of([], VOID), is_pinned=True, function=function)
    outer = Scope(s.world, [*calls.captured(s), *[name] * s.chance(0.2)], depth=s.depth)
    lines = function.bodies[None] = body(outer, function, None)
    make = calls.closure(s, [], lambda: " ".join([header(function), *lines.lines()]), lines)
    s.variables.append(name)
    return Stmt([header(function), lines], lambda m: m.declare(function.name, make(m)), is_needed=True)


def add_generic(top: Scope, module: Block) -> None:
    """Its body gets values of `T` from the first parameter. The rest of the case calls two instances."""
    world = top.world
    bounds = [type for type in world.types if type.keyword in ("class", "trait")]
    bound = top.pick(bounds) if bounds and top.chance(0.5) else None
    bound = None if bound and bound.is_resource else bound  # Its values would move.
    shapes = [SHAPES[0], *(top.pick(SHAPES) for _ in range(top.between(2, 3)))]
    parameter = Type("generic", "T", traits=[bound] if bound else [])
    *taken, result = [shape(parameter) for shape in shapes]
    function = Function(world.name("fun"), result, type_argument=parameter)
    function.add(Variable(SAMPLE, parameter, "parameter", is_pinned=True), "value")
    for type in taken[1:]:
        add_parameter(top, function, type)
    inside = replace(top, world=replace(world, types=[*world.types, *[*taken, result] * 3]))
    define(inside, function, {}, module)
    for _ in range(2):
        argument = top.pick([bound, *bound.classes()]) if bound else top.any_type()
        *taken, result = [shape(argument) for shape in shapes]
        parameters = [replace(p, type=type) for p, type in zip(function.parameters, taken, strict=True)]
        world.functions.append(replace(function, parameters=parameters, result=result, type_argument=argument))
        world.types += [type for type in [*taken, result] if type not in world.types]


def add_parameter(s: Scope, function: Function, type: Type) -> None:
    mode = s.pick(["value", "value", "out", *["through"] * 2 * (bool(own_collections(type)) and not type.is_resource)])
    function.add(Variable(s.world.name("a"), type, ACCESS[mode]), mode)


def make_method(function: Function, owner: Type, mode: str = "value") -> None:
    if owner.kind == "object":
        function.receiver = owner
    else:
        function.add(Variable("self", owner, ACCESS[mode], shares=True, is_pinned=True), mode)


def signature(s: Scope, members: dict[Type, Block]) -> Function:
    function = Function(s.world.name("fun"), VOID if s.chance(0.25) else s.any_type())
    function.is_async = s.world.has_tasks and s.chance(0.5)
    owners = [type for type in members if not type.parent and (type.keyword, type.kind) != ("struct", "object")]
    owner = s.pick(owners) if owners and s.chance(0.45) else None
    if owner and owner.keyword != "trait" and not function.is_async and s.chance(0.2):
        function.static_in, owner = owner, None
    elif owner:
        make_method(function, owner, s.pick(["value", "out"]) if owner.kind == "struct" else "value")
    for index in range(s.between(1, 3)):
        twin = function.parameters[-1].type if index else function.result
        add_parameter(s, function, twin if twin != VOID and s.chance(0.4) else s.any_type())
    if s.chance(0.7 if function.result.kind == "enum" else 0.3):
        function.add(Variable(s.world.name("n"), INT, "parameter", is_pinned=True), "fuel")
    if not owner and s.chance(0.3):
        earlier = [p for p, mode in function.marked() if mode == "value"]
        function.default = expressions.expected(Scope(s.world, [*s.variables, *earlier], fuel=1), s.any_type())
        function.add(Variable(s.world.name("a"), function.default.type, "parameter"), "default")
    elif not owner and s.chance(0.1):
        function.add(Variable(s.world.name("a"), INT, "parameter"), "guarded")
    return function


def header(function: Function) -> str:
    suffixes = {"default": f" = {function.default}", "guarded": f" not {GUARDED_VALUE}"}
    marked = [(p, mode) for p, mode in function.marked() if p.name != "self"]
    parameters = [f"{p.name} {'out ' * (mode == 'out')}{p.type}{suffixes.get(mode, '')}" for p, mode in marked]
    generic = function.type_argument
    brackets = f"<T{''.join(f' extends {bound}' for bound in generic.traits)}>" if generic else ""
    marks = "static " * bool(function.static_in) + "async " * function.is_async
    return f"{marks}fn {function.name}{brackets}({joined(parameters)}) {function.result}".strip()


def define(top: Scope, function: Function, members: dict[Type, Block], module: Block) -> None:
    """A method is overridden at random, but every class has a body for it."""
    receiver = function.receiver
    for owner in dict.fromkeys([receiver, *(receiver.classes() if receiver else [])]):
        type = function.parameters[0].type if function.takes_self else owner or function.static_in
        holder = members[type] if type else module
        if owner and owner.keyword == "trait" and top.chance(0.5):
            holder.statements.append(declaration(header(function)))
        elif not (owner and function.body_for(owner) and top.chance(0.3)):
            function.bodies[owner] = body(top, function, owner)
            written = declaration(header(function), function.bodies[owner])
            holder.statements.append(replace(written, is_needed=bool(owner)))


def body(top: Scope, function: Function, owner: Type | None) -> Block:
    marked = [(replace(p), mode) for p, mode in function.marked()]
    receiver = [Variable("self", owner, "var", shares=True, is_pinned=True)] if owner else []
    receiver = [] if owner and owner.keyword == "trait" else receiver  # There it has the type `Self`.
    outer = [*top.variables, *receiver, *(p for p, mode in marked if mode == "out")]
    s = Scope(top.world, [*outer, *(p for p, mode in marked if mode != "out")], function.result, fuel=2)
    s.depth = top.depth + 1
    s.first_movable, s.first_own, s.is_async = len(outer), len(top.variables), function.is_async
    marked.sort(key=lambda one: one[1] != "guarded")
    opening = [statement for p, mode in marked if (statement := establishing(s, p, mode))]
    s.function = function
    made = statements.body(s, s.between(1, 5))
    made.statements[:0] = [replace(statement, is_needed=True) for statement in opening]
    return made


def establishing(s: Scope, parameter: Variable, mode: str) -> Stmt | None:
    """The statement that gives a parameter its mode, whatever the rest of the body does."""
    name = parameter.name

    def guard(m: Machine) -> None:
        if m.cell(name).value == GUARDED_VALUE:
            raise Panic

    if mode == "guarded":
        return Stmt([], guard)
    if mode == "through":
        place = places.follow(s, parameter, s.pick(own_collections(parameter.type)))
        return statements.evaluated(collections.harmless_mutator(s, place))
    if mode == "fuel":
        end = Block([statements.result(s.inner())])
        end.statements[0].is_needed = s.result == VOID
        return Stmt([f"if {name} <= 0", end], lambda m: end(m) if m.cell(name).value <= 0 else None)
    if mode == "out" and name == "self":
        place = places.follow(s, parameter, [(parameter.type, 0)])
        return statements.storing(place, place.text, [], place.read())
    return None


def own_collections(type: Type) -> list[Route]:
    """The routes through fields alone to a collection, on which a mutator writes a parameter through."""
    return [
        route
        for part, routes in type.routes.items()
        for route in routes
        if part.is_collection and all(step.kind in ("struct", "tuple") for step, _ in route)
    ]
