# Searches small and large mazes breadth first: a queue of tuples and a grid of lists.
import std/[deques, sequtils, strformat]

const cells = 4000000

type Random = object
  state: int

proc below(random: var Random, bound: int): int =
  random.state = random.state * 48271 mod 2147483647
  random.state mod bound

proc makeWalls(random: var Random, size: int): seq[seq[bool]] =
  for y in 0 ..< size:
    var row: seq[bool]
    for x in 0 ..< size:
      row.add(x + y > 4 and random.below(4) == 0)
    result.add(row)

proc totalDistance(walls: seq[seq[bool]]): int =
  let size = walls.len
  var distances = newSeqWith(size, repeat(-1, size))
  var frontier = [(0, 0)].toDeque
  distances[0][0] = 0
  while frontier.len > 0:
    let (x, y) = frontier.popFirst()
    result += distances[y][x]
    for (dx, dy) in [(1, 0), (0, 1), (-1, 0), (0, -1)]:
      let (nx, ny) = (x + dx, y + dy)
      if nx < 0 or ny < 0 or nx >= size or ny >= size: continue
      if walls[ny][nx] or distances[ny][nx] >= 0: continue
      distances[ny][nx] = distances[y][x] + 1
      frontier.addLast((nx, ny))

proc main() =
  var random = Random(state: 11)
  for size in [16, 1000]:
    var total = 0
    for _ in 0 ..< cells div (size * size):
      total += totalDistance(random.makeWalls(size))
    echo &"{size}: {total}"

main()
