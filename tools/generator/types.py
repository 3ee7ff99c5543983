"""Miri's types."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

Route = list[tuple["Type", int]]  # Each step's container, and which of its parts the step takes.
MAX_STEPS = 3
OPAQUE = frozenset(["fn", "future", "generic"])  # These have no text or equality, and may hold anything.


@dataclass(eq=False)
class Type:
    kind: str
    name: str
    parts: list[Type] = field(default_factory=list)  # Elements or fields; a function's parameters, then its result.
    cases: dict[str, list[Type]] = field(default_factory=dict)
    size: int = 0  # A number's bits, an Array's length, or how many fields an object prints.
    keyword: str = ""  # What declares it, if the case does. An object's is "class", "trait" or "struct".
    has_drop: bool = False
    parent: Type | None = None
    traits: list[Type] = field(default_factory=list)
    operators: list[str] = field(default_factory=list)  # The library's traits that it implements.
    children: list[Type] = field(default_factory=list)  # What extends or implements it.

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

    # What is cached must not be asked while the type is being declared.
    @cached_property
    def kinds(self) -> frozenset[str]:
        return frozenset(type.kind for type in self.reaches())

    @cached_property
    def may_drop(self) -> bool:
        return any(type.is_resource or type.kind in OPAQUE for type in self.reaches())

    @cached_property
    def has_equality(self) -> bool:
        return not any(type.kind in OPAQUE or (type.keyword == "struct" and type.has_drop) for type in self.reaches())

    @cached_property
    def is_resource(self) -> bool:
        if self.kind not in ("struct", "object"):
            return False
        return any(type.has_drop for type in self.lineage()) or any(part.is_resource for part in self.parts)

    @cached_property
    def routes(self) -> dict[Type, list[Route]]:
        """The ways to each of its parts, itself included."""
        found: dict[Type, list[Route]] = {}

        def visit(type: Type, route: Route) -> None:
            found.setdefault(type, []).append(route)
            if len(route) < MAX_STEPS and type.kind in ("list", "array", "map", "tuple", "struct", "object"):
                for index in [1] if type.kind == "map" else range(len(type.parts)):
                    visit(type.parts[index], [*route, (type, index)])

        visit(self, [])
        return found

    @property
    def is_printable(self) -> bool:
        return not self.kinds & OPAQUE

    @property
    def is_key(self) -> bool:
        return self.has_equality and self.kind != "option" and not self.kinds & {"float", "map", "set"}

    @property
    def is_collection(self) -> bool:
        return self.kind in ("list", "array", "map", "set")

    def lineage(self) -> list[Type]:
        return [self, *(self.parent.lineage() if self.parent else [])]

    def supertypes(self) -> list[Type]:
        """In the order in which a method is looked for."""
        return [*self.lineage(), *(trait for type in self.lineage() for trait in type.traits)]

    def classes(self) -> list[Type]:
        """What an object of this type may really be."""
        return [self] * (self.keyword != "trait") + [found for child in self.children for found in child.classes()]

    def wrap(self, number: int) -> int:
        number &= (1 << self.size) - 1
        return number - (1 << self.size) if self.name[0] == "i" and number >> (self.size - 1) else number

    @property
    def bare_name(self) -> str:
        return self.name.partition("<")[0]

    def case_name(self, case: str, with_arguments: bool = False) -> str:
        return f"{self if with_arguments else self.bare_name}.{case}" if self.kind == "enum" else case


INT = Type("int", "int", size=64)
INTEGERS = [INT, *(Type("int", f"{sign}{bits}", size=bits) for sign in "iu" for bits in (8, 16, 32, 64))]
WIDE_INTEGERS = [Type("int", name, size=128) for name in ("i128", "u128")]
FLOATS = [Type("float", "float", size=64), Type("float", "f32", size=32)]
BOOL, STRING, VOID = Type("bool", "bool"), Type("string", "String"), Type("void", "")


def list_of(item: Type) -> Type:
    return Type("list", f"[{item}]", [item])


def array_of(item: Type, size: int) -> Type:
    return Type("array", f"[{item}; {size}]", [item], size=size)


def map_of(key: Type, item: Type) -> Type:
    return Type("map", f"{{{key}: {item}}}", [key, item])


def set_of(item: Type) -> Type:
    return Type("set", f"{{{item}}}", [item])


def option_of(item: Type) -> Type:
    return Type("option", f"Option<{item}>", [item], {"None": [], "Some": [item]})


def result_of(item: Type, error: Type) -> Type:
    return Type("result", f"Result<{item}, {error}>", [item, error], {"Err": [error], "Ok": [item]})


def future_of(item: Type) -> Type:
    return Type("future", f"Future<{item}>", [item])


def tuple_of(parts: list[Type]) -> Type:
    return Type("tuple", f"({', '.join(map(str, parts))})", parts)


def function_of(parameters: list[Type], result: Type) -> Type:
    return Type("fn", f"fn({', '.join(map(str, parameters))}) {result}", [*parameters, result])


# These three are in support.mi.
def pair_of(first: Type, second: Type) -> Type:
    return Type("struct", f"Pair<{first}, {second}>", [first, second])


def box_of(item: Type) -> Type:
    return Type("object", f"Box<{item}>", [INT, item], size=1)


def chain_of(item: Type) -> Type:
    chain = Type("enum", f"Chain<{item}>")
    chain.cases = {"A": [], "B": [item, chain]}
    return chain
