"""Calls and lambdas."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from . import expressions, literals, places
from .code import Action, Expr, Function, Scope, Variable, joined, silently
from .machine import Cell, Closure, Machine, Path, Return, Unspecified, objects_in
from .places import Place
from .types import INT, VOID, Type
from .values import Value

Argument = Expr | Place  # A place is stored back to.
Stores = dict[int, tuple[Path, object]]  # By parameter: the place, and the route that it took.


def fuel(s: Scope, function: Function, parameter: Variable) -> Expr:
    if function is not s.function:
        return literals.constant(INT, s.between(1, 3))
    return Expr(f"{parameter.name} - 1", INT, lambda m: m.cell(parameter.name).value - 1)


def arguments_for(s: Scope, function: Function, given: Expr | None) -> list[Argument] | None:
    arguments: list[Argument] = []
    taken: list[Variable] = []
    for parameter, mode in function.marked():
        argument: Argument | None
        if mode == "default" and s.chance(0.7):
            break
        if mode == "fuel":
            argument = fuel(s, function, parameter)
        elif mode == "out":
            argument = places.find(s, parameter.type.__eq__, "assign", taken)
            taken += [argument.root] if argument else []
        elif mode == "through":
            constant = places.find(s, parameter.type.__eq__, "lend") if s.chance(0.3) else None
            argument = constant.read() if constant else places.find(s, parameter.type.__eq__, "mutate")
            argument = argument or literals.of(s, parameter.type)
        elif parameter.name == "self":
            argument = expressions.of(s, parameter.type)
        elif given and given.type == parameter.type:
            argument, given = given, None
        else:
            earlier = [
                one for one in arguments if isinstance(one, Expr) and one.is_place and one.type == parameter.type
            ]
            argument = s.pick(earlier) if earlier and s.chance(0.6) else expressions.expected(s, parameter.type)
        if not argument:
            return None
        arguments.append(argument)
    return None if given else arguments


def store_back(m: Machine, path: Path, route: object, value: Value) -> None:
    printed = len(m.output)
    if places.route_taken(path) != route:
        raise Unspecified
    m.touch_shared()
    replaced = objects_in(path.load())
    silently(m, lambda m: m.store(path, value))
    for held in replaced:
        held.orphaned_at = -1  # The callee may have let go of it at any time.
    if printed != len(m.output):
        raise Unspecified


def enter(m: Machine, function: Function, receiver: Value, values: list[Value], stored: list[int]) -> list[Value]:
    """The receiver of a nested function is its closure."""
    names = [parameter.name for parameter in function.parameters]
    outer = {function.name: receiver, **receiver.captures} if function.is_nested else {"self": receiver}
    frame = outer | dict(zip(names, values, strict=True))
    body = function.body_for(receiver.type) if function.receiver else function.bodies[None]
    assert body
    return m.invoke(frame, body, [names[index] for index in stored])


@dataclass
class Call:
    function: Function
    text: str
    receiver: Expr | None
    arguments: list[tuple[int, Argument]]  # In the order written, each with the number of its parameter.

    def __str__(self) -> str:
        return self.text

    def with_operator(self, sign: str) -> str:
        *left, right = [self.receiver] * bool(self.receiver) + [argument for _, argument in self.arguments]
        return f"({joined(left)} {sign} {right})" if left else f"({sign}{right})"

    def evaluate(self, m: Machine) -> tuple[Value, list[Value], Stores]:
        receiver = self.receiver(m) if self.receiver else None
        values: dict[int, Value] = {}
        stores: Stores = {}
        for index, argument in self.arguments:
            if isinstance(argument, Expr):
                values[index] = argument(m)
            else:
                path = argument.path(m)
                stores[index] = path, places.route_taken(path)
                values[index] = path.load()
                m.touch_shared()
        if self.function.default and len(values) < len(self.function.parameters):
            visible = receiver.captures if isinstance(receiver, Closure) else {}
            visible = visible | {self.function.parameters[i].name: value for i, value in values.items()}
            caller, m.frame = m.frame, {name: Cell(value) for name, value in visible.items()}
            values[len(values)] = self.function.default(m)
            m.frame = caller
        for index, (path, route) in stores.items():
            if places.route_taken(path) != route or path.load() is not values[index]:
                raise Unspecified
        return receiver, [values[index] for index in sorted(values)], stores

    def perform(self, m: Machine) -> Value:
        receiver, values, stores = self.evaluate(m)
        m.places_lent += len(stores)
        result, *finals = enter(m, self.function, receiver, values, list(stores))
        m.places_lent -= len(stores)
        for (path, route), final in zip(stores.values(), finals, strict=True):
            store_back(m, path, route, final)
        return result


def prepare(s: Scope, function: Function, given: Expr | None = None) -> Call | None:
    receiver = None
    if function.receiver:
        place = places.find(s, lambda type: function.receiver in type.supertypes(), "look")
        receiver = place.read() if place and s.chance(0.9) else literals.of(s, function.receiver)
    arguments = arguments_for(s, function, given)
    if arguments is None:
        return None
    ordered = list(enumerate(arguments))
    texts = list(map(str, arguments))
    before = texts.pop(0) if function.takes_self else receiver
    if function.is_nested:
        receiver = Expr("", VOID, lambda m: m.cell(function.name).value)
    if "through" not in function.modes and not before and s.chance(0.15):
        s.world.random.shuffle(ordered)
        texts = [f"{function.parameters[index].name}: {argument}" for index, argument in ordered]
    return Call(function, f"{f'{before}.' if before else ''}{function.written}({joined(texts)})", receiver, ordered)


def call(s: Scope, function: Function, given: Expr | None = None) -> Expr | None:
    made = prepare(s, function, given)
    if not made:
        return None
    # An operator moves nothing, and on a `T` it gives a `T`.
    is_operator = function.sign and not given and not (made.receiver and made.receiver.type.kind == "generic")
    text = made.with_operator(function.sign) if is_operator else made.text
    return Expr(text, function.result, made.perform, is_call=True)


def of_parent(s: Scope, type: Type | None) -> Expr | None:
    """A call of the method that this one overrides."""
    function = s.function
    if not function or not function.receiver or type not in (None, function.result):
        return None
    parent = next((variable.type.parent for variable in s.variables if variable.name == "self"), None)
    bodies = [function.bodies[owner] for owner in parent.lineage() if owner in function.bodies] if parent else []
    if not parent or not bodies or (arguments := arguments_for(s, function, None)) is None:
        return None
    inherited = replace(function, receiver=None, bodies={None: bodies[0]})
    receiver = Expr("super", parent, lambda m: m.cell("self").value)
    made = Call(inherited, f"super.{function.name}({joined(arguments)})", receiver, list(enumerate(arguments)))
    return Expr(made.text, function.result, made.perform, is_call=True)


def of_function(s: Scope, type: Type | None) -> Expr | None:
    functions = [*s.functions(), *([s.function] * 2 if s.function and "fuel" in s.function.modes else [])]
    functions = [function for function in functions if type is None or function.result == type]
    return call(s, s.pick(functions)) if functions else None


def of_closure(s: Scope, type: Type | None) -> Expr | None:
    place = places.find(s, lambda other: other.kind == "fn" and type in (None, other.parts[-1]), "look")
    if not place:
        return None
    callee, arguments = place.read(), [expressions.expected(s, part) for part in place.type.parts[:-1]]

    def run(m: Machine) -> Value:
        closure = callee(m)
        return closure.call(m, [argument(m) for argument in arguments])

    return Expr(f"{callee}({joined(arguments)})", place.type.parts[-1], run, is_call=True)


def function_value(s: Scope, type: Type) -> Expr | None:
    """A function by its name, or a method bound to its object."""
    functions = [function for function in s.world.functions if function.type == type]
    if not functions or s.chance(0.3):
        return None
    function = s.pick(functions)
    place = places.find(s, function.receiver.__eq__, "copy") if function.receiver else None
    if function.receiver and not place:
        return None

    def make(m: Machine) -> Closure:
        receiver = place.load(m) if place else None
        return Closure(lambda m, values: enter(m, function, receiver, values, [])[0], {"self": receiver})

    return Expr(f"{place}.{function.name}" if place else function.written, type, make)


def captured(s: Scope) -> list[Variable]:
    return [
        replace(variable, shares=True, access="let" if variable.name == "self" else variable.access)
        for variable in s.visible()
    ]


def lambda_scope(s: Scope, type: Type) -> tuple[Scope, list[Variable], str]:
    """The scope of a lambda's body, its parameters and its header."""
    captures = captured(s)
    parameters = [Variable(s.world.name("p"), part, "parameter") for part in type.parts[:-1]]
    scope = Scope(s.world, captures, first_movable=len(captures), depth=s.depth, fuel=s.fuel).inner(*parameters)
    return scope, parameters, f"fn({joined([f'{p.name} {p.type}' for p in parameters])}) {type.parts[-1]}"


def closure(s: Scope, parameters: list[Variable], text: Callable[[], str], body: Action) -> Action:
    names = [variable.name for variable in s.visible() if not variable.is_global]

    def make(m: Machine) -> Closure:
        used = set(re.findall(r"\w+", text()))
        captures = {name: m.cell(name).value for name in names if name in used}

        def run(m: Machine, values: list[Value]) -> Value:
            frame = captures | {parameter.name: value for parameter, value in zip(parameters, values, strict=True)}
            return m.invoke(frame, body, [])[0]

        return Closure(run, captures)

    return make


def short_lambda(s: Scope, type: Type) -> Expr:
    scope, parameters, header = lambda_scope(s, type)
    result = expressions.expected(scope.smaller(), type.parts[-1])

    def body(m: Machine) -> None:
        raise Return(silently(m, lambda m: m.retain(result(m))))

    return Expr(f"({header}: {result})", type, closure(s, parameters, lambda: result.text, body))
