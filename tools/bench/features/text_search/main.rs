// Searches, rewrites and walks lines of text, and one long text: substrings, case and characters.
const LINES: usize = 20000;
const ROUNDS: usize = 12;

struct Random(i64);

impl Random {
    fn below(&mut self, bound: i64) -> i64 {
        self.0 = self.0 * 48271 % 2147483647;
        self.0 % bound
    }
}

fn make_word(random: &mut Random, size: i64) -> String {
    (0..size).map(|_| b"etaoinshrdlu"[random.below(12) as usize] as char).collect()
}

fn make_line(random: &mut Random) -> String {
    let mut line = String::new();
    for _ in 0..10 {
        let size = 2 + random.below(6);
        line += &make_word(random, size);
        line.push(' ');
    }
    line
}

fn without_vowels(text: &str) -> String {
    text.chars().filter(|letter| !matches!(letter, 'a' | 'e' | 'o')).collect()
}

fn main() {
    let mut random = Random(14);
    let lines: Vec<String> = (0..LINES).map(|_| make_line(&mut random)).collect();
    let book = lines.join("\n");
    let (mut hits, mut bytes) = (0, 0);
    for _ in 0..ROUNDS {
        for _ in 0..10 {
            let short = make_word(&mut random, 3);
            hits += lines.iter().filter(|line| line.contains(&short)).count();
            hits += usize::from(book.contains(&make_word(&mut random, 6)));
        }
        let old = make_word(&mut random, 2);
        for line in &lines {
            let shouted = line.trim().replace(&old, "<...>").to_uppercase();
            if shouted.ends_with('E') {
                bytes += shouted.len();
            }
        }
        bytes += without_vowels(&book).len();
    }
    println!("{hits} hits, {bytes} bytes");
}
