# Plays Life on an endless board: a set of cells, and a map of neighbour counts with struct keys.
import std/[sets, strformat, tables]

type Random = object
  state: int

proc below(random: var Random, bound: int): int =
  random.state = random.state * 48271 mod 2147483647
  random.state mod bound

type Cell = tuple[x, y: int]

proc step(alive: HashSet[Cell]): HashSet[Cell] =
  var neighbours: Table[Cell, int]
  for cell in alive:
    for dy in -1 .. 1:
      for dx in -1 .. 1:
        if dx != 0 or dy != 0:
          inc neighbours.mgetOrPut((cell.x + dx, cell.y + dy), 0)
  for cell, count in neighbours:
    if count == 3 or (count == 2 and cell in alive):
      result.incl(cell)

proc main() =
  var random = Random(state: 12)
  for (size, steps) in [(40, 2000), (400, 20)]:
    var alive: HashSet[Cell]
    for _ in 0 ..< size * size div 2:
      let x = random.below(size)
      alive.incl((x, random.below(size)))
    var lives = 0
    for _ in 0 ..< steps:
      alive = step(alive)
      lives += alive.len
    echo &"{size}: {lives}"

main()
