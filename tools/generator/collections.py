"""The methods of Arrays, Lists, Maps and Sets."""

from __future__ import annotations

from collections.abc import Callable

from . import calls, expressions, literals, places
from .code import Expr, Scope, joined
from .machine import Machine, Panic, Unspecified, position
from .places import Place
from .types import BOOL, INT, STRING, VOID, Type, function_of, list_of
from .values import NONE, Value

# What a mutator makes of its receiver and arguments: the new receiver, what it gains, what it loses, and the result.
Changed = tuple[Value, Value, Value, Value]
MUTATORS = {
    "list": [*["push"] * 6, "set", "set", "insert", "pop", "remove", "clear", "truncate", "fill", "extend", "sort"],
    "array": ["set", "set", "set", "fill", "sort"],
    "map": ["set", "set", "set", "clear", "other", "other"],
    "set": ["add", "add", "add", "add", "remove", "remove", "clear"],
}


def mutation(place: Place, method: str, arguments: list[Expr], result: Type, change: Callable[..., Changed]) -> Expr:
    def run(m: Machine) -> Value:
        path = place.path(m)
        before = places.route_taken(path)
        values = [argument(m) for argument in arguments]
        if places.route_taken(path) != before:
            raise Unspecified
        changed, gained, lost, outcome = change(path.load(), *values)
        m.touch_shared()
        m.hold(outcome)
        m.overwrite(path, changed, gained, lost)
        return outcome

    return Expr(f"{place}.{method}({joined(arguments)})", result, run, is_call=True)


def remove_at(items: Value, index: int) -> Changed:
    item = items[position(items, index)]
    return items[:index] + items[index + 1 :], (), item, item


def insert(items: Value, index: int, item: Value) -> Changed:
    return (*items[: position((*items, item), index)], item, *items[index:]), item, (), None


def set_item(items: Value, index: int, item: Value) -> Changed:
    return (*items[: position(items, index)], item, *items[index + 1 :]), item, items[index], None


def set_entry(entries: Value, key: Value, item: Value) -> Changed:
    return tuple({**dict(entries), key: item}.items()), item, dict(entries).get(key), None


def remove_entry(entries: Value, key: Value) -> Changed:
    return tuple(entry for entry in entries if entry[0] != key), (), dict(entries).get(key), key in dict(entries)


def add_element(items: Value, item: Value) -> Changed:
    return (items, (), (), False) if item in items else ((*items, item), item, (), True)


def remove_element(items: Value, item: Value) -> Changed:
    return (*remove_at(items, items.index(item))[:3], True) if item in items else (items, (), (), False)


def fill(items: Value, item: Value) -> Changed:
    filled = (item,) * len(items)
    return filled, filled, items, None


def truncate(items: Value, length: int = 0) -> Changed:
    return items[:length], (), items[length:], None


def harmless_mutator(s: Scope, place: Place) -> Expr:
    if place.type.kind == "map":
        return mutation(place, "remove", [literals.key(s, place.type.parts[0])], BOOL, remove_entry)
    if place.type.kind == "set":
        return mutation(place, "clear", [], VOID, truncate)
    return mutation(place, "reverse", [], VOID, lambda items: (items[::-1], (), (), None))


def push(place: Place, item: Expr) -> Expr:
    return mutation(place, "push", [item], VOID, lambda items, new: ((*items, new), new, (), None))


def mutator(s: Scope) -> Expr | None:
    place = places.find(s, lambda type: type.is_collection, "mutate")
    if not place:
        return None
    method, item_type = s.pick(MUTATORS[place.type.kind]), place.type.parts[-1]

    def item() -> Expr:
        return expressions.expected(s.smaller(), item_type)

    match method:
        case "push":
            return push(place, item())
        case "pop":
            return removal_from(s, place)
        case "set" if place.type.kind == "map":
            return mutation(place, method, [expressions.of(s.smaller(), place.type.parts[0]), item()], VOID, set_entry)
        case "set" | "insert":
            arguments = [places.index_into(s, place), item()]
            return mutation(place, method, arguments, VOID, set_item if method == "set" else insert)
        case "add" | "remove" if item_type.is_key:
            return mutation(place, method, [item()], BOOL, add_element if method == "add" else remove_element)
        case "clear":
            return mutation(place, method, [], VOID, truncate)
        case "truncate":
            return mutation(place, method, [literals.constant(INT, 1)], VOID, truncate)
        case "fill":
            return mutation(place, method, [item()], VOID, fill)
        case "extend":
            other = expressions.expected(s.smaller(), place.type)
            return mutation(place, method, [other], VOID, lambda items, more: (items + more, more, (), None))
        case "sort" if item_type.kind in ("int", "string"):
            return mutation(place, method, [], VOID, lambda items: (tuple(sorted(items)), (), (), None))
    return harmless_mutator(s, place)


