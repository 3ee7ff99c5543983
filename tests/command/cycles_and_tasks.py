"""What a program carries for cycles, recursion and tasks, and how a host drives them."""

from ..runner.workspace import ROOT, Workspace

STRICT = ("-Wall", "-Wextra", "-Werror")

ACYCLIC = """
class Node
    var next Node?
    var children [Node]
    fn init(next Node?)
        self.next = next

var head = Node(None)
for _ in 0..3
    head = Node(head)
println(f"{head.children.length()}")
"""

JOBS = """
use system.task

private class Guard
    var name String
    var next Guard?
    fn close(): self.next = self
    fn drop(self): println(f"drop {self.name}")

private let inbox = Channel<int>(1)

private async fn tick(period int)
    let guard = Guard(f"tick {period}")
    forever
        await sleep_millis(period)
        println(guard.name)

private async fn listen()
    let guard = Guard("listen")
    while let Some(n) = await inbox.receive()
        println(f"got {n}")

fn start()
    spawn tick(20)
    spawn tick(10)
    spawn listen()

fn post(n int)
    inbox.send(n)

fn make_rings(count int)
    for _ in 0..count
        Guard("ring").close()
"""

HOST = r"""
#include <stdio.h>
#include "jobs.h"

int main(void) {
    printf("%d\n", (int)jobs_poll(0));
    jobs_start();
    for (int now = 0; now <= 20; now += 5) printf("%d\n", (int)(jobs_poll(now * 1000000) / 1000000));
    jobs_post(1);
    jobs_post(2);
    jobs_make_rings(1);
    puts("asked");
    jobs_collect_cycles();
    jobs_make_rings(1);
    puts("closed");
    jobs_module_free();
    return 0;
}
"""

HALFWAY = """
use system.task

private enum Chain
    End
    Link(String, Chain)

private class Note
    text String

private var turns = 0

private fn pause(text String) String
    turns += 1
    while turns % 10 == 0: yield_now()
    return text + "!"

private fn words() [String]
    var all [String] = []
    for n in 0..40: all.push("x".repeat(n * 7 % 40 + 1))
    return all

private fn sort()
    words().sort_by(fn(a String, b String) int: pause(a).length() - b.length())

private fn map()
    println(f"{words().map(pause)}")

private fn filter()
    println(f"{words().filter(fn(word String) bool: pause(word) != word)}")

private fn rebuilt(chain Chain) Chain
    return match chain
        Chain.End: Chain.End
        Chain.Link(word, rest): Chain.Link(pause(word), rebuilt(rest))

private fn rebuild()
    var chain = Chain.End
    for word in words(): chain = Chain.Link(word, chain)
    println(f"{rebuilt(chain)}")

private fn annotate()
    for word in words()
        let note = Note(word + "?")
        println(pause("") + note.text)

fn start(job int)
    match job
        0: spawn sort()
        1: spawn map()
        2: spawn rebuild()
        3: spawn filter()
        _: spawn annotate()
"""

IMPATIENT_HOST = """
#include "jobs.h"

int main(void) {
    for (int job = 0; job < 5; job++) {
        jobs_start(job);
        jobs_poll(0);
        jobs_module_free();
    }
    return 0;
}
"""

SLOTS = """
use system.task

async fn nap(millis int) int
    await sleep_millis(millis)
    return millis

var total = 0
for round in 0..20
    let slow = spawn nap(round + 5)
    let quick = spawn nap(round)
    total += await slow + await quick
if total == 480: println("right")
for _ in 0..3
    spawn nap(1)
"""

BOARD = r"""
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int mi_main(void);
void mi_host_write(const char *bytes, size_t size) { fwrite(bytes, 1, size, stdout); }
void mi_host_panic(const char *message, const char *file, uint32_t line) {
    printf("%s:%d: %s\n", file, (int)line, message);
    exit(1);
}
int64_t mi_host_clock(int64_t idle_until) {
    static int64_t now;
    return now = idle_until > now ? idle_until : now;
}
int main(void) { return mi_main(); }
"""


def emitted(space: Workspace, source: str, *flags: str) -> str:
    space.write("a.mi", source)
    return space.mic("--emit-c", "a.mi", "-o", "-", *flags).require(0).stdout


def test_only_a_store_that_can_close_a_cycle_brings_the_collector(space: Workspace) -> None:
    assert "mi_cycle" not in emitted(space, ACYCLIC)
    assert "mi_cycle_root" in emitted(space, ACYCLIC + "head.children.push(head)\n")


def test_only_a_hosted_executable_that_recurses_watches_its_stack(space: Workspace) -> None:
    recursive = "fn depth(n int) int: 0 if n == 0 else 1 + depth(n - 1)\n"
    assert "signal" not in emitted(space, ACYCLIC)
    assert "signal" in emitted(space, recursive + 'println(f"{depth(3)}")\n')
    assert "signal" not in emitted(space, recursive, "--single-header", "--prefix", "a")


def test_a_host_polls_tasks_and_asks_for_collections(space: Workspace) -> None:
    space.write("jobs.mi", JOBS)
    space.write("host.c", HOST)
    space.mic("--library", "jobs.mi", "--verify", "-o", "jobs.c").require(0)
    space.run("c++", "-x", "c++", "-std=c++17", *STRICT, "-fsyntax-only", "jobs.c").require(0)
    space.run("cc", "-std=c99", *STRICT, "-fsanitize=address,undefined", "jobs.c", "host.c", "-o", "host").require(0)
    assert space.run("./host").require(0).stdout.splitlines() == [
        *["-1", "10", "5", "tick 10", "10", "5", "tick 20", "tick 10", "10"],
        *["got 1", "asked", "drop ring", "closed"],
        *["drop tick 20", "drop tick 10", "drop listen", "drop ring"],
    ]


def test_closing_frees_what_tasks_had_half_built(space: Workspace) -> None:
    space.write("jobs.mi", HALFWAY)
    space.write("host.c", IMPATIENT_HOST)
    space.mic("--library", "jobs.mi", "--verify", "-o", "jobs.c").require(0)
    space.run("cc", "-std=c99", *STRICT, "-fsanitize=address,undefined", "jobs.c", "host.c", "-o", "host").require(0)
    assert space.run("./host", env={"ASAN_OPTIONS": "detect_leaks=1"}).require(0).stderr == ""


def test_tasks_without_a_heap_reuse_fixed_slots(space: Workspace) -> None:
    space.write("a.c", emitted(space, SLOTS, "--freestanding", "--no-heap"))
    space.write("board.c", BOARD)
    space.run("cc", "-std=c99", *STRICT, "-DMI_TASK_SLOTS=2", "a.c", "board.c", "-o", "board").require(0)
    assert space.run("./board").require(1).stdout == "right\na.mi:15: no task slot is free\n"


def test_a_task_that_recurses_needs_the_heap(space: Workspace) -> None:
    space.write(
        "a.mi", "use system.task\nasync fn f(n int)\n    if n > 0: await f(n - 1)\n    await yield_now()\nf(3)\n"
    )
    assert "a.mi:3:" in space.mic("check", "a.mi", "--no-heap").require(1).stderr


def test_tasks_on_the_cortex_m0(space: Workspace) -> None:
    make = ("make", "-s", "-C", ROOT / "samples/firmware/tasks", f"MIC={space.mic_path}", f"OUT={space.folder}")
    blinks = [f"{lamp} blinks" for lamp in ("red", "red", "green", "red", "green")]
    assert space.run(*make).require(0).stdout.splitlines() == [*blinks, "all done"]
