// Builds sets of eight and of many thousand integers, and takes their unions, intersections and differences.
use std::collections::HashSet;

const ELEMENTS: i64 = 1000000;

struct Random(i64);

impl Random {
    fn below(&mut self, bound: i64) -> i64 {
        self.0 = self.0 * 48271 % 2147483647;
        self.0 % bound
    }
}

fn draw(random: &mut Random, size: i64) -> HashSet<i64> {
    (0..size).map(|_| random.below(2 * size) * 4096).collect()
}

fn main() {
    let mut random = Random(13);
    for size in [8, 50000] {
        let (mut either, mut both, mut first_only) = (0, 0, 0);
        for _ in 0..ELEMENTS / size {
            let a = draw(&mut random, size);
            let b = draw(&mut random, size);
            either += (&a | &b).len();
            both += (&a & &b).len();
            first_only += (&a - &b).len();
        }
        println!("{size}: {either} {both} {first_only}");
    }
}
