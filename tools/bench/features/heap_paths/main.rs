// Finds shortest paths in a small and a large graph, with a generic binary heap.
const VISITS: i64 = 600000;
const FAR: i64 = 1000000000;

struct Random(i64);

impl Random {
    fn below(&mut self, bound: i64) -> i64 {
        self.0 = self.0 * 48271 % 2147483647;
        self.0 % bound
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Edge {
    to: usize,
    cost: i64,
}

impl PartialOrd for Edge {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        self.cost.partial_cmp(&other.cost)
    }
}

struct Heap<T>(Vec<T>);

impl<T: PartialOrd> Heap<T> {
    fn push(&mut self, item: T) {
        let mut at = self.0.len();
        self.0.push(item);
        while at > 0 && self.0[at] < self.0[(at - 1) / 2] {
            self.0.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    }

    fn pop(&mut self) -> Option<T> {
        if self.0.is_empty() {
            return None;
        }
        let least = self.0.swap_remove(0);
        let mut at = 0;
        while 2 * at + 1 < self.0.len() {
            let mut child = 2 * at + 1;
            if child + 1 < self.0.len() && self.0[child + 1] < self.0[child] {
                child += 1;
            }
            if self.0[at] <= self.0[child] {
                break;
            }
            self.0.swap(at, child);
            at = child;
        }
        Some(least)
    }
}

fn total_distance(graph: &[Vec<Edge>], source: usize) -> i64 {
    let mut distances = vec![FAR; graph.len()];
    let mut heap = Heap(Vec::new());
    let mut total = 0;
    distances[source] = 0;
    heap.push(Edge { to: source, cost: 0 });
    while let Some(path) = heap.pop() {
        if path.cost > distances[path.to] {
            continue;
        }
        total += path.cost;
        for edge in &graph[path.to] {
            let cost = path.cost + edge.cost;
            if cost < distances[edge.to] {
                distances[edge.to] = cost;
                heap.push(Edge { to: edge.to, cost });
            }
        }
    }
    total
}

fn main() {
    let mut random = Random(18);
    for nodes in [200, 100000] {
        let mut graph = vec![Vec::new(); nodes as usize];
        for _ in 0..5 * nodes {
            let start = random.below(nodes) as usize;
            graph[start].push(Edge { to: random.below(nodes) as usize, cost: 1 + random.below(100) });
        }
        let total: i64 = (0..VISITS / nodes).map(|_| total_distance(&graph, random.below(nodes) as usize)).sum();
        println!("{nodes}: {total}");
    }
}
