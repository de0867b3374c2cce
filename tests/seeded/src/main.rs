//! Ranks the faulty line of each seeded fault that a spec catches.
//!
//!     cargo run --release -p ltlcheck-seeded [-- --held-out]
//!
//! Every third fault is left out unless `--held-out` is given, so that nothing is tuned on it.

mod advisory;
mod lift;
mod window;

use ltl_core::locate::{Line, Metric, Suspect};
use ltl_core::model::Model;
use ltl_core::monitor::{Observe, Specification};

const COUNTEREXAMPLES: usize = if cfg!(test) { 3 } else { 32 };
const FAULTS_EACH: usize = 24;

/// The faulty line's number, or those around an omitted one; its text; and the program with it.
type Version<Program> = (&'static [u32], &'static str, Program);

/// Whether the fault is held out, and its ranks: plain and narrowed, with many counterexamples and
/// then with one; and narrowed with many by the other two metrics.
type Ranks = (bool, [f64; 6]);

/// A line that no run touches comes after all those that some run does.
fn rank(suspects: &[Suspect<Line>], lines: &[u32]) -> f64 {
    let first = suspects.iter().find(|it| lines.contains(&it.place.1));
    first.map_or(suspects.len() as f64 + 1.0, |it| it.rank)
}

fn study<S: Specification + Observe<M::State>, M: Model>(
    name: &str,
    versions: &[Version<M>],
    task: fn(&M::Action) -> Option<usize>,
    with_held_out: bool,
) -> Vec<Ranks> {
    let checker = |model| M::checker(model).strong_fairness(task).state_limit(200_000);
    let _ = checker(&versions[0].2).assert::<S>();
    let caught =
        versions[1..].iter().filter(|it| !checker(&it.2).check::<S>().counterexamples.is_empty());
    let faults =
        caught.take(FAULTS_EACH).enumerate().map(|(number, fault)| (number % 3 == 2, fault));
    let ranks = faults.filter(|fault| with_held_out || !fault.0).map(
        |(is_held_out, (lines, text, model))| {
            let [many, one] = [COUNTEREXAMPLES, 1].map(|count| checker(model).spectrum::<S>(count));
            let ranks = [
                many.plain_lines(Metric::Ochiai),
                many.lines(Metric::Ochiai),
                one.plain_lines(Metric::Ochiai),
                one.lines(Metric::Ochiai),
                many.lines(Metric::Tarantula),
                many.lines(Metric::Ewsr),
            ]
            .map(|suspects| rank(&suspects, lines));
            let (mark, text) = (if is_held_out { " *" } else { "" }, text.replace('|', "\\|"));
            let line = Vec::from_iter(lines.iter().map(u32::to_string)).join(", ");
            println!(
                "| {name}:{line}{mark} | `{text}` | {} |",
                ranks.map(|it| it.to_string()).join(" | ")
            );
            (is_held_out, ranks)
        },
    );
    ranks.collect()
}

fn studies(with_held_out: bool) -> Vec<Ranks> {
    [
        study::<advisory::Spec, _>("advisory", advisory::VERSIONS, |_| None, with_held_out),
        study::<lift::Spec, _>("lift", lift::VERSIONS, lift::task, with_held_out),
        study::<window::Spec, _>("window", window::VERSIONS, window::task, with_held_out),
    ]
    .concat()
}

fn means<'a>(faults: impl Iterator<Item = &'a Ranks> + Clone) -> [f64; 6] {
    std::array::from_fn(|kind| {
        faults.clone().map(|it| it.1[kind]).sum::<f64>() / faults.clone().count() as f64
    })
}

fn main() {
    println!(
        "| Line | With the fault | Plain | Narrowed | Plain, one | Narrowed, one | Tarantula | EWSR |"
    );
    println!("{}|", "|---".repeat(8));
    let all = studies(std::env::args().any(|argument| argument == "--held-out"));
    for (name, kinds) in
        [("tuned on", &[false][..]), ("held out", &[true]), ("all", &[false, true])]
    {
        let faults = all.iter().filter(|fault| kinds.contains(&fault.0));
        let shown = means(faults.clone()).map(|mean| format!("{mean:.1}")).join(" | ");
        if let count @ 1.. = faults.count() {
            println!("| mean, {name} | {count} faults | {shown} |");
        }
    }
}

#[test]
fn narrowing_ranks_seeded_faults_higher() {
    let faults = studies(false);
    let [plain, narrowed, ..] = means(faults.iter());
    assert!(faults.len() >= 4 && narrowed < plain, "{faults:?}");
}
