"""Values that are written out. Those marked as needing it stand only where their type is expected."""

from __future__ import annotations

from . import calls, expressions, tasks
from .code import SAMPLE, Expr, Scope, joined
from .machine import Machine
from .types import BOOL, FLOATS, INT, STRING, Type
from .values import Value, rounded, show

WORDS = ["", "a", "b", "né", "a longer piece of text"]
MIN_FUEL = -1


def constant(type: Type, value: Value) -> Expr:
    text = f"'{value}'" if type == STRING else show(type, value)
    return Expr(f"({text})" if text[0] == "-" else text, type, lambda m: value)


def key(s: Scope, type: Type) -> Expr:
    """One of a few, so that it is often present."""
    return constant(type, s.pick(WORDS[1:3]) if type == STRING else s.between(0, 1))


def integer(s: Scope, type: Type) -> Expr:
    edge = 1 << (min(type.size, 64) - 1)
    number = s.between(0, 9) if s.chance(0.6) else s.pick([-1, edge, edge - 1, s.between(-edge, edge), 255, 65535])
    written = constant(INT, INT.wrap(number))
    return written if type == INT else Expr(f"({written} as {type})", type, lambda m: type.wrap(INT.wrap(number)))


def real(s: Scope, type: Type) -> Expr:
    number = s.pick([0.1, 1.0, -2.5, 300.75, 1e10, 1 / 3])
    written = constant(FLOATS[0], number)
    return written if type.size == 64 else Expr(f"({written} as {type})", type, lambda m: rounded(type, number))


def needs_expected_type(type: Type) -> bool:
    return type.is_collection or type.kind in ("tuple", "option", "result")


def parts_of(s: Scope, types: list[Type]) -> list[Expr]:
    return [expressions.expected(s.smaller(), type) for type in types]


def of(s: Scope, type: Type) -> Expr:
    match type.kind:
        case "int":
            return integer(s, type)
        case "bool":
            return constant(BOOL, s.chance(0.5))
        case "float":
            return real(s, type)
        case "string":
            return constant(STRING, s.pick(WORDS))
        case "fn":
            return calls.function_value(s, type) or calls.short_lambda(s, type)
        case "map":
            return map_literal(s, type)
        case "set":
            return set_literal(s, type)
        case "future":
            return tasks.literal(s, type)
        case "generic":
            return Expr(SAMPLE, type, lambda m: m.cell(SAMPLE).value)
        case "option" | "result" | "enum":
            return variant(s, type)
        case "object":
            made = new_object(s, s.pick(type.classes()) if s.fuel >= MIN_FUEL else type.classes()[0])
            return made if made.type == type else Expr(f"same<{type}>({made})", type, made)
    count = type.size or (s.pick([0, 1, 2, 2, 3, 3]) if s.fuel > MIN_FUEL else s.between(0, int(s.fuel == MIN_FUEL)))
    if type.kind == "array" and s.chance(0.15):
        [item] = parts_of(s, type.parts)
        return Expr(f"[{item}; {count}]", type, lambda m: (item(m),) * count)
    if type.kind == "struct" and s.chance(0.2):
        return with_named_fields(s, type)
    parts = parts_of(s, type.parts * count if type.kind in ("list", "array") else type.parts)
    text = f"[{joined(parts)}]" if type.is_collection else f"{type if type.kind == 'struct' else ''}({joined(parts)})"
    return Expr(text, type, lambda m: tuple(part(m) for part in parts))


def with_named_fields(s: Scope, type: Type) -> Expr:
    fields = list(enumerate(parts_of(s, type.parts)))
    s.world.random.shuffle(fields)

    def run(m: Machine) -> Value:
        values = {index: part(m) for index, part in fields}
        return tuple(values[index] for index in sorted(values))

    return Expr(f"{type}({joined([f'f{index}: {part}' for index, part in fields])})", type, run)


def map_literal(s: Scope, type: Type) -> Expr:
    keys = {made.text: made for made in (key(s, type.parts[0]) for _ in range(3 if s.fuel >= MIN_FUEL else 0))}
    entries = list(zip(keys.values(), parts_of(s, type.parts[1:] * len(keys)), strict=True))
    text = joined([f"{name}: {item}" for name, item in entries])
    return Expr(f"{{{text}}}", type, lambda m: tuple((name(m), item(m)) for name, item in entries))


def set_literal(s: Scope, type: Type) -> Expr:
    parts = parts_of(s, type.parts * (s.between(0, 3) if s.fuel > MIN_FUEL else 0))
    text = f"{{{joined(parts)}}}" if parts else f"Set<{type.parts[0]}>()"
    return Expr(text, type, lambda m: tuple(dict.fromkeys([part(m) for part in parts])))


def variant(s: Scope, type: Type) -> Expr:
    cases = list(type.cases)
    case = s.pick([*cases, *cases[1:] * 2]) if s.fuel > MIN_FUEL else cases[0]
    parts = parts_of(s, type.cases[case])
    text = type.case_name(case, with_arguments=True) + (f"({joined(parts)})" if parts else "")
    return Expr(text, type, lambda m: (case, *(part(m) for part in parts)))


def new_object(s: Scope, type: Type) -> Expr:
    """Its first field tells it from others, and never changes."""
    parts = [constant(INT, next(s.world.numbers)), *parts_of(s, type.parts[1:])]
    return Expr(f"{type}({joined(parts)})", type, lambda m: m.new(type, [part(m) for part in parts]), is_call=True)
