"""One case: types, variables and functions of its own, and what running it prints."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import takewhile
from random import Random

from . import collections, expressions, literals, places, statements, types
from .code import Blamed, Block, Function, Scope, Stmt, Variable, World, joined
from .machine import Cell, Machine, Object, Unspecified
from .types import BOOL, FLOAT, INT, STRING, VOID, Type

MAX_REPAIRS = 60
ACCESS = {"value": "parameter", "out": "var", "through": "let"}
PRELUDE = """\
use system.os.{Args}

fn same<T>(value T) T: value
fn plain(text String) String: text.replace("\\"", "")
fn within(number int, length int) int: 0 if length == 0 else (number % length + length) % length
"""


def declaration(*parts: str | Block) -> Stmt:
    return Stmt(list(parts), lambda m: None, is_needed=True)


@dataclass(frozen=True)
class Outcome:
    output: str
    status: int


class Case:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.world = World(Random(seed), f"{seed}_")
        self.top = s = Scope(self.world, [])
        self.declarations = Block()
        self.members: dict[Type, Block] = {}
        self.globals = Block()
        self.drops: dict[Type, Callable[[Machine, Object], None]] = {}
        self.may_panic, self.uses_drop = s.chance(0.15), s.chance(0.5)
        self.drops_write = self.uses_drop and s.chance(0.3)

        self.world.types += [STRING, s.pick([BOOL, FLOAT, *types.WIDE_INTEGERS, *types.INTEGERS * 2])]
        self.world.types.append(types.list_of(s.pick([INT, *self.world.types])))
        for _ in range(s.between(2, 6)):
            self.add_type()
        for _ in range(s.between(1, 3)):
            self.add_global()
        for type in self.members:
            self.add_drop(type)
        for _ in range(s.between(2, 5)):
            self.add_function()
        self.main = self.main_body()

    def name(self, stem: str) -> str:
        return self.world.name(stem + self.world.prefix)

    def add_type(self) -> None:
        s = self.top

        def part() -> Type:
            return s.pick([INT, *self.world.types, *self.world.types[-2:] * 2])

        def inside(outer: Type) -> list[Type]:
            return [part() for _ in range(s.between(1, 2))] + [s.pick([types.list_of, types.option_of])(outer)]

        match s.pick(["list", "list", "array", "map", "option", "tuple", "fn", "struct", "enum", "object", "object"]):
            case "list":
                made = types.list_of(part())
            case "array":
                made = types.array_of(part(), s.between(2, 3))
            case "map":
                made = types.map_of(s.pick([INT, STRING]), part())
            case "option":
                made = types.option_of(part())
            case "tuple":
                made = types.tuple_of([part(), part()])
            case "fn":
                made = types.function_of([part() for _ in range(s.between(0, 2))], s.pick([INT, part()]))
            case "struct":
                made = Type("struct", self.name("S"))
                made.parts = inside(made)[: None if s.chance(0.2) else -1] + [part()]
                self.declare_record(made)
            case "enum":
                made = Type("enum", self.name("E"))
                self.declare_enum(made, [[part()], [made, part(), made], [part(), made], inside(made)])
            case _:
                made = Type("object", self.name("C"), has_drop=self.uses_drop and s.chance(0.7))
                made.parts = [INT, *inside(made)[: None if s.chance(0.4) else -1]]
                self.declare_class(made, part())
        self.world.types += [made, *(type for type in made.parts if type not in self.world.types and type.parts)]

    def declare_enum(self, type: Type, payloads: list[list[Type]]) -> None:
        chosen = [[], *self.world.random.sample(payloads, self.top.between(1, 2))]
        type.cases = {"ABC"[index]: parts for index, parts in enumerate(chosen)}
        cases = [f"    {case}({joined(parts)})" if parts else f"    {case}" for case, parts in type.cases.items()]
        self.declarations.statements.append(declaration(f"enum {type}", *cases))

    def declare_record(self, type: Type) -> None:
        inherited = len(type.parent.parts) if type.parent else 0
        fields = [declaration(f"f{index} {part}") for index, part in enumerate(type.parts)][inherited:]
        header = f"{'class' if type.kind == 'object' else 'struct'} {type}"
        self.members[type] = Block(fields)
        self.declarations.statements.append(
            declaration(f"{header} extends {type.parent}" if type.parent else header, self.members[type])
        )

    def declare_class(self, type: Type, extra: Type) -> None:
        self.declare_record(type)
        type.size = len(list(takewhile(lambda part: type not in part.reaches() and not part.holds("fn"), type.parts)))
        holes = " ".join(f"{{self.f{index}}}" for index in range(type.size))
        self.members[type].statements.append(declaration(f'fn to_string() String: f"<{holes}>"'))
        has_init = self.top.chance(0.4)
        if has_init:
            self.declare_init(type)
        if self.top.chance(0.4):
            has_drop = self.uses_drop and self.top.chance(0.5)
            child = Type("object", self.name("D"), [*type.parts, extra], size=type.size, has_drop=has_drop, parent=type)
            type.children.append(child)
            self.declare_record(child)
            if has_init:
                self.declare_init(child)

    def declare_init(self, type: Type) -> None:
        """It does what construction would without one."""
        names = [f"f{index}" for index in range(len(type.parts))]
        inherited = len(type.parent.parts) if type.parent else 0
        lines = [f"super.init({joined(names[:inherited])})"] * bool(inherited)
        lines += [f"self.{name} = {name}" for name in names[inherited:]]
        parameters = joined([f"{name} {part}" for name, part in zip(names, type.parts, strict=True)])
        self.members[type].statements.append(declaration(f"fn init({parameters})", Block([declaration(*lines)])))

    def add_global(self) -> None:
        type = self.top.pick([INT, *(type for type in self.world.types * 2 if not type.may_drop)])
        name, value = self.name("g"), literals.of(Scope(self.world, [], fuel=0), type)
        self.top.variables.append(Variable(name, type, "var", shares=True, is_global=True))

        def run(m: Machine) -> None:
            m.globals[name] = Cell(m.retain(value(m)))

        self.globals.statements.append(Stmt([f"var {name} {type} = {value}"], run, is_needed=True))

    def add_drop(self, type: Type) -> None:
        if not type.has_drop:
            return
        report = Stmt([f'println(f"drop {type} {{self.f0}}")'], lambda m: m.print(f"drop {type} {identity(m)}"))
        body = Block([replace(report, is_needed=True)])
        if self.drops_write:
            target = places.follow(self.top, self.top.pick(self.top.variables), [])
            value = literals.of(Scope(self.world, [], fuel=0), target.type)
            watched = [places.follow(self.top, Variable("self", type), []), target]
            body.statements.append(statements.printing([p.read() for p in watched if expressions.is_printable(p.type)]))
            body.statements.append(statements.storing(target, value.text, [], value))

        def identity(m: Machine) -> object:
            return m.cell("self").value.fields[0].value

        def run(m: Machine, dead: Object) -> None:
            m.invoke({"self": dead}, body, [])

        self.drops[type] = run
        self.members[type].statements.append(declaration("fn drop(self)", body))

    def add_function(self) -> None:
        s = self.top
        classes = [type for type in self.world.types if type.kind == "object"]
        function = Function(self.name("f"), [], [], VOID if s.chance(0.25) else s.any_type())
        function.receiver = s.pick(classes) if classes and s.chance(0.35) else None
        structs = [type for type in self.world.types if type.kind == "struct"]
        if structs and not function.receiver and s.chance(0.4):
            function.modes.append(s.pick(["value", "out"]))
            function.parameters.append(Variable("self", s.pick(structs), ACCESS[function.modes[0]], shares=True))
        for index in range(s.between(1, 3)):
            type = function.result if index == 0 and function.result != VOID and s.chance(0.5) else s.any_type()
            modes = ["value", "value", "out", *["through"] * 2 * (bool(own_collections(type)) and not type.is_resource)]
            mode = s.pick(modes)
            function.parameters.append(Variable(self.world.name("a"), type, ACCESS[mode]))
            function.modes.append(mode)
        if s.chance(0.7 if function.result.kind == "enum" else 0.3):
            function.parameters.append(Variable(self.world.name("n"), INT, "parameter"))
            function.modes.append("fuel")
        self.define(function)

    def define(self, function: Function) -> None:
        marked = zip(function.parameters, function.modes, strict=True)
        written = joined([f"{p.name} {'out ' * (mode == 'out')}{p.type}" for p, mode in marked if p.name != "self"])
        for owner in [function.receiver, *(function.receiver.children if function.receiver else [])]:
            function.bodies[owner] = self.function_body(function, owner)
            header = f"fn {function.name}({written}) {function.result}".strip()
            type = function.parameters[0].type if function.is_struct_method else owner
            holder = self.members[type] if type else self.declarations
            holder.statements.append(replace(declaration(header, function.bodies[owner]), is_needed=bool(owner)))
        self.world.functions.append(function)
        self.world.types += [function.type] if function.type and self.top.chance(0.5) else []

    def function_body(self, function: Function, owner: Type | None) -> Block:
        marked = [(replace(p), mode) for p, mode in zip(function.parameters, function.modes, strict=True)]
        receiver = [Variable("self", owner, "var", shares=True)] if owner else []
        outer = [*self.top.variables, *receiver, *(p for p, mode in marked if mode == "out")]
        s = Scope(self.world, [*outer, *(p for p, mode in marked if mode != "out")], function.result, fuel=2)
        s.first_movable, s.depth = len(outer), 1
        opening = [statement for p, mode in marked if (statement := establishing(s, p, mode))]
        s.function = function
        body = statements.body(s, s.between(1, 5))
        body.statements[:0] = [replace(statement, is_needed=True) for statement in opening]
        return body

    def main_body(self) -> Block:
        s = Scope(self.world, [*self.top.variables], VOID, first_movable=len(self.top.variables), fuel=2)
        opening = [statements.declaration(s, type) for type in dict.fromkeys(self.world.types[1:])]
        body = statements.block(s, s.between(8, 16))
        printable = [variable for variable in s.visible() if expressions.is_printable(variable.type)]
        closing = [statements.printing([places.follow(s, variable, []).read()]) for variable in printable]
        return Block(opening + body.statements + closing)

    @property
    def whole(self) -> Block:
        main = declaration(f"fn case{self.seed}()", self.main)
        return Block([*self.declarations.statements, *self.globals.statements, main])

    def run(self) -> Outcome:
        """Raises `Blamed` unless the language settles what the case does."""
        m = Machine(self.drops, self.drops_write)
        try:
            self.globals(m)
            self.main(m)
        except Blamed as blamed:
            is_settled = all(held.firm for held in m.loose)  # Or it may have been dropped before the panic.
            if not (blamed.is_panic and self.may_panic and is_settled and len(m.output) > 3):
                raise
            return Outcome("".join(line + "\n" for line in m.output), 1)
        return Outcome("".join(line + "\n" for line in m.output), 0)

    def settle(self) -> Outcome | None:
        """Simplifies the statements that fail or leave the outcome open, until none does."""
        for _ in range(MAX_REPAIRS):
            try:
                return self.run()
            except Blamed as blamed:
                if not (culprit := blamed.culprit()):
                    break
                culprit.is_simplified = True
            except (Unspecified, RecursionError):  # While the case's own variables are dropped.
                break
        return None


def establishing(s: Scope, parameter: Variable, mode: str) -> Stmt | None:
    """The statement that gives a parameter its mode, whatever the rest of the body does."""
    if mode == "through":
        place = places.follow(s, parameter, s.pick(own_collections(parameter.type)))
        return statements.evaluated(collections.harmless_mutator(s, place))
    if mode == "fuel":
        name, end = parameter.name, Block([statements.result(s.inner())])
        end.statements[0].is_needed = s.result == VOID
        return Stmt([f"if {name} <= 0", end], lambda m: end(m) if m.cell(name).value <= 0 else None)
    if mode == "out" and parameter.name == "self":
        place = places.follow(s, parameter, [(parameter.type, 0)])
        return statements.storing(place, place.text, [], place.read())
    return None


def own_collections(type: Type) -> list[places.Route]:
    """The routes through fields alone to a collection, on which a mutator writes a parameter through."""
    return [
        route
        for part, route in places.routes(type, [])
        if collections.is_collection(part) and all(step.kind in ("struct", "tuple") for step, _ in route)
    ]


def program(cases: list[Case]) -> str:
    """Runs the case whose seed is its argument."""
    arms = [f'        "{case.seed}": case{case.seed}()' for case in cases]
    main = ["fn main()", "    match Args().element_at(0)", *arms]
    return "\n".join([PRELUDE, *("\n".join(case.whole.lines()) + "\n" for case in cases), *main, ""])
