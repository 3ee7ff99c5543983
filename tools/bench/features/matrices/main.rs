// Multiplies small and large matrices that are lists of rows.
struct Random(i64);

impl Random {
    fn below(&mut self, bound: i64) -> i64 {
        self.0 = self.0 * 48271 % 2147483647;
        self.0 % bound
    }
}

type Matrix = Vec<Vec<f64>>;

// Each row sums to one, so that powers neither grow nor vanish.
fn make_matrix(random: &mut Random, size: usize) -> Matrix {
    let mut rows = vec![vec![0.0; size]; size];
    for row in &mut rows {
        for _ in 0..256 {
            row[random.below(size as i64) as usize] += 1.0 / 256.0;
        }
    }
    rows
}

fn multiply(a: &Matrix, b: &Matrix) -> Matrix {
    let mut product = vec![vec![0.0; a.len()]; a.len()];
    for (sums, factors) in product.iter_mut().zip(a) {
        for (factor, row) in factors.iter().zip(b) {
            for (sum, value) in sums.iter_mut().zip(row) {
                *sum += factor * value;
            }
        }
    }
    product
}

fn main() {
    let mut random = Random(20);
    for (size, steps) in [(4, 600000), (300, 10)] {
        let step = make_matrix(&mut random, size);
        let mut power = step.clone();
        for _ in 0..steps {
            power = multiply(&power, &step);
        }
        println!("{size}: {}", (power[1][2] * 1e9) as i64);
    }
}
