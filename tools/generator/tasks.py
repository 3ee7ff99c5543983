"""`spawn`, `await` and `yield_now`."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from . import calls, expressions
from .code import Expr, Scope, Stmt
from .executor import Signal
from .machine import Cell, Machine, Object, Path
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
    functions = [f for f in s.world.functions if result in (None, f.result) and not {"out", "through"} & set(f.modes)]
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
