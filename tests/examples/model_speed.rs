//! Times the model checker, and stateright on the same model.
//!
//!     cargo run --release --example model_speed -- MODE SIZE THREADS
//!
//! `ours`, `bfs` and `dfs` check an invariant of SIZE dining philosophers, the last two with
//! stateright. `ours-heap`, `bfs-heap` and `dfs-heap` do so for a pipeline of SIZE queues, whose states
//! own memory. `live` checks that a philosopher is fed, under strong fairness, and `progress` that
//! someone eats again and again, with none. `promela` prints the last for SPIN.

use std::time::Instant;

use ltl_core::model::{Model as _, Stateright};
use ltl_core::monitor::{Observe, Specification};
use ltl_macros::ltl;
use ltlcheck_tests::models::philosophers::{Doing, Exclusive, Fed, State, Table};
use stateright::{Checker, Model, Property};

/// Items of two kinds move through queues of two places each.
#[derive(Clone)]
struct Pipeline(usize);

type Queues = Vec<Vec<u8>>;

impl Model for Pipeline {
    type State = Queues;
    type Action = (usize, u8);

    fn init_states(&self) -> Vec<Queues> {
        vec![vec![Vec::new(); self.0]]
    }

    fn actions(&self, queues: &Queues, actions: &mut Vec<(usize, u8)>) {
        actions.extend([(0, 0), (0, 1)]);
        actions.extend((0..self.0).filter_map(|from| Some((from + 1, *queues[from].first()?))));
        actions.retain(|&(to, _)| queues.get(to).is_none_or(|queue| queue.len() < 2));
    }

    fn next_state(&self, queues: &Queues, (to, item): (usize, u8)) -> Option<Queues> {
        let mut next = queues.clone();
        to.checked_sub(1).inspect(|&from| _ = next[from].remove(0));
        next.get_mut(to).into_iter().for_each(|queue| queue.push(item));
        Some(next)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::always("bounded", |_, queues: &Queues| queues[0].len() <= 2)]
    }
}

ltl! {
    spec Bounded for Queues {
        signal overflows: bool = |queues| queues[0].len() > 2;
        require bounded: G !overflows;
    }

    spec Progress for State {
        signal eats: bool = |all| all.contains(&Doing::Eating);
        require progress: G F eats;
    }
}

fn ours<S: Specification + Observe<M::State>, M: ltl_core::model::Model>(
    checker: ltl_core::model::Checker<'_, M>,
) -> u64 {
    let report = checker.assert::<S>();
    print!("{:.1} bytes a state, ", report.bytes as f64 / report.states as f64);
    report.states
}

fn theirs<M: Model<State: Clone + PartialEq, Action: Clone + PartialEq>>(
    checker: impl Checker<M>,
) -> u64 {
    let checker = checker.join();
    assert!(checker.discoveries().is_empty());
    checker.unique_state_count() as u64
}

fn promela(diners: usize) {
    println!("byte doing[{diners}]; bool taken[{diners}];");
    for seat in 0..diners {
        let [first, second] = if seat + 1 == diners { [0, seat] } else { [seat, seat + 1] };
        let own = format!("doing[{seat}]");
        println!(
            "active proctype p{seat}() {{ do
            :: d_step {{ {own} == 0 -> {own} = 1 }}
            :: d_step {{ {own} == 1 && !taken[{first}] -> taken[{first}] = 1; {own} = 2 }}
            :: d_step {{ {own} == 2 && !taken[{second}] -> taken[{second}] = 1; {own} = 3 }}
            :: d_step {{ {own} == 3 -> taken[{first}] = 0; taken[{second}] = 0; {own} = 0 }}
            od }}"
        );
    }
    let eats = Vec::from_iter((0..diners).map(|seat| format!("doing[{seat}] == 3")));
    println!("ltl progress {{ [] <> ({}) }}", eats.join(" || "));
}

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [size, threads] = [1, 2].map(|place| arguments[place].parse().expect("MODE SIZE THREADS"));
    let (table, started) = (Table { diners: size, has_left_hander: true }, Instant::now());
    let (diners, pipeline) = (Stateright(table), Stateright(Pipeline(size)));
    let states = match &*arguments[0] {
        "ours" => ours::<Exclusive, _>(diners.checker().threads(threads)),
        "live" => {
            ours::<Fed, _>(diners.checker().threads(threads).strong_fairness(|&seat| Some(seat)))
        }
        "progress" => ours::<Progress, _>(diners.checker().threads(threads)),
        "ours-heap" => ours::<Bounded, _>(pipeline.checker().threads(threads)),
        "bfs" => theirs(table.checker().threads(threads).spawn_bfs()),
        "dfs" => theirs(table.checker().threads(threads).spawn_dfs()),
        "bfs-heap" => theirs(Pipeline(size).checker().threads(threads).spawn_bfs()),
        "dfs-heap" => theirs(Pipeline(size).checker().threads(threads).spawn_dfs()),
        "promela" => return promela(size),
        other => panic!("there is no mode `{other}`"),
    };
    println!("{states} states in {:.2} s", started.elapsed().as_secs_f64());
}
