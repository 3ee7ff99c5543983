# Evaluates postfix programs, some of them faulty: options, results, a stack and matching on strings.
import std/[options, parseutils, sequtils, strformat]

const
  programCount = 5000
  rounds = 120

type Random = object
  state: int

proc below(random: var Random, bound: int): int =
  random.state = random.state * 48271 mod 2147483647
  random.state mod bound

type
  Kind = enum ok, underflow, divisionByZero, unknown
  Outcome = object
    case kind: Kind
    of ok: value: int
    of unknown: word: string
    else: discard

template check(outcome: Outcome): int =
  let checked = outcome
  if checked.kind != ok: return checked
  checked.value

proc makeProgram(random: var Random): seq[string] =
  const operators = ["add", "sub", "mul", "div"]
  var depth = 0
  for _ in 0 ..< 30:
    if random.below(200) == 0:
      result.add(if depth > 1: "nop" else: "add")
    elif depth < 2 or random.below(2) == 0:
      result.add($random.below(1000))
      inc depth
    else:
      result.add(operators[random.below(4)])
      dec depth

proc toInt(text: string): Option[int] =
  var value: int
  if parseInt(text, value) == text.len: some(value) else: none(int)

proc take(stack: var seq[int]): Outcome =
  if stack.len == 0: Outcome(kind: underflow) else: Outcome(kind: ok, value: stack.pop())

proc apply(operator: string, a, b: int): Outcome =
  case operator
  of "add": Outcome(kind: ok, value: a + b)
  of "sub": Outcome(kind: ok, value: a - b)
  of "mul": Outcome(kind: ok, value: a * b mod 10007)
  of "div": (if b == 0: Outcome(kind: divisionByZero) else: Outcome(kind: ok, value: a div b))
  else: Outcome(kind: unknown, word: operator)

proc evaluate(tokens: seq[string]): Outcome =
  var stack: seq[int]
  for token in tokens:
    let number = toInt(token)
    if number.isSome:
      stack.add(number.get)
    else:
      let b = check take(stack)
      let a = check take(stack)
      stack.add(check apply(token, a, b))
  take(stack)

proc main() =
  var random = Random(state: 16)
  let programs = newSeqWith(programCount, random.makeProgram())
  var total, faults = 0
  for _ in 0 ..< rounds:
    for program in programs:
      let outcome = evaluate(program)
      case outcome.kind
      of ok: total += outcome.value
      of unknown: faults += outcome.word.len
      else: inc faults
  echo &"total {total}, faults {faults}"

main()
