"""Variables followed by fields and indexes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from . import expressions, literals
from .code import Expr, Scope, Variable
from .machine import Key, Machine, Panic, Path, Unspecified, part_of
from .types import INT, Route, Type
from .values import Value


@dataclass
class Place:
    root: Variable
    text: str
    type: Type
    steps: list[Expr]

    def __str__(self) -> str:
        return self.text

    def path(self, m: Machine) -> Path:
        path = Path(m.cell(self.root.name), [])
        for step in self.steps:
            before = route_taken(path)
            value = step(m)
            if route_taken(path) != before:
                raise Unspecified
            path.steps.append(value)
        return path

    def load(self, m: Machine) -> Value:
        if not self.steps:
            return m.cell(self.root.name).value
        m.touch_shared()
        value = m.hold(m.cell(self.root.name).value)
        for step in self.steps:
            value = m.hold(part_of(value, step(m)))
        return value

    def assign(self, m: Machine, value: Value) -> Value:
        m.store(self.path(m), value)
        return value

    def read(self) -> Expr:
        return Expr(self.text, self.type, self.load, is_place=True)


def route_taken(path: Path) -> object:
    """Changes if the path comes to lead through other objects. A path that leads nowhere may panic now or later."""
    try:
        path.load()
    except Panic:
        raise Unspecified from None
    return path.locate()[0]


def crosses_object(route: Route) -> bool:
    return any(type.kind == "object" for type, _ in route)


def allows(variable: Variable, route: Route, use: str) -> bool:
    match use:
        case "assign":
            is_identity = bool(route) and route[-1][0].kind == "object" and route[-1][1] == 0
            return variable.access == "var" and not is_identity and (bool(route) or variable.name != "self")
        case "mutate":
            return variable.access in ("var", "let") or (variable.access == "parameter" and crosses_object(route))
        case "lend":
            return variable.access == "const" and not crosses_object(route)
        case "copy":
            return bool(route) or variable.shares or not variable.type.is_resource
    return True


def find(s: Scope, wanted: Callable[[Type], bool], use: str, other_than: list[Variable] | None = None) -> Place | None:
    """`use` is "look", "copy", "mutate", "assign", or "lend", for a constant that the callee must not change."""
    found = [
        (variable, route)
        for variable in s.visible()
        if not variable.function and variable not in (other_than or ())
        for type, routes in variable.type.routes.items()
        if wanted(type)
        for route in routes
        if allows(variable, route, use)
    ]
    if not found:
        return None
    counted = [variable.counts for variable in s.variables if variable.counts]
    favourites = {*counted, *s.recent, *s.variables[-2:]}
    favoured = [choice for choice in found if choice[0] in favourites]
    return follow(s, *s.pick(favoured if favoured and s.chance(0.6) else found))


def follow(s: Scope, variable: Variable, route: Route) -> Place:
    place = Place(variable, variable.name, variable.type, [])
    for _, part in route:
        place = extend(s, place, part)
    return place


def extend(s: Scope, place: Place, part: int) -> Place:
    step = step_into(s, place, part)
    return Place(place.root, f"{place}{step}", place.type.parts[part], [*place.steps, step])


def step_into(s: Scope, place: Place, part: int) -> Expr:
    if place.type.kind in ("list", "array"):
        index = index_into(s, place)
        return Expr(f"[{index}]", INT, index)
    if place.type.kind == "map":
        key = literals.key(s, place.type.parts[0])
        return Expr(f"[{key}]", key.type, lambda m: Key(key(m)))
    return Expr(f".{part}" if place.type.kind == "tuple" else f".f{part}", INT, lambda m: part)


def index_into(s: Scope, place: Place) -> Expr:
    counters = [variable for variable in s.variables if variable.counts]
    if counters and s.chance(0.7):
        name, offset = s.pick(counters).name, s.pick([0, 0, 0, 0, 1, -1])
        return Expr(f"{name} + {offset}" if offset else name, INT, lambda m: m.cell(name).value + offset)
    if s.fuel > 0 and s.chance(0.4):
        number, sequence = expressions.of(s.smaller().smaller(), INT), place.read()
        if s.chance(0.3):
            return Expr(f"{sequence}.length() - 1", INT, lambda m: len(sequence(m)) - 1)
        return Expr(f"within({number}, {sequence}.length())", INT, lambda m: number(m) % max(len(sequence(m)), 1))
    return literals.constant(INT, s.between(0, place.type.size - 1) if place.type.size else s.pick([0, 0, 0, 1, 1, 2]))
