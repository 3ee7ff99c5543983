"""`spawn`, `await`, `yield_now` and channels."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from . import calls, control, expressions
from .code import Expr, Scope, Stmt, Variable, silently
from .executor import Signal
from .machine import Cell, Machine, Object, Path
from .patterns import Bindings
from .types import VOID, Type, future_of
from .values import Value


@dataclass(eq=False)
class Future(Object):
    """Its one field is the task's result."""

    is_done: bool = False
    waiters: deque[Signal] = field(default_factory=deque)


def start(m: Machine, type: Type, arguments: Value, action: Callable[[], Value]) -> Future:
    future = Future(type)
    future.fields = [Cell(None, future)]
    owned = m.retain((future, arguments))

    def run() -> None:
        with m.statement():
            m.release(m.hold(owned))
            m.store(Path(future.fields[0], []), action())
            future.is_done = True
            m.executor.ready.extend(future.waiters)

    m.spawn(run)
    return future


def spawned(call: calls.Call) -> Expr:
    type = future_of(call.function.result)

    def run(m: Machine) -> Future:
        receiver, values, _ = call.evaluate(m)
        return start(m, type, (receiver, *values), lambda: calls.enter(m, call.function, receiver, values, [])[0])

    return Expr(f"spawn {call}", type, run, is_call=True)


def any_task(s: Scope, result: Type | None) -> Expr | None:
    functions = [f for f in s.functions() if result in (None, f.result) and not {"out", "through"} & set(f.modes)]
    call = calls.prepare(s, s.pick(functions)) if functions else None
    return spawned(call) if call else None


def literal(s: Scope, type: Type) -> Expr:
    if s.fuel >= 0 and (task := any_task(s.smaller(), type.parts[0])):
        return Expr(f"({task})", type, task, is_call=True)
    value = expressions.expected(s.smaller(), type.parts[0])

    def run(m: Machine) -> Future:
        result = value(m)
        return start(m, type, result, lambda: result)

    return Expr(f"(spawn same<{type.parts[0]}>({value}))", type, run, is_call=True)


def awaited(s: Scope, type: Type) -> Expr | None:
    if not s.world.has_tasks or (future_of(type) not in s.world.types and s.chance(0.7)):
        return None
    future = expressions.of(s, future_of(type))

    def run(m: Machine) -> Value:
        if not (pending := future(m)).is_done:
            m.wait_in(pending.waiters)
        return pending.fields[0].value

    return Expr(f"(await {future})" if s.is_async else f"join({future})", type, run)


def statement(s: Scope) -> Stmt | None:
    if not s.world.has_tasks:
        return None
    if s.chance(0.5) and (task := any_task(s.smaller(), None)):
        return Stmt([task.text if task.type.parts[0] == VOID or s.chance(0.5) else f"let _ = {task}"], task)
    return Stmt(["await " * s.is_async + "yield_now()"], lambda m: m.wait_in(m.executor.ready))


@dataclass
class Channel:
    """With one sender and one receiver, so that at most one of them waits."""

    capacity: int
    items: deque[Value] = field(default_factory=deque)
    waiting: deque[Signal] = field(default_factory=deque)
    is_closed: bool = False

    def wake(self, m: Machine) -> None:
        m.executor.ready.extend(self.waiting)
        self.waiting.clear()

    def feed(self, m: Machine, items: Value) -> None:
        for item in items:
            if len(self.items) == self.capacity:
                m.wait_in(self.waiting)
            self.items.append(item)
            self.wake(m)
        self.is_closed = True
        self.wake(m)

    def drain(self, m: Machine) -> Iterator[Value]:
        while self.items or not self.is_closed:
            if self.items:
                self.wake(m)
                yield self.items.popleft()
            else:
                m.wait_in(self.waiting)


def receiving(s: Scope) -> Stmt | None:
    """A loop over what another task sends. It has no way out, which would leave that task waiting."""
    lists = [type for type in s.world.types if type.kind == "list" and not type.may_drop]
    if not s.world.has_tasks or not lists:
        return None
    items, capacity, name = expressions.of(s, s.pick(lists)), s.between(1, 2), s.world.name("v")
    item = Variable(s.world.name("e"), items.type.parts[0], shares=True)
    body = control.nested(replace(s.loop(item), in_loop=False, result=None))

    def passes(m: Machine) -> Iterator[Bindings]:
        channel, sent = Channel(capacity), silently(m, items)
        m.spawn(lambda: channel.feed(m, sent))
        return ({item.name: value} for value in channel.drain(m))

    opening = [f"let {name} = Channel<{item.type}>({capacity})", f"spawn feed({name}, {items})"]
    loop = f"while let Some({item.name}) = {'await ' * s.is_async}{name}.receive()"
    return Stmt([*opening, loop, body], control.looping(passes, body))
