# Multiplies small and large matrices that are lists of rows.
import std/[sequtils, strformat]

type Random = object
  state: int

proc below(random: var Random, bound: int): int =
  random.state = random.state * 48271 mod 2147483647
  random.state mod bound

type Matrix = seq[seq[float]]

# Each row sums to one, so that powers neither grow nor vanish.
proc makeMatrix(random: var Random, size: int): Matrix =
  result = newSeqWith(size, newSeq[float](size))
  for row in result.mitems:
    for _ in 0 ..< 256:
      row[random.below(size)] += 1.0 / 256.0

proc multiply(a, b: Matrix): Matrix =
  let size = a.len
  result = newSeqWith(size, newSeq[float](size))
  for i in 0 ..< size:
    for k in 0 ..< size:
      let factor = a[i][k]
      for j in 0 ..< size:
        result[i][j] += factor * b[k][j]

proc main() =
  var random = Random(state: 20)
  for (size, steps) in [(4, 600000), (300, 10)]:
    let step = random.makeMatrix(size)
    var power = step
    for _ in 0 ..< steps:
      power = multiply(power, step)
    echo &"{size}: {int(power[1][2] * 1e9)}"

main()
