# The same tasks as main.mi, with Nim's standard library.
import std/[json, os, re, sequtils, strutils, times]

proc timed(task: proc(): int) =
  let start = cpuTime()
  let checksum = task()
  echo checksum, " ", int((cpuTime() - start) * 1e6)

proc formatFloats(values: seq[float]): int =
  for value in values: result += len($value)

proc readLines(): int =
  var line: string
  while stdin.readLine(line): result += line.len

proc main() =
  let task = paramStr(1)
  if task == "lines":
    timed(readLines)
    return
  let data = stdin.readAll()
  if task == "json-parse":
    timed(proc(): int = parseJson(data).len)
  elif task == "json-write":
    let document = parseJson(data)
    timed(proc(): int = len($document))
  elif task == "floats":
    let values = data.strip().splitLines().map(parseFloat)
    timed(proc(): int = formatFloats(values))
  else:
    timed(proc(): int = data.findAll(re(paramStr(2))).len)

main()
