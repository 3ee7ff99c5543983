// Updates fields deep inside structs that hold lists of structs that hold arrays.
const TICKS: usize = 2000;
const SIZE: i64 = 4096;

struct Random(i64);

impl Random {
    fn below(&mut self, bound: i64) -> i64 {
        self.0 = self.0 * 48271 % 2147483647;
        self.0 % bound
    }
}

#[derive(Clone, Copy)]
struct Vector {
    x: i64,
    y: i64,
}

struct Unit {
    at: Vector,
    speed: Vector,
    visits: [i64; 4],
}

struct Team {
    name: String,
    units: Vec<Unit>,
    score: i64,
}

struct World {
    teams: Vec<Team>,
}

fn make_world(mut random: Random) -> World {
    let mut teams = Vec::new();
    for t in 0..20 {
        let mut units = Vec::new();
        for _ in 0..5 + 100 * t {
            let at = Vector { x: random.below(SIZE), y: random.below(SIZE) };
            let speed = Vector { x: random.below(9) - 4, y: random.below(9) - 4 };
            units.push(Unit { at, speed, visits: [0; 4] });
        }
        teams.push(Team { name: format!("team {t}"), units, score: 0 });
    }
    World { teams }
}

fn moved(at: Vector, speed: Vector) -> Vector {
    Vector { x: at.x + speed.x, y: at.y + speed.y }
}

fn tick(world: &mut World) {
    for team in &mut world.teams {
        for unit in &mut team.units {
            let at = moved(unit.at, unit.speed);
            if at.x < 0 || at.x >= SIZE {
                unit.speed.x *= -1;
                team.score += 1;
            } else if at.y < 0 || at.y >= SIZE {
                unit.speed.y *= -1;
            } else {
                unit.at = at;
                unit.visits[(at.x * 4 / SIZE) as usize] += 1;
            }
        }
    }
}

fn main() {
    let mut world = make_world(Random(17));
    for _ in 0..TICKS {
        tick(&mut world);
    }
    let mut hash = 0;
    for team in &world.teams {
        hash += team.score + team.name.len() as i64;
        for unit in &team.units {
            hash = (hash * 31 + unit.at.y + unit.visits[1]) % 1000000007;
        }
    }
    println!("{hash}");
}
