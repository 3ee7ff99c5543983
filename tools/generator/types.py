"""Miri's types, and how their values print.

In the model a tuple, struct, Array or List is a Python tuple, a Map is a tuple of pairs, and an enum or option is a
tuple that starts with the name of its case. Only objects can change.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

Value = Any
NONE = ("None",)


@dataclass(eq=False)
class Type:
    kind: str
    name: str
    parts: list[Type] = field(default_factory=list)  # Elements or fields; a function's parameters, then its result.
    cases: dict[str, list[Type]] = field(default_factory=dict)
    size: int = 0  # An integer's bits, an Array's length, or how many fields an object prints.
    has_drop: bool = False
    parent: Type | None = None
    children: list[Type] = field(default_factory=list)

    def __str__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Type) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def reaches(self) -> Iterator[Type]:
        seen, pending = {self}, [self]
        while pending:
            type = pending.pop()
            yield type
            for part in [*type.parts, *type.children, *(part for case in type.cases.values() for part in case)]:
                if part not in seen:
                    seen.add(part)
                    pending.append(part)

    def holds(self, *kinds: str) -> bool:
        return any(type.kind in kinds for type in self.reaches())

    @property
    def may_drop(self) -> bool:
        return any(type.has_drop or type.kind == "fn" for type in self.reaches())

    @property
    def is_resource(self) -> bool:
        if self.kind not in ("struct", "object"):
            return False
        return any(type.has_drop for type in self.lineage()) or any(part.is_resource for part in self.parts)

    def lineage(self) -> list[Type]:
        return [self, *(self.parent.lineage() if self.parent else [])]

    def wrap(self, number: int) -> int:
        number &= (1 << self.size) - 1
        return number - (1 << self.size) if self.name[0] == "i" and number >> (self.size - 1) else number

    def case_name(self, case: str) -> str:
        return case if self.kind == "option" else f"{self}.{case}"


INT = Type("int", "int", size=64)
INTEGERS = [INT, *(Type("int", f"{sign}{bits}", size=bits) for sign in "iu" for bits in (8, 16, 32, 64))]
WIDE_INTEGERS = [Type("int", name, size=128) for name in ("i128", "u128")]
BOOL, FLOAT, STRING, VOID = Type("bool", "bool"), Type("float", "float"), Type("string", "String"), Type("void", "")


def list_of(item: Type) -> Type:
    return Type("list", f"[{item}]", [item])


def array_of(item: Type, size: int) -> Type:
    return Type("array", f"[{item}; {size}]", [item], size=size)


def map_of(key: Type, item: Type) -> Type:
    return Type("map", f"{{{key}: {item}}}", [key, item])


def option_of(item: Type) -> Type:
    return Type("option", f"Option<{item}>", [item], {"None": [], "Some": [item]})


def tuple_of(parts: list[Type]) -> Type:
    return Type("tuple", f"({', '.join(map(str, parts))})", parts)


def function_of(parameters: list[Type], result: Type) -> Type:
    return Type("fn", f"fn({', '.join(map(str, parameters))}) {result}", [*parameters, result])


def show(type: Type, value: Value, is_nested: bool = False) -> str:
    def each(types: list[Type], values: Value) -> list[str]:
        return [show(part, item, True) for part, item in zip(types, values, strict=False)]

    match type.kind:
        case "bool":
            return "true" if value else "false"
        case "float":
            return f"{Decimal(value):f}.0" if value.is_integer() else f"{Decimal(repr(value)):f}"
        case "string":
            return f'"{value}"' if is_nested else str(value)
        case "list" | "array":
            return f"[{', '.join(each(type.parts * len(value), value))}]"
        case "map":
            return f"{{{', '.join(': '.join(each(type.parts, entry)) for entry in value)}}}"
        case "tuple":
            return f"({', '.join(each(type.parts, value))})"
        case "struct":
            return f"{type}({', '.join(f'f{i}: {text}' for i, text in enumerate(each(type.parts, value)))})"
        case "option" | "enum":
            payload = f"({', '.join(each(type.cases[value[0]], value[1:]))})" if value[1:] else ""
            return type.case_name(value[0]) + payload
        case "object":
            fields = zip(type.parts[: type.size], value.fields, strict=False)
            return f"<{' '.join(show(part, cell.value) for part, cell in fields)}>"
    return str(value)
