"""One case: two modules with types, variables and functions of their own, and what running it prints."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from . import control, functions, literals, overloads, places, statements
from .code import SHADOW_MARK, Blamed, Block, Scope, Stmt, Variable, World, declaration
from .declarations import Declarations
from .machine import Cell, Machine, Object, Panic, Rejected, Stop
from .types import INT, VOID, Type, list_of, map_of, option_of

MAX_REPAIRS = 60
SUPPORT = Path(__file__).with_name("support.mi").read_text()
IMPORTS = ["use system.collections.set", "use system.{operators, task, testing}", "use local.support"]


@dataclass(frozen=True)
class Outcome:
    output: str
    status: int


class Case:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.world = World(Random(seed))
        self.top = s = Scope(self.world, [])
        self.globals, self.lower, self.upper = Block(), Block(), Block()
        self.drops: dict[Type, Callable[[Machine, Object], None]] = {}
        self.world.ending = s.pick([Panic, Stop, *[None] * 10])
        self.world.has_tasks, uses_drop = s.chance(0.2), s.chance(0.6)
        self.world.catches_panics = not (self.world.has_tasks or uses_drop) and s.chance(0.5)
        self.world.is_script = s.chance(0.05) and not (self.world.has_tasks and uses_drop)
        self.drops_write = uses_drop and s.chance(0.4)

        declarations = Declarations(s, uses_drop)
        members, droppers = declarations.members, [type for type in declarations.members if type.has_drop]
        for _ in range(s.between(1, 3)):
            self.add_global(s.pick([INT, *(type for type in self.world.types * 2 if not type.may_drop)]))
        for _ in range(s.between(0, 2)):
            self.add_constant(s.pick([INT, *(type for type in self.world.types if not type.may_drop)]), members)
        if droppers and self.drops_write:
            item = s.pick(droppers)
            self.add_global(s.pick([list_of(item), list_of(item), option_of(item), map_of(INT, item)]))
        for type in droppers:
            members[type].statements.append(declaration("fn drop(self)", self.drop_body(type)))
        for _ in range(s.pick([0, 0, 1, 2])):
            overloads.implement(s, members)
        for _ in range(s.between(2, 4)):
            functions.add_plain(s, members, self.lower)
        if s.chance(0.4):
            functions.add_generic(s, s.pick([self.lower, self.upper]))
        if s.chance(0.4):
            functions.add_plain(s, {}, self.upper)
        self.main = self.main_body()
        self.lower.statements += [*declarations.statements(), *self.globals.statements]
        run = declaration(f"{'async ' * self.world.has_tasks}fn run()", self.main)
        self.upper.statements += self.main.statements if self.world.is_script else [run]

    def add_global(self, type: Type) -> None:
        """One that can hold a `drop` starts empty, since the other cases of its program set it up too."""
        name = self.world.name("g")
        value = literals.of(Scope(self.world, [], fuel=-2 if type.may_drop else 0), type)
        self.top.variables.append(Variable(name, type, "var", shares=True, is_global=True, is_pinned=type.may_drop))
        self.world.types += [type] * type.may_drop

        def run(m: Machine) -> None:
            m.globals[name] = Cell(m.retain(value(m)))

        self.globals.statements.append(Stmt([f"var {name} {type} = {value}"], run, is_needed=True))

    def add_constant(self, type: Type, members: dict[Type, Block]) -> None:
        s = Scope(self.world, [variable for variable in self.top.variables if variable.access == "const"], fuel=0)
        value = literals.of(s, type)
        classes = [owner for owner in members if owner.keyword == "class"]
        owner = s.pick(classes) if classes and s.chance(0.3) else None
        line = f"const {(name := self.world.name('K'))} {type} = {value}"
        constant = Variable(f"{owner}.{name}" if owner else name, type, "const", is_global=True, is_pinned=True)
        if type.kind in ("int", "bool", "string") and not owner:
            constant.value = value(Machine({}, False))
        self.top.variables.append(constant)

        def run(m: Machine) -> None:
            m.globals[constant.name] = Cell(m.retain(value(m)))

        if owner:
            members[owner].statements.append(declaration(line))
        self.globals.statements.append(Stmt([] if owner else [line], run, is_needed=True))

    def drop_body(self, type: Type) -> Block:
        def report(m: Machine) -> None:
            m.print(f"drop {type} {m.cell('self').value.fields[0].value}")

        def run(m: Machine, dead: Object) -> None:
            m.invoke({"self": dead}, body, [])

        body = Block([Stmt([f'println(f"drop {type} {{self.f0}}")'], report, is_needed=True)])
        if self.drops_write:
            s = Scope(self.world, [*self.top.variables], fuel=0)
            watched = [places.follow(s, variable, []).read() for variable in [Variable("self", type), s.variables[-1]]]
            body.statements.append(statements.printing([one for one in watched if one.type.is_printable]))
            changes = (s.first([(1, statements.assignment), (1, statements.mutation)]) for _ in range(2))
            body.statements += [change for change in changes if change]
        self.drops[type] = run
        return body

    def main_body(self) -> Block:
        outer = len(self.top.variables)
        s = Scope(self.world, [*self.top.variables], VOID, first_movable=outer, first_own=outer, fuel=2)
        s.is_async = self.world.has_tasks
        if self.world.is_script:  # Its lambdas copy them, and a new name would hide one from the whole file.
            s.variables = [replace(variable, is_global=False, is_pinned=True) for variable in s.variables]
        types = list(dict.fromkeys(self.world.types[1:])) * (6 if s.chance(0.02) else 1)
        opening = [statements.declaration(s, type) for type in types]
        stocked = [variable for variable in s.variables[:outer] if variable.type.may_drop]
        opening += [statements.refill(s, variable) for variable in stocked]
        s.recent[:] = stocked
        body = statements.block(s, s.between(8, 16))
        printable = [variable for variable in s.visible() if variable.type.is_printable and s.chance(0.8)]
        closing = [statements.printing([places.follow(s, variable, []).read()]) for variable in printable]
        emptying = [statements.refill(replace(s, fuel=-2), variable) for variable in stocked]
        last = [*statements.handover(s), control.panic()] if self.world.ending is Stop else []
        return Block(opening + body.statements + closing + emptying + last)

    def walk(self) -> list[Stmt]:
        return [*self.lower.walk(), *self.upper.walk()]

    def files(self) -> dict[str, str]:
        lower, upper = f"parts{self.seed}", "main" if self.world.is_script else f"case{self.seed}"
        lines = {lower: self.lower.lines(), upper: [f"use local.{lower}", *self.upper.lines()]}
        return {
            f"{name}.mi": re.sub(rf"{SHADOW_MARK}\d+", "", "\n".join([*IMPORTS, *lines[name], ""])) for name in lines
        }

    def run(self) -> Outcome:
        """Raises `Blamed` unless the language settles what the case does."""
        m = Machine(self.drops, self.drops_write)
        try:
            m.run([self.globals, self.main])
        except Blamed as blamed:
            if not (type(blamed.cause) is self.world.ending and m.is_settled() and len(m.output) > 3):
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
            except (Rejected, RecursionError):  # Outside any statement, as while a task ends.
                break
        return None


def by_program(cases: list[Case]) -> list[list[Case]]:
    """A script is a program of its own."""
    together = [case for case in cases if not case.world.is_script]
    return [together] * bool(together) + [[case] for case in cases if case.world.is_script]


def program(cases: list[Case]) -> dict[str, str]:
    """The files of a program that runs the case whose seed is its argument."""
    imports = [f"use local.case{case.seed} as Case{case.seed}" for case in cases]
    arms = [f'        "{case.seed}": Case{case.seed}.run()' for case in cases]
    main = ["use system.os.{Args}", *imports, "fn main()", "    match Args().element_at(0)", *arms, ""]
    modules = {name: text for case in cases for name, text in case.files().items()}  # A script has its own main.mi.
    return {"main.mi": "\n".join(main), "support.mi": SUPPORT, **modules}
