"""How the model's values print, compare and round.

A tuple, struct, Array, List or Set is a Python tuple, a Map is a tuple of pairs, and an enum, option or Result is a
tuple that starts with the name of its case. Only objects can change.
"""

import math
import struct
from decimal import Decimal
from typing import Any

from .types import Type

Value = Any
NONE = ("None",)


def zero(type: Type) -> Value:
    """None if it has none."""
    if type.kind in ("tuple", "struct", "array"):
        parts = tuple(map(zero, type.parts * (type.size or 1)))
        return None if None in parts else parts
    scalars = {"int": 0, "float": 0.0, "bool": False, "string": "", "option": NONE}
    return () if type.is_collection else scalars.get(type.kind)


def rounded(type: Type, number: float) -> float:
    """To the nearest value of a float type."""
    if type.size == 64:
        return float(number)
    if isinstance(number, int) and (extra := abs(number).bit_length() - 50) > 0:
        number = (number >> extra | (number % (1 << extra) != 0)) << extra  # Or going by a double would round twice.
    try:
        return float(struct.unpack("<f", struct.pack("<f", number))[0])
    except OverflowError:
        return math.inf


def show_float(type: Type, number: float) -> str:
    if number.is_integer():
        return f"{Decimal(number):f}.0"
    texts = [repr(number)] if type.size == 64 else (f"{number:.{digits}e}" for digits in range(9))
    return f"{Decimal(next(text for text in texts if rounded(type, float(text)) == number)):f}"


def typed_parts(type: Type, value: Value) -> list[tuple[Type, Value]]:
    """Of any value but a Map or an object."""
    if type.cases:
        return list(zip(type.cases[value[0]], value[1:], strict=True))
    return list(zip(type.parts * (len(value) if type.is_collection else 1), value, strict=True))


def show(type: Type, value: Value, is_nested: bool = False) -> str:
    match type.kind:
        case "int":
            return str(value)
        case "bool":
            return "true" if value else "false"
        case "float":
            return show_float(type, value)
        case "string":
            return f'"{value}"' if is_nested else str(value)
        case "map":
            keys, items = type.parts
            return f"{{{', '.join(f'{show(keys, key, True)}: {show(items, item, True)}' for key, item in value)}}}"
        case "object":
            fields = zip(value.type.parts[: value.type.size], value.fields, strict=False)
            return f"<{' '.join(show(part, cell.value) for part, cell in fields)}>"
    texts = [show(part, item, True) for part, item in typed_parts(type, value)]
    if type.cases:
        return type.case_name(value[0]) + (f"({', '.join(texts)})" if texts else "")
    if type.kind == "struct":
        return f"{type.bare_name}({', '.join(f'f{index}: {text}' for index, text in enumerate(texts))})"
    return {"tuple": "({})", "set": "{{{}}}"}.get(type.kind, "[{}]").format(", ".join(texts))


def contents(type: Type, value: Value) -> Value:
    """What `==` compares: Maps and Sets forget their order."""
    if type.kind == "map":
        return {key: contents(type.parts[1], item) for key, item in value}
    if type.kind == "set":
        return set(value)
    if not isinstance(value, tuple):
        return value
    return [value[0] if type.cases else None, *(contents(part, item) for part, item in typed_parts(type, value))]
