"""Generated code. Each piece is its Miri text together with its meaning in the model."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from random import Random
from typing import TypeVar

from .machine import Machine, Panic, Rejected, TooLong, Unspecified
from .types import INT, VOID, Type, function_of
from .values import Value

T = TypeVar("T")
Action = Callable[[Machine], Value]
SAMPLE = "sample"  # The first parameter of a generic function.
SHADOW_MARK = "__"  # To the model, `v1__2` is a variable of its own. It is written `v1`.


@dataclass
class Expr:
    text: str
    type: Type
    meaning: Action
    is_place: bool = False
    is_call: bool = False

    def __str__(self) -> str:
        return self.text

    def __call__(self, m: Machine) -> Value:
        return m.hold(self.meaning(m))

    def used(self, m: Machine) -> Value:
        """For a use that cannot take the value over, so that a call's result is certainly a temporary."""
        return m.keep(self(m)) if self.is_call else self(m)


def joined(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))


class Blamed(Exception):
    """A run was rejected. Lists the statements that were running, innermost first."""

    def __init__(self, cause: Rejected) -> None:
        self.cause = cause
        self.statements: list[Stmt] = []

    def culprit(self) -> Stmt | None:
        order = reversed(self.statements) if isinstance(self.cause, TooLong) else self.statements
        return next((statement for statement in order if statement.can_simplify), None)


@dataclass(eq=False)
class Stmt:
    parts: list[str | Block]
    meaning: Action
    stand_in: Stmt | None = None  # Takes its place when it is simplified, if others depend on it.
    is_needed: bool = False
    is_simplified: bool = False

    @property
    def can_simplify(self) -> bool:
        return not self.is_needed and not self.is_simplified


@dataclass(eq=False)
class Block:
    statements: list[Stmt] = field(default_factory=list)

    def live(self) -> list[Stmt]:
        chosen = (statement.stand_in if statement.is_simplified else statement for statement in self.statements)
        return [statement for statement in chosen if statement]

    def walk(self) -> Iterator[Stmt]:
        for statement in self.live():
            yield statement
            for part in statement.parts:
                if isinstance(part, Block):
                    yield from part.walk()

    def lines(self) -> Iterator[str]:
        for statement in self.live():
            for part in statement.parts:
                if isinstance(part, str):
                    yield part
                else:
                    yield from ("    " + line for line in list(part.lines()) or ["pass"])

    def __call__(self, m: Machine) -> None:
        with m.scope():
            for statement in self.live():
                try:
                    try:
                        m.step()
                        with m.statement():
                            statement.meaning(m)
                    except Rejected as cause:
                        raise Blamed(cause) from None
                    except RecursionError:  # A long chain of objects.
                        raise Blamed(TooLong()) from None
                except Blamed as blamed:
                    blamed.statements.append(statement)
                    raise


def declaration(*parts: str | Block) -> Stmt:
    return Stmt(list(parts), lambda m: None, is_needed=True)


def silently(m: Machine, action: Action) -> Value:
    """Runs a condition, or the like, whose temporaries end at no set time."""
    with m.statement():
        value = action(m)
        printed = len(m.output)
    if printed != len(m.output):
        raise Unspecified
    return value


@dataclass(eq=False)
class Variable:
    name: str
    type: Type
    # "var" can be assigned. "let" takes only mutators. "parameter" takes none, which would write it through, and
    # nor does "const".
    access: str = "let"
    shares: bool = False  # Its bare name does not move a resource.
    is_global: bool = False
    is_gone: bool = False  # Moved or shadowed.
    is_pinned: bool = False  # Never shadowed.
    counts: Variable | None = None  # The List whose indexes it runs over.
    value: Value = None  # If it is a constant that a pattern can name.
    function: Function | None = None  # If it names one declared in a block, which is only ever called.


