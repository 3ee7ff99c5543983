# Finds shortest paths in a small and a large graph, with a generic binary heap.
import std/[options, sequtils, strformat]

const
  visits = 600000
  far = 1000000000

type Random = object
  state: int

proc below(random: var Random, bound: int): int =
  random.state = random.state * 48271 mod 2147483647
  random.state mod bound

type
  Edge = object
    to, cost: int
  Heap[T] = object
    items: seq[T]

proc `<`(a, b: Edge): bool = a.cost < b.cost

proc push[T](heap: var Heap[T], item: T) =
  var at = heap.items.len
  heap.items.add(item)
  while at > 0 and heap.items[at] < heap.items[(at - 1) div 2]:
    swap(heap.items[at], heap.items[(at - 1) div 2])
    at = (at - 1) div 2

proc pop[T](heap: var Heap[T]): Option[T] =
  if heap.items.len == 0: return none(T)
  swap(heap.items[0], heap.items[^1])
  result = some(heap.items.pop())
  var at = 0
  while 2 * at + 1 < heap.items.len:
    var child = 2 * at + 1
    if child + 1 < heap.items.len and heap.items[child + 1] < heap.items[child]: inc child
    if not (heap.items[child] < heap.items[at]): break
    swap(heap.items[at], heap.items[child])
    at = child

proc totalDistance(graph: seq[seq[Edge]], source: int): int =
  var distances = repeat(far, graph.len)
  var heap: Heap[Edge]
  distances[source] = 0
  heap.push(Edge(to: source, cost: 0))
  while (let popped = heap.pop(); popped.isSome):
    let path = popped.get
    if path.cost > distances[path.to]: continue
    result += path.cost
    for edge in graph[path.to]:
      let cost = path.cost + edge.cost
      if cost < distances[edge.to]:
        distances[edge.to] = cost
        heap.push(Edge(to: edge.to, cost: cost))

proc main() =
  var random = Random(state: 18)
  for nodes in [200, 100000]:
    var graph = newSeq[seq[Edge]](nodes)
    for _ in 0 ..< 5 * nodes:
      let start = random.below(nodes)
      graph[start].add(Edge(to: random.below(nodes), cost: 1 + random.below(100)))
    var total = 0
    for _ in 0 ..< visits div nodes:
      total += totalDistance(graph, random.below(nodes))
    echo &"{nodes}: {total}"

main()
