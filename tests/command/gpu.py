"""The CUDA path, through the test double of the driver, and through nvcc where it is installed."""

import os
import re
import shutil
from pathlib import Path

from ..runner.workspace import ROOT, Result, Workspace, require_equal

DOUBLE = ROOT / "tests/cuda_double"
SQUARES = """use system.gpu

gpu var cells = [0, 0, 0]
forall n in 0..3
    cells[n] = n * n
println(f"{cells} {is_gpu_available()}")
"""


def install_double(space: Workspace) -> dict[str, str]:
    """The environment in which mic builds for the double, and a program must use it."""
    flags = ("-std=c++17", "-fPIC", "-shared", "-Wl,-soname,libcuda.so.1")
    space.run("c++", *flags, DOUBLE / "driver.cpp", "-o", "libcuda.so.1").require(0)
    return {"PATH": f"{DOUBLE}:{os.environ['PATH']}", "LD_LIBRARY_PATH": str(space.folder), "MIRI_GPU": "cuda"}


def run(space: Workspace, source: str | Path, env: dict[str, str], **more: str) -> Result:
    return space.mic("run", "--gpu=cuda", source, env={**env, **more})


def test_device_agrees_with_cpu(space: Workspace) -> None:
    env = install_double(space)
    sources = sorted(ROOT.glob("tests/run/gpu/*.mi"))
    for source in sources + (sorted(ROOT.glob("samples/gpu_*/main.mi")) if space.is_thorough else []):
        on_device, on_cpu = run(space, source, env), run(space, source, env, MIRI_GPU="cpu")
        assert on_device.stdout
        require_equal(str(on_device), str(on_cpu), source.name)


def test_choice_and_failures_of_the_device(space: Workspace) -> None:
    env = install_double(space)
    space.write("main.mi", SQUARES)
    assert run(space, "main.mi", env, MIRI_GPU="").stdout == "[0, 1, 4] true\n"
    assert run(space, "main.mi", env, MIRI_GPU="cpu").stdout == "[0, 1, 4] false\n"
    assert run(space, "main.mi", env, MIRI_GPU="", CUDA_DOUBLE_FAIL="cuInit").stdout == "[0, 1, 4] false\n"
    for call, line, message in (
        ("cuModuleLoadData", 3, "cannot use the CUDA device"),
        ("cuMemcpyHtoD_v2", 3, "cannot use the CUDA device"),
        ("cuLaunchKernel", 4, "cannot launch on the device"),
        ("cuCtxSynchronize", 4, "a launch failed"),
        ("cuMemcpyDtoH_v2", 6, "cannot read a buffer back"),
    ):
        result = run(space, "main.mi", env, CUDA_DOUBLE_FAIL=call).require(1)
        assert (result.stdout, result.stderr) == ("", f"main.mi:{line}: panic: {message}: invalid argument\n")
    result = run(space, "main.mi", env, CUDA_DOUBLE_MEMORY="8").require(1)
    assert result.stderr == "main.mi:3: panic: cannot allocate a resident buffer: out of memory\n"


def test_fault_is_reported_at_exit(space: Workspace) -> None:
    source = "gpu fn share(n int)\n    let _part = 1 / n\n\nshare(0).launch(Dim3(1, 1, 1), Dim3(2, 1, 1))\n"
    env = install_double(space)
    for ending in ("", "use system.process\nexit(0)\n"):
        space.write("main.mi", source + ending)
        assert run(space, "main.mi", env).require(1).stderr == "main.mi:2: panic: division by zero\n"


def test_host_edit_does_not_run_nvcc(space: Workspace) -> None:
    space.write("bin/nvcc", f'#!/bin/sh\necho >> "{space.folder}/runs"\nexec "{DOUBLE}/nvcc" "$@"\n').chmod(0o755)
    env = {"PATH": f"{space.folder}/bin:{os.environ['PATH']}"}
    for text, runs in ((SQUARES, 1), (f'\nprintln("more")\n{SQUARES}', 1), (SQUARES.replace("n * n", "n + n"), 2)):
        space.write("main.mi", text)
        space.mic("build", "main.mi", env=env).require(0)
        assert (space.folder / "runs").read_text() == "\n" * runs


def test_emitted_files_build_as_they_say(space: Workspace) -> None:
    space.write("main.mi", SQUARES)
    space.mic("--emit-c", "main.mi").require(0)
    space.run("cc", "-DMI_GPU_NO_THREADS", "main.c", "-lm", "-o", "alone").require(0)
    assert space.run("./alone").stdout == "[0, 1, 4] false\n"
    assert "built without CUDA kernels" in space.run("./alone", env={"MIRI_GPU": "cuda"}).require(1).stderr
    commands = re.findall(r"^ +((?:nvcc|bin2c|cc) .*)", (space.folder / "main.cu").read_text(), flags=re.MULTILINE)
    assert len(commands) == 3
    if shutil.which("nvcc") and shutil.which("bin2c"):
        space.run("sh", "-ec", "\n".join(commands).replace("FILE", "main")).require(0)
        assert space.run("./a.out").stdout.startswith("[0, 1, 4]")


def test_sample_kernels_have_no_checks_or_spills(space: Workspace) -> None:
    for source in sorted(ROOT.glob("samples/gpu_*/main.mi")):
        space.mic("--emit-c", source, "-o", "sample.c").require(0)
        kernels = (space.folder / "sample.cu").read_text().partition("---- Kernels ----")[2]
        assert "__global__" in kernels
        assert not re.search(r"mi_index\(|mi_check_range\(|_at\(", kernels), source
        if shutil.which("nvcc"):
            report = space.run("nvcc", "-cubin", "-arch=sm_75", "-fmad=false", "-Xptxas=-v", "sample.cu").require(0)
            assert set(re.findall(r"(\d+) bytes spill", report.stdout + report.stderr)) == {"0"}, source


def test_kernel_in_a_library_is_refused(space: Workspace) -> None:
    space.write("main.mi", "public fn fill()\n    gpu var cells = [0]\n    forall n in 0..1\n        cells[n] = 1\n")
    assert [one["code"] for one in space.diagnose("check", "main.mi", "--library")] == ["E0001"]
