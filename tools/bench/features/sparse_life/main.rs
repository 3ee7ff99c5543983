// Plays Life on an endless board: a set of cells, and a map of neighbour counts with struct keys.
use std::collections::{HashMap, HashSet};

struct Random(i64);

impl Random {
    fn below(&mut self, bound: i64) -> i64 {
        self.0 = self.0 * 48271 % 2147483647;
        self.0 % bound
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cell {
    x: i64,
    y: i64,
}

fn step(alive: &HashSet<Cell>) -> HashSet<Cell> {
    let mut neighbours: HashMap<Cell, i64> = HashMap::new();
    for cell in alive {
        for dy in -1..2 {
            for dx in -1..2 {
                if dx != 0 || dy != 0 {
                    *neighbours.entry(Cell { x: cell.x + dx, y: cell.y + dy }).or_insert(0) += 1;
                }
            }
        }
    }
    neighbours
        .into_iter()
        .filter(|(cell, count)| *count == 3 || (*count == 2 && alive.contains(cell)))
        .map(|(cell, _)| cell)
        .collect()
}

fn main() {
    let mut random = Random(12);
    for (size, steps) in [(40, 2000), (400, 20)] {
        let mut alive = HashSet::new();
        for _ in 0..size * size / 2 {
            alive.insert(Cell { x: random.below(size), y: random.below(size) });
        }
        let mut lives = 0;
        for _ in 0..steps {
            alive = step(&alive);
            lives += alive.len();
        }
        println!("{size}: {lives}");
    }
}
