#!/usr/bin/env python3
"""Builds a Miri program for an emulated board, and runs it there. Other options go to `mic build`."""

import argparse
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SUPPORT = HERE / "boards"
SMALL = "-std=c99 -Os -flto -ffreestanding -ffunction-sections -fdata-sections -Wl,--gc-sections"
QEMU = "-display none -monitor none -nic none"
SEMIHOSTING = "-serial none -chardev stdio,id=out -semihosting-config enable=on,target=native,chardev=out"


@dataclass(frozen=True)
class Board:
    compiler: str
    flags: str
    source: str
    emulator: str  # The image's path follows.
    has_malloc: bool = True

    def c_flags(self) -> list[str]:
        script = (SUPPORT / self.source).with_suffix(".ld")
        return [*SMALL.split(), f"-I{SUPPORT}", *self.flags.split(), *([f"-T{script}"] if script.exists() else [])]


def cortex_m(processor: str, machine: str, flash: str, ram: str, stack: str) -> Board:
    memory = f"-Wl,--defsym=flash_size={flash},--defsym=ram_size={ram},--defsym=stack_size={stack}"
    flags = f"{processor} -mthumb -nostartfiles --specs=nano.specs {memory} -lm"
    return Board("arm-none-eabi-gcc", flags, "cortex_m.c", f"qemu-system-arm -M {machine} {QEMU} {SEMIHOSTING} -kernel")


BOARDS = {
    "m0": cortex_m("-mcpu=cortex-m0", "microbit", "256K", "16K", "3K"),
    "m4": cortex_m("-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16", "mps2-an386", "4M", "4M", "256K"),
    "rv32": Board(
        "riscv64-unknown-elf-gcc",
        "-march=rv32imac -mabi=ilp32 -nostdlib -Wl,--no-warn-rwx-segments -lgcc",
        "rv32.c",
        f"qemu-system-riscv32 -M virt -bios none {QEMU} -serial stdio -kernel",
        has_malloc=False,
    ),
    "avr": Board("avr-gcc", "-mmcu=atmega328p", "avr.c", "simavr -m atmega328p -f 16000000"),
}


def build_command(mic: Path, board: Board, program: Path, image: Path, options: list[str]) -> list[str]:
    flags = board.c_flags()
    if "--no-heap" in options:
        flags.append("-DNO_HEAP")
    elif "--arena" in options or not board.has_malloc:
        options = [*options, "--arena"]
        flags.append("-DARENA")
    sources = [str(path) for path in (program, SUPPORT / board.source, SUPPORT / "hooks.c")]
    c_options = ["--cc", board.compiler, *(f'--cflags="{flag}"' for flag in flags)]
    return [str(mic), "build", *sources, *options, "--freestanding", *c_options, "-o", str(image)]


def emulate(board: Board, image: Path) -> int:
    command = [*board.emulator.split(), str(image)]
    if command[0] != "simavr":
        return subprocess.run(command, stdin=subprocess.DEVNULL).returncode
    # simavr logs each line in colour, with a full stop for its line feed.
    log = subprocess.run(command, capture_output=True).stderr
    text, _, status = b"\n".join(re.findall(rb"\x1b\[32m(.*)\.\n", log)).rpartition(b"$")
    sys.stdout.buffer.write(text)
    return int(status, 16)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("board", choices=BOARDS)
    parser.add_argument("program", type=Path, help="the entry file")
    parser.add_argument("--mic", type=Path, default=HERE.parents[1] / "build/mic")
    parser.add_argument("--image", type=Path, help="keep the ELF file here")
    arguments, options = parser.parse_known_args()
    board = BOARDS[arguments.board]
    with tempfile.TemporaryDirectory() as scratch:
        image = arguments.image or Path(scratch, "image.elf")
        status = subprocess.run(build_command(arguments.mic, board, arguments.program, image, options)).returncode
        return status or emulate(board, image)


if __name__ == "__main__":
    sys.exit(main())
