# Builds sets of eight and of many thousand integers, and takes their unions, intersections and differences.
import std/[sets, strformat]

const elements = 1000000

type Random = object
  state: int

proc below(random: var Random, bound: int): int =
  random.state = random.state * 48271 mod 2147483647
  random.state mod bound

proc draw(random: var Random, size: int): HashSet[int] =
  for _ in 0 ..< size:
    result.incl(random.below(2 * size) * 4096)

proc main() =
  var random = Random(state: 13)
  for size in [8, 50000]:
    var either, both, firstOnly = 0
    for _ in 0 ..< elements div size:
      let a = random.draw(size)
      let b = random.draw(size)
      either += len(a + b)
      both += len(a * b)
      firstOnly += len(a - b)
    echo &"{size}: {either} {both} {firstOnly}"

main()
