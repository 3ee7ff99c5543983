# Updates fields deep inside structs that hold lists of structs that hold arrays.
import std/strformat

const
  ticks = 2000
  size = 4096

type Random = object
  state: int

proc below(random: var Random, bound: int): int =
  random.state = random.state * 48271 mod 2147483647
  random.state mod bound

type
  Vector = object
    x, y: int
  Unit = object
    at, speed: Vector
    visits: array[4, int]
  Team = object
    name: string
    units: seq[Unit]
    score: int
  World = object
    teams: seq[Team]

proc makeWorld(random: var Random): World =
  for t in 0 ..< 20:
    var units: seq[Unit]
    for _ in 0 ..< 5 + 100 * t:
      let at = Vector(x: random.below(size), y: random.below(size))
      let speed = Vector(x: random.below(9) - 4, y: random.below(9) - 4)
      units.add(Unit(at: at, speed: speed))
    result.teams.add(Team(name: &"team {t}", units: units))

proc moved(at, speed: Vector): Vector = Vector(x: at.x + speed.x, y: at.y + speed.y)

proc tick(world: var World) =
  for team in world.teams.mitems:
    for unit in team.units.mitems:
      let at = moved(unit.at, unit.speed)
      if at.x < 0 or at.x >= size:
        unit.speed.x *= -1
        inc team.score
      elif at.y < 0 or at.y >= size:
        unit.speed.y *= -1
      else:
        unit.at = at
        inc unit.visits[at.x * 4 div size]

proc main() =
  var random = Random(state: 17)
  var world = random.makeWorld()
  for _ in 0 ..< ticks:
    tick(world)
  var hash = 0
  for team in world.teams:
    hash += team.score + team.name.len
    for unit in team.units:
      hash = (hash * 31 + unit.at.y + unit.visits[1]) mod 1000000007
  echo hash

main()
