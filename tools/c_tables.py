"""Lays out the generated tables of the C runtime."""

import textwrap
from collections.abc import Iterable
from pathlib import Path

RUNTIME = Path(__file__).resolve().parent.parent / "cruntime"


def table(comment: str, declarator: str, items: Iterable[str]) -> str:
    """A constant array. Lines break only between items, so an item must hold no spaces."""
    body = textwrap.fill(
        " ".join(f"{item}," for item in items),
        width=120,
        initial_indent="    ",
        subsequent_indent="    ",
        break_on_hyphens=False,
    )
    return f"/* {comment} */\nstatic const {declarator} = {{\n{body}\n}};"


def write_catalogue(name: str, heading: str, definitions: Iterable[str]) -> None:
    """Writes a file of the runtime."""
    (RUNTIME / name).write_text("\n\n".join([f"/* {heading} */", *definitions]) + "\n")
