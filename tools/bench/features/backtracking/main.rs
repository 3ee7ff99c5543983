// Places queens and permutes a list by recursion, undoing each step on the way back.
struct Board {
    columns: Vec<bool>,
    rising: Vec<bool>,
    falling: Vec<bool>,
}

fn mark(board: &mut Board, row: usize, column: usize, is_taken: bool) {
    board.columns[column] = is_taken;
    board.rising[row + column] = is_taken;
    board.falling[row + board.columns.len() - column] = is_taken;
}

fn count_queens(board: &mut Board, row: usize) -> i64 {
    let size = board.columns.len();
    if row == size {
        return 1;
    }
    let mut count = 0;
    for column in 0..size {
        if board.columns[column] || board.rising[row + column] || board.falling[row + size - column] {
            continue;
        }
        mark(board, row, column, true);
        count += count_queens(board, row + 1);
        mark(board, row, column, false);
    }
    count
}

// Counts the orders in which no two neighbours differ by one.
fn count_orders(items: &mut [i64], placed: usize) -> i64 {
    if placed == items.len() {
        return 1;
    }
    let mut count = 0;
    for i in placed..items.len() {
        items.swap(placed, i);
        let gap = if placed > 0 { items[placed] - items[placed - 1] } else { 0 };
        if gap != 1 && gap != -1 {
            count += count_orders(items, placed + 1);
        }
        items.swap(placed, i);
    }
    count
}

fn main() {
    for size in 8..=12 {
        let diagonals = vec![false; 2 * size];
        let mut board = Board { columns: vec![false; size], rising: diagonals.clone(), falling: diagonals };
        let mut items: Vec<i64> = (1..size as i64).collect();
        println!("{size}: {} {}", count_queens(&mut board, 0), count_orders(&mut items, 0));
    }
}
