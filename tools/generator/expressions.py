"""Chooses an expression of a given type."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from . import calls, collections, literals, operators, overloads, places, tasks
from .code import Expr, Scope
from .machine import Machine, Return, part_of, position
from .types import BOOL, INT, INTEGERS, Type, function_of, option_of, tuple_of
from .values import Value, show

Options = list[tuple[float, Callable[[Scope, Type], Expr | None]]]
SPECIFIERS = {
    "int": [">6", "*<4", "+", "05", "+08", "_^7", "x", "08X", "b", ">9o"],
    "float": [".0", ".2", "+.3", "09.1", "*^12.4"],
    "string": [">4", "<3", "é^6"],
}


def expected(s: Scope, type: Type) -> Expr:
    """For a position that expects `type`."""
    return (converted(s, type) if s.chance(0.15) else None) or computed(s, type) or literals.of(s, type)


def narrower(s: Scope, type: Type) -> tuple[Type, Callable[[Value], Value]]:
    """A type that is assignable to this one, part by part, and how its values convert."""
    if type.kind == "int":
        return s.pick([other for other in INTEGERS if INT in (type, other) or other.size <= type.size]), type.wrap
    if type.kind == "tuple":
        sources, converters = zip(*(narrower(s, part) for part in type.parts), strict=True)
        return tuple_of([*sources]), lambda parts: tuple(f(part) for f, part in zip(converters, parts, strict=True))
    if type.kind == "option" and type.parts[0].kind != "option":
        source, convert = narrower(s, type.parts[0])
        if s.chance(0.3):
            return source, lambda value: ("Some", convert(value))
        return option_of(source), lambda value: (value[0], *map(convert, value[1:]))
    return s.pick(type.classes()) if type.children else type, lambda value: value


def converted(s: Scope, type: Type) -> Expr | None:
    """A value of another type that is assignable to this one."""
    if type.kind in ("option", "tuple") and s.fuel >= 0 and s.chance(0.6):
        source, convert = narrower(s, type)
        whole = of(s.smaller(), source)
        text = f"same<int>({whole})" if source == INT else whole.text  # A literal would have to fit.
        return Expr(text, type, lambda m: convert(whole(m)))
    if type.children and s.fuel >= 0:
        held = places.find(s, lambda other: type in other.supertypes()[1:], "copy") if s.chance(0.6) else None
        return replace(held.read() if held else literals.new_object(s, s.pick(type.classes())), type=type)
    if type.kind == "option" and type.parts[0].kind != "option" and s.fuel >= 0:
        payload = of(s.smaller(), type.parts[0])
        return Expr(payload.text, type, lambda m: ("Some", payload(m)))

    def widens(other: Type) -> bool:
        return other.kind == "int" and (INT in (type, other) or other.size <= type.size)

    place = places.find(s, widens, "copy") if type.kind == "int" else None
    return Expr(place.text, type, lambda m: type.wrap(place.load(m))) if place else None


def of(s: Scope, type: Type) -> Expr:
    """For any position."""
    if made := computed(s, type):
        return made
    literal = literals.of(s, type)
    return Expr(f"same<{type}>({literal})", type, literal) if literals.needs_expected_type(type) else literal


def computed(s: Scope, type: Type) -> Expr | None:
    if s.fuel < -1 or s.chance(0.2 if type.kind in ("int", "bool", "string") else 0.35):
        return None
    if s.fuel <= 0:
        return copy(s, type)
    return s.first(options_for(type), type) if s.chance(0.9) else None


def options_for(type: Type) -> Options:
    special: dict[str, Options] = {
        "int": [(5, operators.arithmetic), (0.5, operators.negation), (1.5, operators.cast), (1, collections.length)],
        "float": [(4, operators.arithmetic), (2, operators.cast)],
        "bool": [(12, operators.comparison), (4, operators.logic), (2, operators.membership), (9, overloads.order)],
        "string": [(4, operators.arithmetic), (2, formatted), (0.7, padded), (1, substring)],
        "list": [(1, collections.rearranged), (1.5, collections.mapped), (2, collections.of_map)],
        "set": [(3, collections.combined)],
        "option": [(2, collections.lookup), (1, mapped_option)],
    }
    general: Options = [
        (2.5, calls.of_function),
        (1.5, calls.of_closure),
        (5, calls.of_parent),
        (0.6, collections.removal),
        (0.3, collections.folded),
        (0.4, conditional),
        (1.5, unwrapped),
        (2, tasks.awaited),
        (0.3, part_of_temporary),
        (0.3, assignment),
    ]
    return [(7, copy), *((weight, with_less_fuel(make)) for weight, make in general + special.get(type.kind, []))]


def with_less_fuel(make: Callable[[Scope, Type], Expr | None]) -> Callable[[Scope, Type], Expr | None]:
    return lambda s, type: make(s.smaller(), type)


def copy(s: Scope, type: Type) -> Expr | None:
    if s.focus and s.focus.type == type and s.chance(0.7):
        return s.focus
    place = places.find(s, type.__eq__, "copy")
    return place.read() if place else None


def assignment(s: Scope, type: Type) -> Expr | None:
    place = None if type.may_drop else places.find(s, type.__eq__, "assign")
    if not place:
        return None
    value = expected(s, type)
    return Expr(f"({place} = {value})", type, lambda m: place.assign(m, value(m)))


def conditional(s: Scope, type: Type) -> Expr:
    test, yes, no = of(s, BOOL), of(s, type), of(s, type)
    return Expr(f"({yes} if {test} else {no})", type, lambda m: yes(m) if test(m) else no(m))


def unwrapped(s: Scope, type: Type) -> Expr | None:
    """The payload of an option or a Result, through `?` if the function's result allows that."""
    wrappers = [other for other in s.world.types if other.kind in ("option", "result") and other.parts[0] == type]
    if type.kind == "option" or not wrappers:
        return None
    wrapped = of(s, s.pick(wrappers))
    may_leave = s.result and (s.result.kind, s.result.parts[1:]) == (wrapped.type.kind, wrapped.type.parts[1:])
    fallback, is_lazy = None if may_leave else of(s, type), wrapped.type.kind == "option"

    def run(m: Machine) -> Value:
        value = wrapped(m)
        is_present = value[0] in ("Some", "Ok")
        if not fallback and not is_present:
            raise Return(m.retain(value))
        other = fallback(m) if fallback and not (is_lazy and is_present) else None
        return value[1] if is_present else other

    text = f"({wrapped} ?? {fallback})" if is_lazy else f"{wrapped}.unwrap_or({fallback})"
    return Expr(text if fallback else f"({wrapped}?)", type, run)


