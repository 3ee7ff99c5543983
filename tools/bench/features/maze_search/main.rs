// Searches small and large mazes breadth first: a queue of tuples and a grid of lists.
use std::collections::VecDeque;

const CELLS: i64 = 4000000;

struct Random(i64);

impl Random {
    fn below(&mut self, bound: i64) -> i64 {
        self.0 = self.0 * 48271 % 2147483647;
        self.0 % bound
    }
}

fn make_walls(random: &mut Random, size: i64) -> Vec<Vec<bool>> {
    (0..size).map(|y| (0..size).map(|x| x + y > 4 && random.below(4) == 0).collect()).collect()
}

fn total_distance(walls: &[Vec<bool>]) -> i64 {
    let size = walls.len();
    let mut distances = vec![vec![-1i64; size]; size];
    let mut frontier = VecDeque::from([(0usize, 0usize)]);
    let mut total = 0;
    distances[0][0] = 0;
    while let Some((x, y)) = frontier.pop_front() {
        total += distances[y][x];
        for (dx, dy) in [(1, 0), (0, 1), (-1, 0), (0, -1)] {
            let (nx, ny) = (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy));
            if nx >= size || ny >= size || walls[ny][nx] || distances[ny][nx] >= 0 {
                continue;
            }
            distances[ny][nx] = distances[y][x] + 1;
            frontier.push_back((nx, ny));
        }
    }
    total
}

fn main() {
    let mut random = Random(11);
    for size in [16, 1000] {
        let total: i64 = (0..CELLS / (size * size)).map(|_| total_distance(&make_walls(&mut random, size))).sum();
        println!("{size}: {total}");
    }
}
