# Calls methods of a trait on a mixed list of objects, and replaces some of them in each round.
import std/strformat

const visits = 12000000

type Random = object
  state: int

proc below(random: var Random, bound: int): int =
  random.state = random.state * 48271 mod 2147483647
  random.state mod bound

type
  Shape = ref object of RootObj
  Square = ref object of Shape
    side: int
  Strip = ref object of Shape
    width, height: int
  Disc = ref object of Shape
    radius: int

method area(self: Shape): int {.base.} = 0
method covers(self: Shape, x, y: int): bool {.base.} = false
method grown(self: Shape): Shape {.base.} = self

method area(self: Square): int = self.side * self.side
method covers(self: Square, x, y: int): bool = x < self.side and y < self.side
method grown(self: Square): Shape = Strip(width: self.side + 1, height: self.side)

method area(self: Strip): int = self.width * self.height
method covers(self: Strip, x, y: int): bool = x < self.width and y < self.height
method grown(self: Strip): Shape = Disc(radius: (self.width + self.height) div 2)

method area(self: Disc): int = self.radius * self.radius * 355 div 113
method covers(self: Disc, x, y: int): bool = x * x + y * y < self.radius * self.radius
method grown(self: Disc): Shape = Square(side: self.radius mod 100 + 1)

proc main() =
  var random = Random(state: 15)
  for count in [100, 100000]:
    var shapes: seq[Shape]
    for _ in 0 ..< count:
      shapes.add(Square(side: random.below(100)))
    var total = 0
    for _ in 0 ..< visits div count:
      for _ in 0 ..< count div 10:
        let at = random.below(count)
        shapes[at] = shapes[at].grown()
      let x = random.below(100)
      let y = random.below(100)
      for shape in shapes:
        if shape.covers(x, y): total += shape.area()
    echo &"{count}: {total}"

main()
