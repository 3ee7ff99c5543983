// Evaluates postfix programs, some of them faulty: options, results, a stack and matching on strings.
const PROGRAMS: usize = 5000;
const ROUNDS: usize = 120;

struct Random(i64);

impl Random {
    fn below(&mut self, bound: i64) -> i64 {
        self.0 = self.0 * 48271 % 2147483647;
        self.0 % bound
    }
}

enum Fault<'a> {
    Underflow,
    DivisionByZero,
    Unknown(&'a str),
}

fn make_program(random: &mut Random) -> Vec<String> {
    let operators = ["add", "sub", "mul", "div"];
    let mut tokens = Vec::new();
    let mut depth = 0;
    for _ in 0..30 {
        if random.below(200) == 0 {
            tokens.push(if depth > 1 { "nop" } else { "add" }.to_string());
        } else if depth < 2 || random.below(2) == 0 {
            tokens.push(random.below(1000).to_string());
            depth += 1;
        } else {
            tokens.push(operators[random.below(4) as usize].to_string());
            depth -= 1;
        }
    }
    tokens
}

fn apply(operator: &str, a: i64, b: i64) -> Result<i64, Fault<'_>> {
    match operator {
        "add" => Ok(a + b),
        "sub" => Ok(a - b),
        "mul" => Ok(a * b % 10007),
        "div" => a.checked_div(b).ok_or(Fault::DivisionByZero),
        _ => Err(Fault::Unknown(operator)),
    }
}

fn evaluate(tokens: &[String]) -> Result<i64, Fault<'_>> {
    let mut stack = Vec::new();
    for token in tokens {
        if let Ok(number) = token.parse() {
            stack.push(number);
        } else {
            let b = stack.pop().ok_or(Fault::Underflow)?;
            let a = stack.pop().ok_or(Fault::Underflow)?;
            stack.push(apply(token, a, b)?);
        }
    }
    stack.pop().ok_or(Fault::Underflow)
}

fn main() {
    let mut random = Random(16);
    let programs: Vec<_> = (0..PROGRAMS).map(|_| make_program(&mut random)).collect();
    let (mut total, mut faults) = (0, 0);
    for _ in 0..ROUNDS {
        for program in &programs {
            match evaluate(program) {
                Ok(value) => total += value,
                Err(Fault::Unknown(word)) => faults += word.len(),
                Err(_) => faults += 1,
            }
        }
    }
    println!("total {total}, faults {faults}");
}