def mapped_option(s: Scope, type: Type) -> Expr:
    option = of(s, option_of(s.any_type()))
    function = calls.short_lambda(s, function_of(option.type.parts, type.parts[0]))

    def run(m: Machine) -> Value:
        (case, *payload), closure = option(m), function(m)
        return (case, closure.call(m, payload)) if payload else (case,)

    return Expr(f"{option}.map({function})", type, run)


def part_of_temporary(s: Scope, type: Type) -> Expr | None:
    records = [other for other in s.world.types if other.kind in ("struct", "tuple") and type in other.parts]
    if not records:
        return None
    record = of(s, s.pick(records))
    index = record.type.parts.index(type)
    member = index if record.type.kind == "tuple" else f"f{index}"
    return Expr(f"{record}.{member}", type, lambda m: record.used(m)[index], is_place=record.is_place)


def text_of(holes: list[Expr]) -> Callable[[Machine], str]:
    return lambda m: " ".join(show(hole.type, hole.used(m)) for hole in holes)


def formatted(s: Scope, type: Type) -> Expr | None:
    """Its holes cannot hold quotes, so they are places with no text in them."""
    holes = [place.read() for _ in range(2) if (place := places.find(s, lambda type: type.is_printable, "look"))]
    if not holes or any("'" in hole.text or '"' in hole.text for hole in holes):
        return None
    text = text_of(holes)
    holes_text = " ".join(f"{{{hole}}}" for hole in holes)
    return Expr(f"plain(f'{holes_text}')", type, lambda m: text(m).replace('"', "").replace("\\", ""))


def padded(s: Scope, type: Type) -> Expr | None:
    """A format specifier that means the same in Python."""
    place = places.find(s, lambda type: type.kind in SPECIFIERS, "look")
    if not place or "'" in place.text:
        return None
    text, in_python = s.pick(SPECIFIERS[place.type.kind]), "f" * (place.type.kind == "float")
    return Expr(f"f'{{{place}:{text}}}'", type, lambda m: format(place.load(m), text + in_python))


def substring(s: Scope, type: Type) -> Expr:
    text, count = of(s, type), s.between(0, 2)
    return s.pick(
        [
            Expr(f"({text} * {count})", type, lambda m: text(m) * count),
            Expr(f"{text}[{count}]", type, lambda m: part_of(text(m), count)),
            Expr(f"{text}[0..={count}]", type, lambda m: (whole := text(m))[: position(whole, count) + 1]),
        ]
    )
