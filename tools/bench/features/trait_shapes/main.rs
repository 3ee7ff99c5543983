// Calls methods of a trait on a mixed list of objects, and replaces some of them in each round.
const VISITS: i64 = 12000000;

struct Random(i64);

impl Random {
    fn below(&mut self, bound: i64) -> i64 {
        self.0 = self.0 * 48271 % 2147483647;
        self.0 % bound
    }
}

trait Shape {
    fn area(&self) -> i64;
    fn covers(&self, x: i64, y: i64) -> bool;
    fn grown(&self) -> Box<dyn Shape>;
}

struct Square(i64);
struct Strip(i64, i64);
struct Disc(i64);

impl Shape for Square {
    fn area(&self) -> i64 {
        self.0 * self.0
    }
    fn covers(&self, x: i64, y: i64) -> bool {
        x < self.0 && y < self.0
    }
    fn grown(&self) -> Box<dyn Shape> {
        Box::new(Strip(self.0 + 1, self.0))
    }
}

impl Shape for Strip {
    fn area(&self) -> i64 {
        self.0 * self.1
    }
    fn covers(&self, x: i64, y: i64) -> bool {
        x < self.0 && y < self.1
    }
    fn grown(&self) -> Box<dyn Shape> {
        Box::new(Disc((self.0 + self.1) / 2))
    }
}

impl Shape for Disc {
    fn area(&self) -> i64 {
        self.0 * self.0 * 355 / 113
    }
    fn covers(&self, x: i64, y: i64) -> bool {
        x * x + y * y < self.0 * self.0
    }
    fn grown(&self) -> Box<dyn Shape> {
        Box::new(Square(self.0 % 100 + 1))
    }
}

fn main() {
    let mut random = Random(15);
    for count in [100, 100000] {
        let mut shapes: Vec<Box<dyn Shape>> = Vec::new();
        for _ in 0..count {
            shapes.push(Box::new(Square(random.below(100))));
        }
        let mut total = 0;
        for _ in 0..VISITS / count {
            for _ in 0..count / 10 {
                let at = random.below(count) as usize;
                shapes[at] = shapes[at].grown();
            }
            let (x, y) = (random.below(100), random.below(100));
            total += shapes.iter().filter(|shape| shape.covers(x, y)).map(|shape| shape.area()).sum::<i64>();
        }
        println!("{count}: {total}");
    }
}
