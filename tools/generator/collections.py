"""The methods of Arrays, Lists and Maps."""

from __future__ import annotations

from collections.abc import Callable

from . import calls, expressions, literals, places
from .code import Expr, Scope, joined
from .machine import Machine, Panic, Unspecified, position
from .places import Place
from .types import BOOL, INT, NONE, STRING, VOID, Type, Value, function_of, list_of

# From the receiver and the arguments: the new receiver, what it gains, what it loses, and the result.
Change = Callable[..., tuple[Value, Value, Value, Value]]


def is_collection(type: Type) -> bool:
    return type.kind in ("list", "array", "map")


def mutation(place: Place, method: str, arguments: list[Expr], result: Type, change: Change) -> Expr:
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


def remove_at(items: Value, index: int) -> tuple[Value, Value, Value, Value]:
    item = items[position(items, index)]
    return items[:index] + items[index + 1 :], (), item, item


def insert(items: Value, index: int, item: Value) -> tuple[Value, Value, Value, Value]:
    return (*items[: position((*items, item), index)], item, *items[index:]), item, (), None


def set_item(items: Value, index: int, item: Value) -> tuple[Value, Value, Value, Value]:
    return (*items[: position(items, index)], item, *items[index + 1 :]), item, items[index], None


def set_entry(entries: Value, key: Value, item: Value) -> tuple[Value, Value, Value, Value]:
    return tuple({**dict(entries), key: item}.items()), item, dict(entries).get(key), None


def remove_entry(entries: Value, key: Value) -> tuple[Value, Value, Value, Value]:
    return tuple(entry for entry in entries if entry[0] != key), (), dict(entries).get(key), key in dict(entries)


def harmless_mutator(s: Scope, place: Place) -> Expr:
    if place.type.kind == "map":
        return mutation(place, "remove", [literals.key(s, place.type.parts[0])], BOOL, remove_entry)
    return mutation(place, "reverse", [], VOID, lambda items: (items[::-1], (), (), None))


def push(place: Place, item: Expr) -> Expr:
    return mutation(place, "push", [item], VOID, lambda items, new: ((*items, new), new, (), None))


def mutator(s: Scope) -> Expr | None:
    place = places.find(s, is_collection, "mutate")
    if not place:
        return None
    kind, item_type = place.type.kind, place.type.parts[-1]
    method = s.pick(["push"] * 6 + ["set", "set", "insert", "remove", "clear", "sort", "other"])
    if method == "clear" and kind != "array":
        return mutation(place, "clear", [], VOID, lambda items: ((), (), items, None))
    if method == "sort" and kind != "map" and item_type.kind in ("int", "string"):
        return mutation(place, "sort", [], VOID, lambda items: (tuple(sorted(items)), (), (), None))
    if method == "remove" and kind == "list":
        return removal_from(s, place)
    if method in ("clear", "sort", "remove", "other"):
        return harmless_mutator(s, place)
    item = expressions.expected(s.smaller(), item_type)
    if kind == "map":
        return mutation(place, "set", [expressions.of(s.smaller(), place.type.parts[0]), item], VOID, set_entry)
    if method == "push" and kind == "list":
        return push(place, item)
    is_insert = method == "insert" and kind == "list"
    arguments = [places.index_into(s, place), item]
    return mutation(place, "insert" if is_insert else "set", arguments, VOID, insert if is_insert else set_item)


def removal_from(s: Scope, place: Place) -> Expr:
    if s.chance(0.3):
        return mutation(place, "remove_at", [places.index_into(s, place)], place.type.parts[0], remove_at)
    return mutation(place, "pop", [], place.type.parts[0], lambda items: remove_at(items, len(items) - 1))


def removal(s: Scope, type: Type) -> Expr | None:
    place = places.find(s, list_of(type).__eq__, "mutate")
    return removal_from(s, place) if place else None


def length(s: Scope, type: Type) -> Expr | None:
    place = places.find(s, lambda type: is_collection(type) or type == STRING, "look") if type == INT else None
    return Expr(f"{place}.length()", INT, lambda m: len(place.load(m))) if place else None


def lookup(s: Scope, type: Type) -> Expr | None:
    place = places.find(s, lambda other: is_collection(other) and other.parts[-1] == type.parts[0], "look")
    if not place:
        return None
    items = place.read()
    if place.type.kind != "map":
        return Expr(f"{items}.last()", type, lambda m: ("Some", found[-1]) if (found := items(m)) else NONE)
    key = literals.key(s, place.type.parts[0])
    return Expr(f"{items}.get({key})", type, lambda m: {k: ("Some", v) for k, v in items(m)}.get(key(m), NONE))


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
            Expr(f"{items}.take({count})", type, lambda m: items(m)[:count]),
            Expr(f"{items}.skip({count})", type, lambda m: items(m)[count:]),
            Expr(f"{items}[{count}..2]", type, sliced),
        ]
    )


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
