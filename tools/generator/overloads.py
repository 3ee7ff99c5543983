"""Operators and loops that call a method of the case's own type."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from . import calls, control, expressions, functions, operators, places
from .code import Block, Expr, Function, Scope, Stmt, Variable
from .machine import Machine, Unspecified
from .patterns import Bindings
from .types import BOOL, INT, Type

ARITHMETIC = {"Add": "+", "Sub": "-", "Mul": "*", "Div": "/", "Rem": "%"}


def implement(top: Scope, members: dict[Type, Block]) -> None:
    """Gives one type one of the library's traits."""
    free = [type for type in members if not (type.parent or type.operators or type.keyword == "trait")]
    if not (free := [type for type in free if type.kind != "object" or type.keyword == "class"]):
        return
    owner = top.pick(free)

    def method(name: str, parameters: list[Type], result: Type, sign: str = "") -> None:
        function = Function(name, result, sign=sign)
        functions.make_method(function, owner)
        for type in parameters:
            function.add(Variable(top.world.name("a"), type, "parameter"), "value")
        functions.define(top, function, members, members[owner])
        top.world.functions.append(function)

    trait = top.pick(
        [*ARITHMETIC, "Neg", "Ordered", "Ordered", *["Addable", *["Iterable"] * 4] * (owner.kind == "object")]
    )
    match trait:
        case "Neg":
            method("neg", [], owner, "-")
        case "Ordered":
            method("compare", [owner], INT)
        case "Addable":
            method("concat", [owner], owner, "+")
        case "Iterable":
            trait = f"Iterable<{(item := top.any_type())}>"
            method("length", [], INT)
            method("element_at", [INT], item)
        case _:
            method(trait.lower(), [owner], owner, ARITHMETIC[trait])
    owner.operators.append(trait)


def any_method(s: Scope, name: str) -> Function | None:
    found = [function for function in s.world.functions if function.name == name]
    return s.pick(found) if found else None


def order(s: Scope, _: Type) -> Expr | None:
    if not (function := any_method(s, "compare")) or not (call := calls.prepare(s, function)):
        return None
    sign = s.pick(["<", "<=", ">", ">="])
    return Expr(call.with_operator(sign), BOOL, lambda m: operators.COMPARISONS[sign](call.perform(m), 0))


def update(s: Scope) -> Stmt | None:
    binary = [function for function in s.world.functions if function.sign and function.name != "neg"]
    if not binary or not (place := places.find(s, (function := s.pick(binary)).result.__eq__, "assign")):
        return None
    right = expressions.of(s, place.type)

    def run(m: Machine) -> None:
        operand, path = right(m), place.path(m)
        route, left = places.route_taken(path), m.hold(path.load())
        receiver, values = (left, [operand]) if function.receiver else (None, [left, operand])
        result = calls.enter(m, function, receiver, values, [])[0]
        if places.route_taken(path) != route:
            raise Unspecified
        m.store(path, result)

    return Stmt([f"{place} {function.sign}= {right}"], run)


def walk(s: Scope) -> Stmt | None:
    if not (element_at := any_method(s, "element_at")) or not (owner := element_at.receiver):
        return None
    [length] = [function for function in s.world.functions if (function.name, function.receiver) == ("length", owner)]
    items, item = expressions.of(s, owner), Variable(s.world.name("e"), element_at.result, shares=True)
    body = control.nested(s.loop(item))

    def passes(m: Machine) -> Iterator[Bindings]:
        walked = items(m)
        for index in count():
            if index >= calls.enter(m, length, walked, [], [])[0]:
                return
            yield {item.name: calls.enter(m, element_at, walked, [index], [])[0]}

    return Stmt([f"for {item.name} in {items}", body], control.looping(passes, body))
