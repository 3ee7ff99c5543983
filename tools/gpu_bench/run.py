#!/usr/bin/env python3
"""Times the GPU samples against their hand-written twins: OpenMP on the CPU, and CUDA where there is a device.

Each program is also built with no rounds, and that time is subtracted, so that only the kernels count.
"""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


@dataclass(frozen=True)
class Work:
    size: int
    rounds: int


ON_CPU = {
    "saxpy": Work(1 << 22, 150),
    "reduction": Work(1 << 22, 300),
    "histogram": Work(1 << 22, 100),
    "matmul": Work(512, 20),
    "stencil": Work(1024, 300),
    "nbody": Work(4096, 8),
    "mandelbrot": Work(1024, 3),
}
ON_DEVICE = {
    "saxpy": Work(1 << 27, 4000),
    "reduction": Work(1 << 27, 8000),
    "histogram": Work(1 << 28, 4000),
    "matmul": Work(4096, 100),
    "stencil": Work(8192, 4000),
    "nbody": Work(1 << 17, 50),
    "mandelbrot": Work(8192, 500),
}
# For each element and round. A copy reads 4 and writes 4.
BYTES_MOVED = {"saxpy": 12, "reduction": 4, "copy": 8}

Builder = Callable[[str, Work, Path], None]


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    output: str


def sample_builder(mic: Path, gpu: str) -> Builder:
    def build(name: str, work: Work, program: Path) -> None:
        text = (ROOT / f"samples/gpu_{name}/main.mi").read_text()
        for constant, value in (("SIZE", work.size), ("ROUNDS", work.rounds)):
            text = re.sub(rf"^const {constant} = .*", f"const {constant} = {value}", text, flags=re.MULTILINE)
        source = program.with_suffix(".mi")
        source.write_text(text)
        subprocess.run([mic, "build", "--release", f"--gpu={gpu}", source, "-o", program], check=True)

    return build


def twin_builder(compiler: str, suffix: str) -> Builder:
    def build(name: str, work: Work, program: Path) -> None:
        sizes = [f"-DSIZE={work.size}", f"-DROUNDS={work.rounds}"]
        subprocess.run([*compiler.split(), *sizes, HERE / (name + suffix), "-o", program, "-lm"], check=True)

    return build


def run_once(program: Path, env: dict[str, str]) -> Timing:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output = subprocess.check_output([program], cwd=program.parent, env={**os.environ, **env}, text=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Timing(wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output)


def measure(build: Builder, name: str, work: Work, repeats: int, *envs: dict[str, str]) -> list[Timing]:
    """The best times in each environment."""
    with tempfile.TemporaryDirectory() as folder:
        busy, idle = Path(folder, "busy"), Path(folder, "idle")
        with ThreadPoolExecutor() as pool:
            list(pool.map(build, (name, name), (work, Work(work.size, 0)), (busy, idle)))

        def best(program: Path, env: dict[str, str]) -> Timing:
            runs = [run_once(program, env) for _ in range(repeats)]
            return Timing(min(run.wall for run in runs), min(run.cpu for run in runs), runs[0].output)

        pairs = [(best(busy, env), best(idle, env)) for env in envs]
        return [Timing(whole.wall - rest.wall, whole.cpu - rest.cpu, whole.output) for whole, rest in pairs]


def require_agreement(name: str, *timings: Timing) -> None:
    if len({timing.output for timing in timings}) != 1:
        sys.exit(f"{name}: the results differ: {[timing.output for timing in timings]}")


def compare_on_cpu(mic: Path, names: list[str], repeats: int) -> None:
    print(f"On {os.cpu_count()} cores:\n{'':12}{'mic':>8}{'OpenMP':>8}{'ratio':>7}{'of CPU time':>13}{'speed-up':>10}")
    openmp = twin_builder("cc -O3 -ffp-contract=off -fno-math-errno -fopenmp", ".c")
    walls, cpus = [], []
    for name in names:
        ours, alone = measure(sample_builder(mic, "cpu"), name, ON_CPU[name], repeats, {}, {"MIRI_GPU_THREADS": "1"})
        # A thread that spins while it waits would count against the twin's CPU time.
        (twin,) = measure(openmp, name, ON_CPU[name], repeats, {"OMP_WAIT_POLICY": "passive"})
        require_agreement(name, ours, alone, twin)
        walls.append(ours.wall / twin.wall)
        cpus.append(ours.cpu / twin.cpu)
        speed_up = alone.wall / ours.wall
        print(
            f"{name:12}{ours.wall:7.2f}s{twin.wall:7.2f}s{walls[-1]:7.2f}{cpus[-1]:13.2f}{speed_up:10.2f}", flush=True
        )
    print(f"{'geometric mean':28}{geometric_mean(walls):7.2f}{geometric_mean(cpus):13.2f}")


def compare_on_device(mic: Path, names: list[str], repeats: int, card: str) -> None:
    print(f"\nOn {card}:\n{'':12}{'mic':>8}{'CUDA':>8}{'ratio':>7}{'of a copy':>11}")
    cuda = twin_builder("nvcc -O3 -arch=native -fmad=false", ".cu")

    def bandwidth(name: str, work: Work, timing: Timing) -> float:
        return BYTES_MOVED[name] * work.size * work.rounds / timing.wall

    (copy,) = measure(cuda, "copy", ON_DEVICE["saxpy"], repeats, {})
    for name in names:
        (ours,) = measure(sample_builder(mic, "cuda"), name, ON_DEVICE[name], repeats, {"MIRI_GPU": "cuda"})
        (twin,) = measure(cuda, name, ON_DEVICE[name], repeats, {})
        require_agreement(name, ours, twin)
        share = ""
        if name in BYTES_MOVED:
            share = f"{bandwidth(name, ON_DEVICE[name], ours) / bandwidth('copy', ON_DEVICE['saxpy'], copy):11.0%}"
        print(f"{name:12}{ours.wall:7.2f}s{twin.wall:7.2f}s{ours.wall / twin.wall:7.2f}{share}", flush=True)


def find_card() -> str:
    if not shutil.which("nvidia-smi") or not shutil.which("nvcc"):
        return ""
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    result = subprocess.run(query, capture_output=True, text=True, check=False)
    return result.stdout.partition("\n")[0] if result.returncode == 0 else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of {', '.join(ON_CPU)}")
    parser.add_argument("--mic", type=Path, default=ROOT / "build/mic")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=("cpu", "device"))
    options = parser.parse_args()
    names = options.names or list(ON_CPU)
    if unknown := set(names) - set(ON_CPU):
        parser.error(f"there is no sample called {unknown.pop()}")
    if options.only != "device":
        compare_on_cpu(options.mic, names, options.repeats)
    if options.only == "cpu":
        return
    if card := find_card():
        compare_on_device(options.mic, names, options.repeats, card)
    else:
        print("\nThere is no CUDA device with nvcc here, so the CUDA twins were not run.")


if __name__ == "__main__":
    main()
