# Places queens and permutes a list by recursion, undoing each step on the way back.
import std/[sequtils, strformat]

type Board = object
  columns, rising, falling: seq[bool]

proc mark(board: var Board, row, column: int, isTaken: bool) =
  board.columns[column] = isTaken
  board.rising[row + column] = isTaken
  board.falling[row + board.columns.len - column] = isTaken

proc countQueens(board: var Board, row: int): int =
  let size = board.columns.len
  if row == size: return 1
  for column in 0 ..< size:
    if board.columns[column] or board.rising[row + column] or board.falling[row + size - column]: continue
    board.mark(row, column, true)
    result += countQueens(board, row + 1)
    board.mark(row, column, false)

# Counts the orders in which no two neighbours differ by one.
proc countOrders(items: var seq[int], placed: int): int =
  if placed == items.len: return 1
  for i in placed ..< items.len:
    swap(items[placed], items[i])
    let gap = if placed > 0: items[placed] - items[placed - 1] else: 0
    if gap != 1 and gap != -1: result += countOrders(items, placed + 1)
    swap(items[placed], items[i])

proc main() =
  for size in 8 .. 12:
    let diagonals = newSeq[bool](2 * size)
    var board = Board(columns: newSeq[bool](size), rising: diagonals, falling: diagonals)
    var items = toSeq(1 ..< size)
    echo &"{size}: {countQueens(board, 0)} {countOrders(items, 0)}"

main()
