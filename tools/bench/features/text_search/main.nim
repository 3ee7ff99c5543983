# Searches, rewrites and walks lines of text, and one long text: substrings, case and characters.
import std/[sequtils, strformat, strutils]

const
  lineCount = 20000
  rounds = 12

type Random = object
  state: int

proc below(random: var Random, bound: int): int =
  random.state = random.state * 48271 mod 2147483647
  random.state mod bound

proc makeWord(random: var Random, size: int): string =
  for _ in 0 ..< size:
    result.add("etaoinshrdlu"[random.below(12)])

proc makeLine(random: var Random): string =
  for _ in 0 ..< 10:
    let size = 2 + random.below(6)
    result.add(random.makeWord(size))
    result.add(' ')

proc withoutVowels(text: string): string =
  for letter in text:
    if letter notin {'a', 'e', 'o'}: result.add(letter)

proc main() =
  var random = Random(state: 14)
  let lines = newSeqWith(lineCount, random.makeLine())
  let book = lines.join("\n")
  var hits, bytes = 0
  for _ in 0 ..< rounds:
    for _ in 0 ..< 10:
      let short = random.makeWord(3)
      hits += lines.countIt(short in it)
      if random.makeWord(6) in book: inc hits
    let old = random.makeWord(2)
    for line in lines:
      let shouted = line.strip().replace(old, "<...>").toUpperAscii()
      if shouted.endsWith('E'): bytes += shouted.len
    bytes += withoutVowels(book).len
  echo &"{hits} hits, {bytes} bytes"

main()
