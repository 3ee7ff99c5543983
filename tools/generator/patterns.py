"""Patterns, and the arms of a `match`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from . import expressions, literals
from .code import Action, Expr, Scope, Variable, joined, silently
from .machine import Machine
from .types import BOOL, STRING, Type
from .values import Value

Bindings = dict[str, Value]


@dataclass
class Pattern:
    text: str
    names: list[Variable]
    bind: Callable[[Value], Bindings | None]

    def __str__(self) -> str:
        return self.text


def wildcard() -> Pattern:
    return Pattern("_", [], lambda value: {})


def name(s: Scope, type: Type) -> Pattern:
    variable = Variable(s.world.name("b"), type, shares=True)
    return Pattern(variable.name, [variable], lambda value: {variable.name: value})


def compound(case: str | None, head: str, parts: list[Pattern]) -> Pattern:
    def bind(value: Value) -> Bindings | None:
        if case and value[0] != case:
            return None
        found = [part.bind(item) for part, item in zip(parts, value[bool(case) :], strict=True)]
        return None if None in found else {key: item for each in found for key, item in (each or {}).items()}

    return Pattern(head + (f"({joined(parts)})" if parts else ""), [n for part in parts for n in part.names], bind)


def either(first: Pattern, second: Pattern) -> Pattern:
    return Pattern(
        f"{first} | {second}", [], lambda value: {} if {} in (first.bind(value), second.bind(value)) else None
    )


def of_case(s: Scope, type: Type, case: str, depth: int) -> Pattern:
    return compound(case, type.case_name(case), [part(s, payload, depth) for payload in type.cases[case]])


def part(s: Scope, type: Type, depth: int) -> Pattern:
    if depth > 0 and s.chance(0.5) and (pattern := refutable(s, type, depth - 1)):
        return pattern
    return name(s, type) if s.chance(0.8) else wildcard()


def refutable(s: Scope, type: Type, depth: int) -> Pattern | None:
    if type.cases:
        return of_case(s, type, s.pick([*type.cases, *list(type.cases)[1:]]), depth)
    if type.kind == "tuple":
        return compound(None, "", [part(s, item, depth) for item in type.parts])
    if type.kind not in ("int", "bool", "string"):
        return None
    if constants := [v for v in s.visible() if v.value is not None and v.type == type and s.chance(0.5)]:
        return Pattern(constants[0].name, [], lambda value: {} if value == constants[0].value else None)
    if type.kind == "int" and s.chance(0.25):
        low, high = s.between(-2 * (type.name[0] == "i"), 3), s.between(4, 9)
        return Pattern(f"{low}..={high}", [], lambda value: {} if low <= value <= high else None)
    wanted = s.pick(literals.WORDS) if type == STRING else s.chance(0.5) if type == BOOL else s.between(0, 4)
    return Pattern(literals.constant(type, wanted).text, [], lambda value: {} if value == wanted else None)


@dataclass
class Arm:
    pattern: Pattern
    guard: Expr | None = None

    def __str__(self) -> str:
        return f"{self.pattern} if {self.guard}" if self.guard else str(self.pattern)


def arms_for(s: Scope, type: Type) -> list[Arm]:
    arms: list[Arm] = []
    for _ in range(s.between(0, 2) if type.cases else s.between(1, 3)):
        pattern = refutable(s, type, 2) or name(s, type)
        if s.chance(0.4) and (other := refutable(s, type, 1)) and not pattern.names + other.names:
            pattern = either(pattern, other)
        guard = expressions.of(s.inner(*pattern.names).smaller(), BOOL) if s.chance(0.4) else None
        arms.append(Arm(pattern, guard))
    if type.cases and s.chance(0.7):
        arms += [Arm(of_case(s, type, case, 0)) for case in type.cases]
    else:
        arms.append(Arm(wildcard()))
    return without_repeats(arms)


def without_repeats(arms: list[Arm]) -> list[Arm]:
    """The same alternative with the same guard is an error. The later arm stays, since the last ones cover the rest."""
    kept: list[Arm] = []
    seen: set[tuple[str, str]] = set()
    for arm in reversed(arms):
        keys = [(text, str(arm.guard)) for text in arm.pattern.text.split(" | ")]
        if len(set(keys) - seen) == len(keys):
            kept.insert(0, arm)
            seen.update(keys)
    return kept


def with_names(m: Machine, bindings: Bindings, action: Action) -> Value:
    with m.scope():
        for key, value in bindings.items():
            m.declare(key, value)
        return action(m)


def choose(m: Machine, subject: Value, arms: list[Arm], bodies: list[Action]) -> Value:
    for arm, body in zip(arms, bodies, strict=True):
        if (bindings := arm.pattern.bind(subject)) is not None:
            with m.scope():
                for key, value in bindings.items():
                    m.declare(key, value)
                if not arm.guard or silently(m, arm.guard):
                    return body(m)
    raise AssertionError("the arms cover every value")
