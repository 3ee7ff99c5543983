"""The model's memory: cells, objects, paths into them, and the moment at which `drop` runs.

Variables and fields hold an object firmly. A value in flight holds it loosely, because the language leaves open whether
that counts as a temporary. A run in which the answer would show is `Unspecified`.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from .executor import Executor, Signal
from .types import Type
from .values import Value

MAX_STEPS = 4000
MAX_DEPTH = 12
MAX_SIZE = 150


class Rejected(Exception):
    """Ends a run. Nothing is dropped after it."""


class Panic(Rejected):
    pass


class Stop(Panic):
    """A call of `panic` itself."""


class Unspecified(Rejected):
    pass


class TooLong(Rejected):
    pass


class Jump(Exception):
    pass


class Break(Jump):
    pass


class Continue(Jump):
    pass


class Return(Jump):
    """Its one argument is the result, firmly held."""


@dataclass(eq=False)
class Cell:
    value: Value
    owner: Object | None = None


@dataclass(eq=False)
class Object:
    type: Type
    fields: list[Cell] = field(default_factory=list)
    firm: int = 0
    loose: int = 0
    orphaned_at: int = 0  # The clock when it last lost its firm holders.


@dataclass(eq=False)
class Closure:
    call: Callable[[Machine, list[Value]], Value]
    captures: dict[str, Value]


def leaves(value: Value) -> list[Value]:
    found, pending = [], [value]
    while pending:
        if isinstance(part := pending.pop(), tuple):
            pending += reversed(part)
        elif isinstance(part, Closure):
            pending += part.captures.values()
        else:
            found.append(part)
    return found


def objects_in(value: Value) -> list[Object]:
    return [leaf for leaf in leaves(value) if isinstance(leaf, Object)]


def position(items: Value, index: int) -> int:
    if not 0 <= index < len(items):
        raise Panic
    return index


class Key(NamedTuple):
    """A step into a Map."""

    key: Value


def part_of(value: Value, step: int | Key) -> Value:
    if isinstance(value, Object):
        assert isinstance(step, int)
        return value.fields[step].value
    if not isinstance(step, Key):
        return value[position(value, step)]
    if step.key not in dict(value):
        raise Panic
    return dict(value)[step.key]


def with_part(value: Value, steps: list[int | Key], part: Value) -> Value:
    if not steps:
        return part
    step = steps[0]
    if len(steps) > 1:
        part = with_part(part_of(value, step), steps[1:], part)
    if isinstance(step, Key):
        return tuple({**dict(value), step.key: part}.items())
    return (*value[: position(value, step)], part, *value[step + 1 :])


@dataclass
class Path:
    """A place whose indexes have been evaluated."""

    root: Cell
    steps: list[int | Key]

    def locate(self) -> tuple[Cell, list[int | Key]]:
        """The last cell on the way, and the steps from there."""
        cell, start, value = self.root, 0, self.root.value
        for count, step in enumerate(self.steps, 1):
            if isinstance(value, Object) and isinstance(step, int):
                cell, start = value.fields[step], count
            if count < len(self.steps):
                value = part_of(value, step)
        return cell, self.steps[start:]

    def load(self) -> Value:
        value = self.root.value
        for step in self.steps:
            value = part_of(value, step)
        return value


@dataclass
class Leaving:
    """Runs its action at the end of a `with`, unless the run is rejected."""

    action: Callable[[], None]

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, raised: BaseException | None, trace: object) -> None:
        if raised is None or isinstance(raised, Jump):
            self.action()


class Machine:
    def __init__(self, drops: dict[Type, Callable[[Machine, Object], None]], drops_write: bool) -> None:
        self.drops = drops
        self.drops_write = drops_write
        self.output: list[str] = []
        self.globals: dict[str, Cell] = {}
        self.frame: dict[str, Cell] = {}
        self.variables: list[Cell] = []
        self.loose: list[Value] = []
        self.temporaries: list[Value] = []
        self.clock = 0  # Counts the events that could be told apart from a `drop` before or after them.
        self.steps = 0
        self.depth = 0
        self.drops_running = 0
        self.places_lent = 0  # To calls that will store back. Their old values may go before that.
        self.executor = Executor()
        self.loose_of_tasks: list[list[Value]] = []

    def run(self, blocks: list[Callable[[Machine], None]]) -> None:
        def main() -> None:
            for block in blocks:
                block(self)

        self.spawn(main)
        if not self.executor.run() or (self.drops and any(self.can_drop(c.value) for c in self.globals.values())):
            raise Unspecified  # A `drop` at the very end may find the variables gone.

    def spawn(self, action: Callable[[], None]) -> None:
        def begin() -> None:
            self.frame, self.variables, self.loose, self.temporaries, self.depth = {}, [], [], [], 0
            self.loose_of_tasks.append(self.loose)
            action()
            self.clock += 1

        self.clock += 1
        self.executor.spawn(begin)

    def wait_in(self, queue: deque[Signal]) -> None:
        if self.drops_running:
            raise Unspecified
        own = self.frame, self.variables, self.loose, self.temporaries, self.depth
        self.clock += 1
        self.executor.wait_in(queue)
        self.frame, self.variables, self.loose, self.temporaries, self.depth = own

    def checkpoint(self) -> Callable[[], None]:
        """Gives what abandons the calls that are made from here on."""
        frame, depth, variables = self.frame, self.depth, len(self.variables)

        def abandon() -> None:
            self.frame, self.depth = frame, depth
            del self.variables[variables:]

        return abandon

    def is_settled(self) -> bool:
        """False if some object may or may not have been dropped by now."""
        is_midway = self.drops_running or (self.drops and self.places_lent)
        return not is_midway and all(held.firm for loose in self.loose_of_tasks for held in loose)

    def can_drop(self, value: Value) -> bool:
        return any(held.type.may_drop for held in objects_in(value))

    def step(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS or self.depth > MAX_DEPTH:
            raise TooLong

    def print(self, line: str) -> None:
        self.output.append(line)
        self.clock += 1

    def touch_shared(self) -> None:
        self.clock += self.drops_write

    def cell(self, name: str) -> Cell:
        if name in self.frame:
            return self.frame[name]
        self.touch_shared()
        return self.globals[name]

    def new(self, type: Type, values: list[Value]) -> Object:
        made = Object(type, orphaned_at=self.clock)
        made.fields = [Cell(self.retain(value), made) for value in values]
        return made

    def retain(self, value: Value) -> Value:
        if isinstance(value, int):
            return value
        parts = leaves(value)
        if sum(len(part) // 4 + 1 if isinstance(part, str) else 1 for part in parts) > MAX_SIZE:
            raise Unspecified
        for part in parts:
            if isinstance(part, Object):
                part.firm += 1
        return value

    def release(self, value: Value) -> None:
        if not self.drops:
            return
        if isinstance(value, tuple):
            for part in value:
                self.release(part)
        elif isinstance(value, Closure):
            self.release_in_any_order(tuple(value.captures.values()))
        elif isinstance(value, Object):
            value.firm -= 1
            value.orphaned_at = self.clock
            self.destroy_if_dead(value)

    def release_in_any_order(self, values: Value) -> None:
        with self.statement():
            self.hold(values)
            self.release(values)

    def destroy_if_dead(self, dead: Object) -> None:
        if dead.firm or dead.loose:
            return
        is_late, printed = dead.orphaned_at != self.clock, len(self.output)
        dead.firm = 1 << 30
        self.drops_running += 1
        for type in dead.type.lineage():
            if type in self.drops:
                self.drops[type](self, dead)
        self.drops_running -= 1
        for cell in dead.fields:
            self.release(cell.value)
            for held in objects_in(cell.value) if is_late else []:
                held.orphaned_at = dead.orphaned_at
        if is_late and printed != len(self.output):
            raise Unspecified

    def hold(self, value: Value) -> Value:
        """Loosely, until the end of the statement."""
        if self.drops and isinstance(value, tuple | Object | Closure):
            for held in objects_in(value):
                held.loose += 1
                self.loose.append(held)
        return value

    def keep(self, value: Value) -> Value:
        """Firmly, until the end of the statement."""
        self.temporaries.append(self.retain(value))
        return value

    def statement(self) -> Leaving:
        loose, temporaries = len(self.loose), len(self.temporaries)

        def end() -> None:
            while len(self.temporaries) > temporaries:
                self.release(self.temporaries.pop())
            while len(self.loose) > loose:
                held = self.loose.pop()
                held.loose -= 1
                self.destroy_if_dead(held)

        return Leaving(end)

    def scope(self) -> Leaving:
        count = len(self.variables)

        def end() -> None:
            while len(self.variables) > count:
                self.release(self.variables.pop().value)

        return Leaving(end)

    def declare(self, name: str, value: Value) -> Cell:
        self.frame[name] = Cell(self.retain(value))
        self.variables.append(self.frame[name])
        return self.frame[name]

    def store(self, path: Path, value: Value) -> None:
        try:
            old = path.load()
        except Panic:
            old = None
        self.overwrite(path, value, value, old)

    def overwrite(self, path: Path, value: Value, gained: Value, lost: Value) -> None:
        cell, steps = path.locate()
        if cell.owner:
            self.touch_shared()
            if self.drops and self.reaches(gained, cell.owner):
                raise Unspecified  # A cycle's objects are dropped at no set time.
        cell.value = with_part(cell.value, steps, value)
        if len(leaves(cell.value)) > MAX_SIZE:
            raise Unspecified
        self.retain(gained)
        self.release(lost)

    def reaches(self, value: Value, target: Object) -> bool:
        seen: set[Object] = set()
        pending = objects_in(value)
        while pending:
            if (held := pending.pop()) not in seen:
                seen.add(held)
                pending += objects_in(tuple(cell.value for cell in held.fields))
        return target in seen

    def invoke(self, arguments: dict[str, Value], body: Callable[[Machine], None], results: list[str]) -> list[Value]:
        """Gives the result, then the final values of the parameters named in `results`."""
        caller, self.frame = self.frame, {}
        self.depth += 1
        self.step()
        with self.scope():
            for name, value in arguments.items():
                self.declare(name, value)
            result = None
            try:
                body(self)
            except Return as jump:
                result = jump.args[0]
            finals: list[Value] = [result, *(self.frame[name].value for name in results)]
            self.hold(tuple(finals))
        self.release(result)
        self.depth -= 1
        self.frame = caller
        return finals
