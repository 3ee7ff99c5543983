"""A Python program that uses the Miri library settings.mi through ctypes.

mic --library ../settings.mi && cc -O2 -shared -fPIC settings.c -o libsettings.so && python3 show.py
"""

import ctypes
from ctypes import c_char_p, c_int64, c_size_t, c_uint8, c_void_p
from pathlib import Path


# These follow settings.h.
class String(ctypes.Structure):
    _fields_ = (("bytes", c_char_p), ("size", c_size_t))


class Fault(ctypes.Structure):
    _fields_ = (("line", c_int64), ("reason", String))


class Payload(ctypes.Union):
    _fields_ = (("ok", c_void_p), ("err", Fault))


class Result(ctypes.Structure):
    _fields_ = (("tag", c_uint8), ("payload", Payload))


OK = 0
Visitor = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_size_t, c_void_p, c_size_t)

library = ctypes.CDLL(str(Path(__file__).with_name("libsettings.so").resolve()))
library.settings_parse.argtypes = (c_char_p, c_size_t)
library.settings_parse.restype = Result
library.settings_Settings_each.argtypes = (c_void_p, Visitor, c_void_p)
library.settings_Result_Settings_Fault_free.argtypes = (Result,)


def parse(text: str) -> dict[str, str]:
    settings = {}

    def add(_context: int, key: int, key_size: int, value: int, value_size: int) -> None:
        settings[ctypes.string_at(key, key_size).decode()] = ctypes.string_at(value, value_size).decode()

    data = text.encode()
    result = library.settings_parse(data, len(data))
    try:
        if result.tag != OK:
            raise ValueError(f"line {result.payload.err.line}: {result.payload.err.reason.bytes.decode()}")
        library.settings_Settings_each(result.payload.ok, Visitor(add), None)
    finally:
        library.settings_Result_Settings_Fault_free(result)
    return settings


if __name__ == "__main__":
    print(parse("city = Zürich\nport = 8080\n"))
    try:
        parse("port")
    except ValueError as fault:
        print(fault)
