"""The types of a case, with their declarations."""

from __future__ import annotations

from itertools import takewhile

from . import types
from .code import Block, Scope, Stmt, declaration, joined
from .types import BOOL, INT, OPAQUE, STRING, Type

KINDS = [*["list", "object"] * 3, *["struct", "enum", "trait", "generic"] * 2]
KINDS += ["array", "map", "set", "option", "result", "tuple", "fn", "future", "bulky", "bulky"]


class Declarations:
    def __init__(self, top: Scope, uses_drop: bool) -> None:
        self.s, self.world, self.uses_drop = top, top.world, uses_drop
        self.members: dict[Type, Block] = {}
        scalar = top.pick([BOOL, *types.FLOATS * 2, *types.WIDE_INTEGERS, *types.INTEGERS * 2])
        self.world.types += [STRING, scalar, types.list_of(top.pick([INT, STRING, scalar]))]
        kinds = ["object", "list"] * (uses_drop and top.chance(0.5)) + [
            top.pick(KINDS) for _ in range(top.between(2, 6))
        ]
        for kind in kinds + ["future"] * self.world.has_tasks:
            made = self.add(kind)
            self.world.types += [made, *(part for part in made.parts if part not in self.world.types and part.parts)]

    def statements(self) -> list[Stmt]:
        def header(type: Type) -> str:
            traits = f" implements {names}" if (names := joined([*type.traits, *type.operators])) else ""
            return f"{type.keyword} {type}{f' extends {type.parent}' if type.parent else ''}{traits}"

        return [declaration(header(type), members) for type, members in self.members.items()]

    def part(self) -> Type:
        return self.s.pick([INT, *self.world.types, *self.world.types[-2:] * 2])

    def parts_with_itself(self, outer: Type) -> list[Type]:
        wrap = self.s.pick([types.list_of, types.option_of])
        return [*(self.part() for _ in range(self.s.between(1, 2))), wrap(outer)]

    def add(self, kind: str) -> Type:
        s, part = self.s, self.part()
        classes = [type for type in self.members if type.keyword == "class" and not type.parent]
        match kind:
            case "list":
                return types.list_of(part)
            case "array":
                return types.array_of(part, s.between(2, 3))
            case "map":
                return types.map_of(s.pick([INT, STRING]), part)
            case "set":
                return types.set_of(part if part.is_key else STRING)
            case "future" if self.world.has_tasks:
                return types.future_of(part)
            case "option" | "future":
                return types.option_of(part)
            case "result":
                return types.result_of(part, self.part())
            case "tuple":
                return types.tuple_of([part, self.part()])
            case "fn":
                return types.function_of([self.part() for _ in range(s.between(0, 2))], s.pick([INT, part]))
            case "generic":
                return s.pick([types.pair_of(part, self.part()), types.box_of(part), types.chain_of(part)])
            case "struct":
                made = Type("struct", self.world.name("S"), keyword="struct")
                made.parts = [*self.parts_with_itself(made)[: None if s.chance(0.2) else -1], part]
                return self.add_record(made)
            case "bulky":  # It has no counts, but is too large to copy about, and so is viewed where it lies.
                bulky = s.pick([types.array_of(INT, 5), types.tuple_of([INT] * 5)])
                return s.pick([types.list_of(bulky), types.box_of(bulky), types.array_of(bulky, 2)])
            case "enum":
                return self.add_enum()
            case "trait":
                return self.add_trait([*classes[-1:], self.add_object("class")])
        return self.add_object("struct" if self.uses_drop and s.chance(0.2) else "class")

    def add_enum(self) -> Type:
        type = Type("enum", self.world.name("E"), keyword="enum")
        payloads = [[self.part()], [type, self.part(), type], [self.part(), type], self.parts_with_itself(type)]
        chosen = [[], *self.world.random.sample(payloads, self.s.between(1, 2))]
        type.cases = {"ABC"[index]: parts for index, parts in enumerate(chosen)}
        cases = [f"{case}({joined(parts)})" if parts else case for case, parts in type.cases.items()]
        self.members[type] = Block([declaration(*cases)])
        return type

    def add_trait(self, classes: list[Type]) -> Type:
        trait = Type("object", self.world.name("R"), keyword="trait", children=classes)
        self.members[trait] = Block([declaration("fn to_string() String")])
        self.world.types.append(classes[-1])
        for type in classes:
            type.traits.append(trait)
        return trait

    def add_record(self, type: Type) -> Type:
        inherited = len(type.parent.parts) if type.parent else 0
        fields = [f"f{index} {part}" for index, part in enumerate(type.parts)]
        self.members[type] = Block([declaration(*fields[inherited:])])
        return type

    def add_object(self, keyword: str) -> Type:
        s, is_class = self.s, keyword == "class"
        type = Type("object", self.world.name("C"), keyword=keyword)
        type.has_drop = not is_class or (self.uses_drop and s.chance(0.7))
        type.parts = [INT, *self.parts_with_itself(type)[: None if s.chance(0.4) else -1]]
        self.add_record(type)

        def is_shown(part: Type) -> bool:
            return not any(inner == type or inner.kind in OPAQUE for inner in part.reaches())

        type.size = len(list(takewhile(is_shown, type.parts)))
        holes = " ".join(f"{{self.f{index}}}" for index in range(type.size))
        self.members[type].statements.append(declaration(f'fn to_string() String: f"<{holes}>"'))
        while is_class and len(type.classes()) < 4 and s.chance(0.4):
            parent = s.pick(type.classes())
            child = Type("object", self.world.name("D"), [*parent.parts, self.part()], size=type.size, keyword=keyword)
            child.parent, child.has_drop = parent, self.uses_drop and s.chance(0.5)
            parent.children.append(self.add_record(child))
        for each in type.classes() if is_class and s.chance(0.4) else []:
            self.add_init(each)
        return type

    def add_init(self, type: Type) -> None:
        """It does what construction would without one."""
        names = [f"f{index}" for index in range(len(type.parts))]
        inherited = len(type.parent.parts) if type.parent else 0
        lines = [f"super.init({joined(names[:inherited])})"] * bool(inherited)
        lines += [f"self.{name} = {name}" for name in names[inherited:]]
        parameters = joined([f"{name} {part}" for name, part in zip(names, type.parts, strict=True)])
        self.members[type].statements.append(declaration(f"fn init({parameters})", Block([declaration(*lines)])))
