"""What programs allocate, copy and count, measured by a host allocator that counts its calls."""

import re

from ..runner.workspace import Workspace

COUNTING_HOST = """
#include <stdint.h>
#include <stdlib.h>
static int64_t count;
void *mi_host_alloc(size_t size) { count++; return malloc(size); }
int64_t allocations(void) { return count; }
"""


def allocations(space: Workspace, declarations: str, set_up: list[str], measured: list[str]) -> int:
    lines = [*set_up, "let before = allocations()", *measured, "let after = allocations()"]
    body = "".join(f"    {line}\n" for line in [*lines, 'println(f"{after - before}")'])
    space.write("main.mi", f"runtime fn allocations() int\n{declarations}\nfn main()\n{body}")
    space.write("host.c", COUNTING_HOST)
    # A sanitized build has no pools, so every block comes from the host.
    space.mic("build", "main.mi", "host.c", "--sanitize", "--verify").require(0)
    return int(space.run("./main").require(0).stdout)


def test_inserting_into_a_unique_tree_allocates_one_cell(space: Workspace) -> None:
    tree = """
enum Tree
    Leaf
    Node(Tree, int, Tree)

fn insert(tree Tree, key int) Tree
    match tree
        Tree.Leaf: Tree.Node(Tree.Leaf, key, Tree.Leaf)
        Tree.Node(left, here, right)
            if key < here: return Tree.Node(insert(left, key), here, right)
            return Tree.Node(left, here, insert(right, key))
"""
    set_up = ["var tree = Tree.Leaf", "for n in 0..100: tree = insert(tree, n * 37 % 100)"]
    assert allocations(space, tree, set_up, ["for n in 0..50: tree = insert(tree, n)"]) == 50


def test_updating_along_a_path_copies_nothing(space: Workspace) -> None:
    types = "struct Cell: c int, name String\nstruct Row: b [Cell]\n"
    set_up = ["var a = Row([])", 'for n in 0..100: a.b.push(Cell(n, f"{n}"))']
    assert allocations(space, types, set_up, ["for i in 0..1000: a.b[i % 100].c += i"]) == 0


def test_chains_closures_and_local_objects_allocate_nothing(space: Workspace) -> None:
    counter = "class Counter\n    var count int\n    fn add(n int)\n        self.count += n\n"
    set_up = ["var items [int] = []", "for n in 0..100: items.push(n)"]
    measured = [
        "for k in 0..10",
        "    let counter = Counter()",
        "    counter.add(items.map(fn(n int) int: n * k).count_where(fn(n int) bool: n > k))",
    ]
    assert allocations(space, counter, set_up, measured) == 0


def test_reading_strings_does_no_counting(space: Workspace) -> None:
    space.write(
        "main.mi",
        """
class Book
    var words [String]
    fn longest() int
        var most = 0
        for word in self.words
            if word.size() > most: most = word.size()
        return most

println(f"{Book('a bb'.split(' ')).longest()}")
""",
    )
    text = space.mic("--emit-c", "main.mi", "-o", "-").require(0).stdout
    body = re.search(r"^static int64_t Book_longest\(.*\{\n(.*\n)*?\}", text, re.M)
    assert body and "for (" in body[0] and not re.search("inc_ref|dec_ref|share", body[0])


def test_each_kind_of_allocation_is_explained(space: Workspace) -> None:
    space.write(
        "main.mi",
        """enum Chain: End, Link(int, Chain)
class Node
    next Node?
var (chain, text, last) = (Chain.End, "", Node())
var steps [fn() int] = []
for i in 0..3
    chain = Chain.Link(i, chain)
    text += "x"
    println(text + text.to_upper())
    steps.push(fn() int: i)
    last = Node(last)
    last.next = last
println(f"{chain} {steps.length()}")
""",
    )
    report = space.mic("build", "main.mi", "--explain-costs").require(0).stdout
    reasons = {7: "a new Chain", 8: "the String grows", 9: "'+' makes", 10: "a closure", 11: "a Node that is stored"}
    for line, reason in reasons.items():
        assert f"main.mi:{line}: allocation: {reason}" in report, report
    assert "main.mi:12: collector: this store into a Node can close a cycle" in report, report


def test_a_leak_is_named_by_its_type(space: Workspace) -> None:
    """No Miri program leaks, so this one has a count too many put into its C."""
    space.write("a.mi", "runtime fn keep(items [u8])\n\nvar bytes [u8] = []\nbytes.push(1)\nkeep(bytes)\n")
    space.write("keep.c", "void keep(const void *items) { ++*(unsigned *)((const char *)items - 16); }\n")
    assert space.mic("run", "a.mi", "keep.c", "--leak-check").require(99).stderr.startswith("leak: 1 of ")


def test_costs_are_explained_by_line(space: Workspace) -> None:
    space.write(
        "main.mi",
        """var row [int] = [0, 0]
var history [[int]] = []
var total = 0
for i in 0..2
    total += row[i]
for i in 0..2
    row[i] = i
    history.push(row)
    println(f"{total} {history.length()}")
""",
    )
    report = space.mic("build", "main.mi", "--explain-costs").require(0).stdout
    assert sorted(set(re.findall(r"^main\.mi:(\d+): ([a-z_ ]+):", report, re.M))) == [
        ("7", "copy if shared"),
        ("8", "allocation"),
        ("8", "inc_ref"),
        ("9", "allocation"),
        ("9", "dec_ref"),
    ]
