import std/asyncdispatch

proc yieldNow(): Future[void] =
  let turn = newFuture[void]("yieldNow")
  callSoon(proc() = turn.complete())
  turn

proc count(turns: int): Future[int] {.async.} =
  for turn in 0 ..< turns:
    await yieldNow()
    result += turn

proc main() {.async.} =
  var tasks: seq[Future[int]]
  for _ in 0 ..< 10:
    tasks.add count(100_000)
  var total = 0
  for task in tasks:
    total += await task
  echo total

discard getGlobalDispatcher()
waitFor main()
