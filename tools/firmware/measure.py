"""Measures Miri firmware against C twins on the Cortex-M0. Run it as `python3 -m tools.firmware.measure`."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from samples.firmware.run import BOARDS, SUPPORT, build_command

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
M0 = BOARDS["m0"]
KERNELS = ("crc32", "sha256", "ring")
DEMO = ROOT / "tests/programs/demo/main.mi"


@dataclass(frozen=True)
class Measurement:
    flash: int
    instructions: int
    output: bytes


def measure(command: list[str], image: Path) -> Measurement:
    subprocess.run(command, check=True)
    code, data = subprocess.check_output(["arm-none-eabi-size", image]).splitlines()[1].split()[:2]
    # Each instruction is then a block of its own, and each block that runs is a line of the log.
    log = image.with_suffix(".log")
    tracing = ["-singlestep", "-d", "exec,nochain", "-D", str(log)]
    output = subprocess.check_output([*M0.emulator.split(), str(image), *tracing], stdin=subprocess.DEVNULL, timeout=60)
    return Measurement(int(code) + int(data), log.read_bytes().count(b"\n"), output)


def measure_miri(mic: Path, program: Path, scratch: Path, *options: str) -> Measurement:
    image = scratch / "miri.elf"
    return measure(build_command(mic, M0, program, image, [str(HERE / "harness.c"), *options]), image)


def measure_twins(mic: Path, name: str, scratch: Path, *options: str) -> tuple[Measurement, Measurement]:
    """The Miri program, then the C one."""
    image = scratch / "c.elf"
    sources = [HERE / name / "main.c", HERE / "harness.c", SUPPORT / M0.source, SUPPORT / "hooks.c"]
    c = measure([M0.compiler, *map(str, sources), *M0.c_flags(), "-o", str(image)], image)
    miri = measure_miri(mic, HERE / name / "main.mi", scratch, *options)
    assert miri.output == c.output, f"the twins of {name} disagree"
    return miri, c


def main() -> None:
    mic = ROOT / "build/mic"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        print("| Program | Flash: Miri | C | Instructions: Miri | C |\n|---|---|---|---|---|")
        for name in ("hello", *KERNELS):
            miri, c = measure_twins(mic, name, scratch, *(("--no-heap", "--int=32") if name in KERNELS else ()))
            print(f"| `{name}` | {miri.flash:,} | {c.flash:,} | {miri.instructions:,} | {c.instructions:,} |")
        print("\n| `demo` with | Flash |\n|---|---|")
        for options in ("", "--int=32", "--int=32 --no-panic-text", "--arena"):
            flash = measure_miri(mic, DEMO, scratch, *options.split()).flash
            print(f"| `{f'--freestanding {options}'.strip()}` | {flash:,} |")


if __name__ == "__main__":
    main()
