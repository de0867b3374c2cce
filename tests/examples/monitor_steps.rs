//! Times one step of compiled monitors: `cargo run --release --example monitor_steps`.
//!
//! With a number of rows, it prints the trace as CSV instead, for timing `monitor` and other tools.

use std::hint::black_box;
use std::io::{BufWriter, Write};
use std::time::Instant;

use ltl_core::monitor::{Observe, Specification};
use ltl_core::{Monitor, TableMonitor, Verdict};
use ltl_macros::ltl;

const ROWS: usize = 1 << 16;
const ROUNDS: usize = 200;

struct Row {
    a: [bool; 4],
    depth: u32,
}

ltl! {
    spec Response for Row {
        signal a: [bool; 4];
        require served: G(a[0] -> F a[1]);
    }

    spec Numeric for Row {
        signal a: [bool; 4];
        signal depth: 0..=7;
        require drains: G(depth > 5 & depth > prev(depth, 0) -> F[0,10] a[1]);
    }

    spec Four for Row {
        signal a: [bool; 4];
        require r0: G(a[0] -> F[0,10] a[1]);
        require r1: G(a[2] -> (a[3] | a[2]) U[0,8] a[1] | F[1,8] a[1]);
        require r2: G(a[3] -> F[2,10] a[1]);
        require r3: G !G[0,8](a[0] & !a[1]);
    }

    spec Wide for Row {
        signal a: [bool; 4];
        #[allow(undecided)]
        require served: G(a[0] -> F[0,100000] a[1]);
    }
}

/// Random, but for `a[1]` at every eighth step, so that no property is ever settled.
fn rows() -> impl Iterator<Item = Row> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0u64..).map(move |step| Row {
        a: [rng.bool(), rng.bool() || step.is_multiple_of(8), rng.bool(), rng.bool()],
        depth: rng.u32(..8),
    })
}

fn nanoseconds(rows: &[Row], mut step: impl FnMut(&Row) -> bool) -> f64 {
    let rounds = (0..ROUNDS).map(|_| {
        let started = Instant::now();
        assert!(black_box(rows).iter().all(&mut step));
        started.elapsed()
    });
    let mut rounds = Vec::from_iter(rounds);
    rounds.sort();
    rounds[ROUNDS / 2].as_secs_f64() * 1e9 / rows.len() as f64
}

fn monitor<S: Specification + Observe<Row>>(rows: &[Row]) -> f64 {
    let mut monitor = Monitor::<S>::new();
    let time = nanoseconds(rows, |row| monitor.step(row) == Verdict::Pending);
    monitor.abandon();
    time
}

fn both<S: Specification + Observe<Row>>(rows: &[Row]) {
    let mut table = TableMonitor::<S>::new();
    let bare = nanoseconds(rows, |row| table.step(row) == Ok(Verdict::Pending));
    println!("{:10} {:7.1} {bare:12.1}", S::PROPERTY.definition.name, monitor::<S>(rows));
}

fn main() -> std::io::Result<()> {
    if let Some(count) = std::env::args().nth(1) {
        let mut out = BufWriter::new(std::io::stdout().lock());
        out.write_all(b"# a0,a1,a2,a3\n")?;
        for row in rows().take(count.parse().expect("a number of rows")) {
            let [a, b, c, d] = row.a.map(|truth| b'0' + u8::from(truth));
            out.write_all(&[a, b',', b, b',', c, b',', d, b'\n'])?;
        }
        return out.flush();
    }
    let rows = Vec::from_iter(rows().take(ROWS));
    println!("ns a step  Monitor TableMonitor");
    both::<Response>(&rows);
    both::<Numeric>(&rows);
    both::<Four>(&rows);
    println!("{:10} {:7.1}", "Wide", monitor::<Wide>(&rows));
    Ok(())
}
