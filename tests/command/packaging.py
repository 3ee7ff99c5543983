"""What `make install`, `make dist` and `make deb` deliver."""

import json
import re
import shutil
from pathlib import Path

from ..runner.workspace import ROOT, Workspace


def make(space: Workspace, *arguments: str, tree: Path = ROOT) -> None:
    """Packages the mic under test, without building."""
    build = space.folder / "build"
    build.mkdir(exist_ok=True)
    shutil.copy(space.mic_path, build)
    options = ["-C", str(tree), f"BUILD={build}", f"--assume-old={build}/mic"]
    space.run("make", *options, *arguments, env={"MAKEFLAGS": ""}).require(0)


def require_working(space: Workspace, prefix: Path) -> None:
    mic, sample = prefix / "bin/mic", prefix / "share/doc/mic/samples/hello"
    assert space.run(mic, "run", sample / "main.mi").require(0).stdout == (sample / "expected").read_text()
    space.write("sums.mi", "fn twice(n i32) i32: n * 2\n")
    space.run(mic, "--emit-c", "--library", "sums.mi").require(0)
    assert "int32_t sums_twice(int32_t n);" in (space.folder / "sums.h").read_text()


def test_install_and_uninstall(space: Workspace) -> None:
    stage = space.folder / "a stage"
    make(space, "install", f"DESTDIR={stage}", "PREFIX=/opt")
    require_working(space, stage / "opt")
    manual = (stage / "opt/share/man/man1/mic.1").read_text()
    assert ".SS mic run" in manual and r"\-\-leak\-check" in manual
    make(space, "uninstall", f"DESTDIR={stage}", "PREFIX=/opt")
    assert not any(path.is_file() for path in stage.rglob("*"))


def test_the_debian_package(space: Workspace) -> None:
    make(space, "deb")
    (package,) = space.folder.glob("build/mic_*.deb")
    version = space.run("dpkg-deb", "--field", package, "Version").require(0).stdout
    assert space.mic("--version").stdout == f"mic {version}"
    space.run("dpkg-deb", "--extract", package, "root").require(0)
    require_working(space, space.folder / "root/usr")


def test_the_tarball_installs_and_can_then_go(space: Workspace) -> None:
    if not (ROOT / ".git").exists():  # This is the tarball.
        return
    make(space, "dist")
    space.run("tar", "xf", *space.folder.glob("build/mic-*.tar.gz")).require(0)
    (tree,) = space.folder.glob("mic-*")
    make(space, "install", f"PREFIX={space.folder}/usr", tree=tree)
    for folder in (tree, space.folder / "build"):
        shutil.rmtree(folder)
    require_working(space, space.folder / "usr")


def test_completion(space: Workspace) -> None:
    script = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _mic "$1"; echo "${COMPREPLY[@]}"'

    def completed(*words: str) -> list[str]:
        return space.run(
            "bash", "-c", script, ROOT / "tools/packaging/completion.bash", space.mic_path, *words
        ).stdout.split()

    assert completed("bu") == ["build"]
    assert completed("check", "--syn") == ["--syntax-only"]
    assert completed("build", "a.mi", "--outp") == ["--output"]
    assert completed("run", "bu") == []


def test_the_grammar_knows_every_keyword(space: Workspace) -> None:
    grammar = json.loads((ROOT / "tools/packaging/editor/miri.tmLanguage.json").read_text())
    rules = [rule for rule in grammar["patterns"] if "match" in rule and not rule.get("name", "").startswith("entity")]
    keywords = set(re.findall(r'"([a-z_]{2,})"\s*\{ add', (ROOT / "compiler/syntax/scanner.re").read_text()))
    unknown = {word for word in keywords if not any(re.fullmatch(rule["match"], word) for rule in rules)}
    assert len(keywords) > 30 and unknown <= {"frame", "from", "host"}, unknown  # Those are names too.
