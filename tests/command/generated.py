"""A short run of tools/generator; docs/testing.md describes longer ones."""

import sys

from ..runner.workspace import ROOT, Workspace


def compare(space: Workspace, seed: int, cases: int, variant: str) -> None:
    options = [f"--mic={space.mic_path}", f"--seed={seed}", f"--cases={cases}", "--variants", variant]
    result = space.run(sys.executable, "-m", "tools.generator", *options, env={"PYTHONPATH": str(ROOT)}).require(0)
    assert result.stdout == f"{variant}: {cases} cases\n0 faults\n"


def test_with_sanitizers(space: Workspace) -> None:
    compare(space, 0, 20, "gcc-sanitize")


def test_with_clang(space: Workspace) -> None:
    compare(space, 700, 40, "clang")


def test_without_optimisations(space: Workspace) -> None:
    compare(space, 40, 20, "gcc-unoptimised")
