"""Times parts of the library beside Nim's, at two sizes of input. docs/library-performance.md has the method."""

import argparse
import json
import random
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
MEGABYTE = 1_000_000
PROSE = "the of and to in is that for it with as was on be at by this had not are but from or have an they which"
WORDS = PROSE.split()
NAMES = ["Lisbon", "Oslo", "Kyiv", "Quito", "Accra"]


def prose_line(rng: random.Random) -> str:
    words = rng.choices(WORDS, k=rng.randint(4, 16))
    name = rng.choice(NAMES)
    extra = rng.choice(["", name, f"{name.lower()}@example.org", f"2024-{rng.randint(1, 12):02}-15"])
    words.insert(rng.randrange(len(words)), extra)
    return " ".join(words)


def json_record(rng: random.Random) -> str:
    record = {
        "id": rng.randrange(10**9),
        "city": rng.choice(NAMES),
        "note": prose_line(rng) + rng.choice(["", "", "\n"]),
        "position": {"x": rng.randrange(10**6) / 100, "y": rng.randrange(10**6) / 100},
        "tags": rng.choices(WORDS, k=rng.randint(0, 4)),
        "active": rng.choice([True, False, None]),
    }
    return json.dumps(record)


def float_line(rng: random.Random) -> str:
    return repr(rng.choice([rng.uniform(1, 10**6), rng.randrange(10**6) / 100]))


def make_input(make_item: Callable[[random.Random], str], megabytes: int) -> str:
    """One seeded megabyte of items, repeated."""
    rng = random.Random(1)
    items: list[str] = []
    size = 0
    while size < MEGABYTE:
        items.append(make_item(rng))
        size += len(items[-1]) + 1
    items *= megabytes
    return "[" + ",".join(items) + "]" if make_item is json_record else "\n".join(items) + "\n"


TASKS: list[tuple[str, Callable[[random.Random], str], list[str]]] = [
    ("JSON, parse", json_record, ["json-parse"]),
    ("JSON, write", json_record, ["json-write"]),
    ("Regex, literal", prose_line, ["regex", "Quito"]),
    ("Regex, choice", prose_line, ["regex", "Lisbon|Oslo|Kyiv"]),
    ("Regex, date", prose_line, ["regex", r"\d{4}-\d\d-\d\d"]),
    ("Regex, address", prose_line, ["regex", r"[\w.]+@\w+\.\w+"]),
    ("Regex, every word", prose_line, ["regex", r"\b\w+\b"]),
    ("Floats to text", float_line, ["floats"]),
    ("Input by line", prose_line, ["lines"]),
]


def measure(program: Path, arguments: list[str], data: Path) -> tuple[int, float]:
    """The checksum and the milliseconds."""
    with data.open("rb") as stdin:
        checksum, micros = subprocess.check_output([program, *arguments], stdin=stdin).split()
    return int(checksum), int(micros) / 1000


def compare(programs: list[Path], arguments: list[str], data: Path, runs: int) -> list[float]:
    """The least time of each program. They take turns, so that a busy machine slows both."""
    rounds = [[measure(program, arguments, data) for program in programs] for _ in range(runs)]
    if len({checksum for results in rounds for checksum, _ in results}) != 1:
        raise SystemExit(f"the checksums of {arguments} differ: {rounds}")
    return [min(time for _, time in results) for results in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mic", default="build/mic", metavar="PATH")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 100], metavar="MB")
    parser.add_argument("--runs", type=int, default=3, metavar="N")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs, data = (Path(folder, name) for name in ["mic", "nim", "data"])
        subprocess.check_call([options.mic, "build", HERE / "main.mi", "--release", "-o", ours])
        nim_flags = ["-d:release", "--hints:off", f"--nimcache:{folder}/cache", f"-o:{theirs}"]
        subprocess.check_call(["nim", "c", *nim_flags, HERE / "main.nim"])
        print("| Task | MB | mic, ms | Nim, ms | Nim over mic |\n|---|--:|--:|--:|--:|")
        for name, make_item, arguments in TASKS:
            for megabytes in options.sizes:
                data.write_text(make_input(make_item, megabytes))
                mic, nim = compare([ours, theirs], arguments, data, options.runs)
                print(f"| {name} | {megabytes} | {mic:.2f} | {nim:.2f} | {nim / mic:.1f} |", flush=True)


if __name__ == "__main__":
    main()
