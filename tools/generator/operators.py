"""Arithmetic, casts and comparisons."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable

from . import expressions, literals, places
from .code import Expr, Scope
from .machine import Panic, Unspecified
from .types import BOOL, INT, STRING, Type
from .values import Value, contents, rounded

Operation = Callable[[Value, Value], Value]


def quotient(a: int, b: int) -> int:
    if b == 0:
        raise Panic
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def shift_count(count: int) -> int:
    if count < 0:
        raise Panic
    return min(count, 200)


EXACT: dict[str, Operation] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "/": quotient,
    "%": lambda a, b: a - quotient(a, b) * b,
    "<<": lambda a, b: a << shift_count(b),
    ">>": lambda a, b: a >> shift_count(b),
}
REAL: dict[str, Operation] = {sign: EXACT[sign] for sign in "+-*"} | {"/": lambda a, b: a / b if b else math.inf}
COMPARISONS: dict[str, Operation] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def finite(type: Type, exact: float) -> float:
    if not math.isfinite(number := rounded(type, exact)):
        raise Unspecified
    return number


def any_integer(s: Scope, max_bits: int = 128) -> Type:
    return s.pick([INT, *(type for type in s.world.types if type.kind == "int" and type.size <= max_bits)])


def right_side(s: Scope, type: Type) -> tuple[str, Expr, Operation]:
    """An operator and its right operand, for a left one of the given type."""
    if type == STRING:
        return "+", expressions.of(s, type), operator.add
    if type.kind == "float":
        sign = s.pick(list(REAL))
        return sign, expressions.of(s, type), lambda a, b: finite(type, REAL[sign](a, b))
    sign = s.pick([*EXACT, "+", "+", "-", "*"])
    if sign in ("<<", ">>") and s.chance(0.8):
        right = literals.constant(INT, s.pick([0, 1, 3, type.size - 1, type.size, 70]))
    else:
        right = expressions.of(s, s.pick([type, INT]) if sign in "&|^" else any_integer(s, type.size))
    if sign in "/%" and right.text == "0":
        right = literals.constant(INT, -1)
    return sign, right, lambda a, b: type.wrap(EXACT[sign](a, b))


def arithmetic(s: Scope, type: Type) -> Expr:
    left = expressions.of(s, type)
    sign, right, apply = right_side(s, type)
    return Expr(f"({left} {sign} {right})", type, lambda m: apply(left(m), right(m)))


def negation(s: Scope, type: Type) -> Expr:
    sign, operand = s.pick("-~"), expressions.of(s, type)
    if operand.text.strip("()-").isdigit():
        sign = "~"
    return Expr(f"({sign}{operand})", type, lambda m: type.wrap(-operand(m) - (sign == "~")))


def cast(s: Scope, type: Type) -> Expr:
    reals = [other for other in s.world.types if other.kind == "float"]
    operand = expressions.of(s, s.pick(reals) if reals and s.chance(0.3) else any_integer(s))

    def convert(number: Value) -> Value:
        if type.kind == "float":
            return finite(type, number)
        if isinstance(number, int):
            return type.wrap(number)
        low = min(type.wrap(1 << (type.size - 1)), 0)
        return max(low, min(int(number), type.wrap(low - 1)))

    return Expr(f"({operand} as {type})", type, lambda m: convert(operand(m)))


def comparison(s: Scope, _: Type) -> Expr:
    type = any_integer(s) if s.chance(0.5) else s.any_type()
    if not type.has_equality:
        type = INT
    sign = s.pick(list(COMPARISONS) if type.kind in ("int", "float", "string", "bool") else ["==", "!="])
    left, right = expressions.of(s, type), expressions.of(s, any_integer(s) if type.kind == "int" else type)
    return Expr(
        f"({left} {sign} {right})", BOOL, lambda m: COMPARISONS[sign](contents(type, left(m)), contents(type, right(m)))
    )


def logic(s: Scope, _: Type) -> Expr:
    a, b = expressions.of(s, BOOL), expressions.of(s, BOOL)
    return s.pick(
        [
            Expr(f"({a} and {b})", BOOL, lambda m: a(m) and b(m)),
            Expr(f"({a} or {b})", BOOL, lambda m: a(m) or b(m)),
            Expr(f"(not {a})", BOOL, lambda m: not a(m)),
        ]
    )


def membership(s: Scope, _: Type) -> Expr | None:
    place = places.find(s, lambda type: type.is_collection and type.parts[0].is_key, "look")
    if not place:
        return None
    item, items = expressions.of(s, place.type.parts[0]), place.read()
    view: Callable[[Value], Value] = dict if place.type.kind == "map" else tuple
    return Expr(f"({item} in {items})", BOOL, lambda m: item(m) in view(items(m)))
