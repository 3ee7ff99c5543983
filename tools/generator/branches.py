"""Blocks that end in a value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from . import control, expressions, patterns, statements
from .code import Action, Block, Scope, Stmt, silently
from .machine import Jump, Machine, Return
from .types import BOOL, Type
from .values import Value

Lines = tuple[str, list[str | Block], Action]  # The first line, the rest, and what they give.


class Give(Jump):
    """Its one argument is the value of a block, firmly held."""


def last_value(s: Scope, type: Type, jump: Callable[[Value], Jump]) -> Stmt:
    def leaving(text: str, rest: list[str | Block], value: Action) -> Stmt:
        def run(m: Machine) -> None:
            raise jump(m.retain(value(m)))

        return Stmt([text, *rest], run)

    made, plain = leaving(*statements.value_lines(s, type)), statements.plainest(s, type)
    made.stand_in = replace(leaving(plain.text, [], plain), is_needed=True)
    return made


def implicit_result(s: Scope) -> Stmt:
    assert s.result
    return last_value(s, s.result, Return)


def valued(s: Scope, type: Type) -> tuple[Block, Action]:
    """It moves no outer variable, since the statement around it may use one."""
    s = replace(s, first_movable=len(s.variables), focus=None)
    block = statements.block(s, s.between(0, 2))
    if s.chance(0.2) and (leaving := control.early_exit(s)):
        block.statements.append(leaving)
    block.statements.append(last_value(s, type, Give))

    def run(m: Machine) -> Value:
        try:
            block(m)
        except Give as given:
            value = m.hold(given.args[0])
            m.release(value)
            return value
        raise AssertionError("the block ends in a value")

    return block, run


def choice(s: Scope, type: Type, follows_return: bool) -> Lines:
    if not follows_return and s.chance(0.5):  # After `return`, an `if` is a guard.
        test, (yes, if_true), (no, if_false) = expressions.of(s, BOOL), valued(s.inner(), type), valued(s.inner(), type)
        return f"if {test}", [yes, "else", no], lambda m: if_true(m) if silently(m, test) else if_false(m)
    subject = control.subject(s)
    arms = patterns.arms_for(s, subject.type)
    blocks, values = zip(*(valued(s.inner(*arm.pattern.names), type) for arm in arms), strict=True)
    written = Block([Stmt([str(arm), block], block, is_needed=True) for arm, block in zip(arms, blocks, strict=True)])
    return f"match {subject}", [written], lambda m: patterns.choose(m, subject(m), arms, [*values])