def removal_from(s: Scope, place: Place) -> Expr:
    if s.chance(0.3):
        return mutation(place, "remove_at", [places.index_into(s, place)], place.type.parts[0], remove_at)
    return mutation(place, "pop", [], place.type.parts[0], lambda items: remove_at(items, len(items) - 1))


def removal(s: Scope, type: Type) -> Expr | None:
    place = places.find(s, list_of(type).__eq__, "mutate")
    return removal_from(s, place) if place else None


def length(s: Scope, type: Type) -> Expr | None:
    place = places.find(s, lambda type: type.is_collection or type == STRING, "look") if type == INT else None
    return Expr(f"{place}.length()", INT, lambda m: len(place.load(m))) if place else None


def lookup(s: Scope, type: Type) -> Expr | None:
    place = places.find(
        s, lambda other: other.kind in ("list", "array", "map") and other.parts[-1] == type.parts[0], "look"
    )
    if not place:
        return None
    items = place.read()
    if place.type.kind != "map":
        return Expr(f"{items}.last()", type, lambda m: ("Some", found[-1]) if (found := items(m)) else NONE)
    key = literals.key(s, place.type.parts[0])
    return Expr(f"{items}.get({key})", type, lambda m: {k: ("Some", v) for k, v in items(m)}.get(key(m), NONE))


def of_map(s: Scope, type: Type) -> Expr | None:
    place = places.find(s, lambda other: other.kind == "map" and type.parts[0] in other.parts, "look")
    if not place:
        return None
    entries, side = place.read(), place.type.parts.index(type.parts[0])
    return Expr(f"{entries}.{['keys', 'values'][side]}()", type, lambda m: tuple(pair[side] for pair in entries(m)))


def any_list(s: Scope) -> Expr:
    type = s.pick([list_of(INT), *(type for type in s.world.types if type.kind == "list")])
    return mapped(s, type) if s.fuel >= 0 and s.chance(0.3) else expressions.of(s, type)


def rearranged(s: Scope, type: Type) -> Expr:
    items, count = expressions.of(s, type), s.between(0, 2)

    def sliced(m: Machine) -> Value:
        if len(whole := items(m)) < 2:
            raise Panic
        return whole[count:2]

    return s.pick(
        [
            Expr(f"{items}.reversed()", type, lambda m: items(m)[::-1]),
            Expr(f"{items}.clone()", type, items),
            Expr(f"{items}.take({count})", type, lambda m: items(m)[:count]),
            Expr(f"{items}.skip({count})", type, lambda m: items(m)[count:]),
            Expr(f"{items}[{count}..2]", type, sliced, is_call=True),
        ]
    )


def combined(s: Scope, type: Type) -> Expr:
    left, right, method = (
        expressions.of(s, type),
        expressions.of(s, type),
        s.pick(["union", "intersection", "difference"]),
    )

    def run(m: Machine) -> Value:
        first, second = left(m), right(m)
        if method == "union":
            return tuple(dict.fromkeys(first + second))
        return tuple(item for item in first if (item in second) == (method == "intersection"))

    return Expr(f"{left}.{method}({right})", type, run)


def mapped(s: Scope, type: Type) -> Expr:
    is_filter = s.chance(0.4)
    items = expressions.of(s, type) if is_filter else any_list(s.smaller())
    function = calls.short_lambda(s, function_of(items.type.parts, BOOL if is_filter else type.parts[0]))

    def run(m: Machine) -> Value:
        source, closure = items(m), function(m)
        results = [closure.call(m, [item]) for item in source]
        return tuple(item for item, kept in zip(source, results, strict=True) if kept) if is_filter else tuple(results)

    return Expr(f"{items}.{'filter' if is_filter else 'map'}({function})", type, run)


def folded(s: Scope, type: Type) -> Expr:
    items = any_list(s)
    if type == BOOL:
        test = calls.short_lambda(s, function_of(items.type.parts, BOOL))

        def search(m: Machine) -> bool:
            source, closure = items(m), test(m)
            return any(closure.call(m, [item]) for item in source)

        return Expr(f"{items}.any({test})", BOOL, search)
    start, function = expressions.of(s, type), calls.short_lambda(s, function_of([type, *items.type.parts], type))

    def run(m: Machine) -> Value:
        source, total, closure = items(m), start(m), function(m)
        for item in source:
            total = closure.call(m, [total, item])
        return total

    return Expr(f"{items}.reduce({start}, {function})", type, run)