@dataclass
class Function:
    name: str
    result: Type
    parameters: list[Variable] = field(default_factory=list)
    # For each parameter: "value", "out", "through", "default", "guarded" or "fuel", which bounds a recursion.
    modes: list[str] = field(default_factory=list)
    default: Expr | None = None  # Of the last parameter.
    receiver: Type | None = None  # If it is an object's method.
    type_argument: Type | None = None
    static_in: Type | None = None
    sign: str = ""  # Of the operator that calls it.
    is_async: bool = False
    is_nested: bool = False
    bodies: dict[Type | None, Block] = field(default_factory=dict)

    def add(self, parameter: Variable, mode: str) -> None:
        self.parameters.append(parameter)
        self.modes.append(mode)

    def marked(self) -> list[tuple[Variable, str]]:
        return list(zip(self.parameters, self.modes, strict=True))

    def body_for(self, type: Type) -> Block | None:
        return next((self.bodies[owner] for owner in type.supertypes() if owner in self.bodies), None)

    @property
    def written(self) -> str:
        if self.static_in:
            return f"{self.static_in}.{self.name}"
        return f"{self.name}<{self.type_argument}>" if self.type_argument else self.name

    @property
    def type(self) -> Type | None:
        """Its type as a value, if it can be one."""
        is_plain = set(self.modes) == {"value"} and not self.takes_self and self.result != VOID
        return function_of([parameter.type for parameter in self.parameters], self.result) if is_plain else None

    @property
    def takes_self(self) -> bool:
        """As the method of a struct or an enum does."""
        return any(parameter.name == "self" for parameter in self.parameters)


@dataclass
class World:
    """What one case declares."""

    random: Random
    has_tasks: bool = False
    catches_panics: bool = False
    is_script: bool = False  # Its statements stand at the top level of the entry file.
    ending: type[Panic] | None = None  # The kind of panic that may end it. Any other is left out.
    types: list[Type] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    numbers: Iterator[int] = field(default_factory=lambda: count(1))

    def name(self, stem: str) -> str:
        return f"{stem}{next(self.numbers)}"


@dataclass
class Scope:
    world: World
    variables: list[Variable]
    result: Type | None = None  # None where `return` is not to be written.
    function: Function | None = None
    in_loop: bool = False
    is_async: bool = False
    first_movable: int = 0
    first_own: int = 0  # The variables before this one belong to outer blocks.
    depth: int = 0  # Of blocks.
    fuel: int = 3  # For expressions.
    recent: list[Variable] = field(default_factory=list)
    focus: Expr | None = None  # The place being assigned, which its new value should often read.

    def chance(self, probability: float) -> bool:
        return self.world.random.random() < probability

    def pick(self, choices: Sequence[T]) -> T:
        return self.world.random.choice(choices)

    def between(self, low: int, high: int) -> int:
        return self.world.random.randint(low, high)

    def first(self, options: Sequence[tuple[float, Callable[..., T | None]]], *arguments: object) -> T | None:
        """Tries the options in a random order, by weight, until one applies."""
        for _, option in sorted(options, key=lambda option: self.world.random.expovariate(option[0])):
            if (made := option(self, *arguments)) is not None:
                return made
        return None

    def any_type(self) -> Type:
        return INT if self.chance(0.12) else self.pick(self.world.types)

    def visible(self) -> list[Variable]:
        return [variable for variable in self.variables if not variable.is_gone]

    def functions(self) -> list[Function]:
        """Nested ones are favoured, since few statements can see them."""
        return self.world.functions + [variable.function for variable in self.visible() if variable.function] * 3

    def smaller(self) -> Scope:
        made = object.__new__(Scope)  # `replace` took a tenth of all the time.
        vars(made).update(vars(self), fuel=self.fuel - 1)
        return made

    def inner(self, *variables: Variable) -> Scope:
        known = [*self.variables, *variables]
        return replace(self, variables=known, first_own=len(known), depth=self.depth + 1)

    def loop(self, *variables: Variable) -> Scope:
        return replace(self.inner(*variables), in_loop=True, first_movable=len(self.variables))
