//! Runs `conflicts` and `repair` on the corpus's goal models, and compares the repairs with people's.
//!
//! `cargo run --release -p ltl-core --features full --example repair_study -- target/corpus/conflicts [SEARCH]...`
//!
//! A spec counts as repaired if some repair meets all its published conditions and drops nothing.
//! The variable `SEED` sets the seed.

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs};

use ltl_core::conflicts::conflicts;
use ltl_core::formula::{Formula, Formulas};
use ltl_core::inquiry::Inquiry;
use ltl_core::repair::{Kind, Options, Repair, Report, Search, repair};
use ltl_core::solver::{self, Query, Verdict};
use ltl_core::spec::{Role, Spec};
use ltl_core::syntax::{Syntax, print};
use serde_json::Value;

const TIME: Duration = Duration::from_secs(10);

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let directory = arguments.next().ok_or("give the corpus's `conflicts` directory")?;
    let names: Vec<String> = arguments.collect();
    let seed = env::var("SEED").map_or(Ok(0), |seed| seed.parse())?;
    let fixes: Value =
        serde_json::from_str(&fs::read_to_string(Path::new(&directory).join("repairs.json"))?)?;
    let mut specs = Vec::new();
    for entry in fs::read_dir(&directory)? {
        let path = entry?.path();
        if path.extension().is_some_and(|it| it == "toml") {
            let (name, source) = (
                path.file_stem().unwrap_or_default().to_string_lossy(),
                fs::read_to_string(&path)?,
            );
            specs.push((
                Spec::from_toml(&name, &source).map_err(|errors| errors[0].to_string())?,
                source,
            ));
        }
    }
    specs.sort_by(|a, b| a.0.name.cmp(&b.0.name));

    for (spec, _) in specs.iter().filter(|_| names.is_empty()) {
        let started = Instant::now();
        let report = conflicts(spec, seed, &Inquiry::new(Some(TIME)))?;
        let first = report
            .conflicts
            .first()
            .map(|it| format!("{:?} {}", it.kind, print(&report.formulas, it.condition)));
        let (seconds, found) = (started.elapsed().as_secs_f64(), report.conflicts.len());
        println!(
            "{:<24} {seconds:5.2} s {found:3} conditions  {}",
            spec.name,
            first.unwrap_or_default()
        );
    }
    for search in Search::ALL.into_iter().filter(|it| {
        names.iter().any(|name| name == it.name()) || (names.is_empty() && *it == Search::Directed)
    }) {
        let (mut repaired, mut matched, mut similarity, mut slowest, mut total) =
            (0, 0, [0.0; 2], 0.0_f64, 0.0);
        for (spec, source) in &specs {
            let started = Instant::now();
            let mut report = repair(
                spec,
                source,
                &[],
                &Options { search, seed, ..Options::default() },
                &Inquiry::new(Some(TIME)),
            )?;
            let seconds = started.elapsed().as_secs_f64();
            (slowest, total) = (slowest.max(seconds), total + seconds);
            let whole =
                report.repairs.iter().filter(|it| it.unmet.is_empty() && it.kind != Kind::Drop);
            let merit = |it: &&Repair| it.score.merit();
            let best = whole
                .clone()
                .max_by(|a, b| merit(a).total_cmp(&merit(b)))
                .map(|it| [it.score.syntactic, it.score.semantic]);
            let (count, [syntactic, semantic]) = (whole.count(), best.unwrap_or_default());
            repaired += usize::from(best.is_some());
            similarity = [similarity[0] + syntactic, similarity[1] + semantic];
            let people =
                fixes[&spec.name].as_array().map(|fixes| rank_of_fix(spec, &mut report, fixes));
            matched += usize::from(people.flatten().is_some());
            let people = people.map(|rank| {
                rank.map_or("not people's".to_owned(), |it| format!("people's is no. {it}"))
            });
            println!(
                "{:<24} {seconds:5.2} s {count:3} repairs of {:3}, best {syntactic:.2} {semantic:.2}  {}",
                spec.name,
                report.repairs.len(),
                people.unwrap_or_default(),
            );
        }
        let [syntactic, semantic] = similarity.map(|sum| sum / specs.len() as f64);
        println!(
            "{}: {repaired} of {} repaired, {matched} as people did, mean best similarity {syntactic:.3} and {semantic:.3}, {total:.1} s in all, slowest {slowest:.2} s",
            search.name(),
            specs.len(),
        );
    }
    Ok(())
}

/// The number of the first repair whose requirements together are equivalent to those of one of `fixes`.
fn rank_of_fix(spec: &Spec, report: &mut Report, fixes: &[Value]) -> Option<usize> {
    let (Report { formulas, repairs, .. }, mut scope) = (report, spec.scope.clone());
    let mut read = |fix: &Value| {
        let texts = fix["require"].as_array()?.iter();
        let parts: Option<Vec<Formula>> =
            texts.map(|it| scope.formula(formulas, it.as_str()?, Syntax::Native).ok()).collect();
        Some(formulas.all(parts?))
    };
    let fixes: Vec<Formula> = fixes.iter().filter_map(&mut read).collect();
    let is_a_fix = |repair: &Repair| {
        let required = spec.properties.iter().enumerate().filter(|it| it.1.role == Role::Require);
        let ours = formulas.all(required.filter_map(|(at, property)| {
            let change = repair.changes.iter().find(|it| it.property == at);
            change.map_or(Some(property.formula), |it| it.new.as_ref().map(|new| new.1))
        }));
        fixes.iter().any(|&fix| are_equivalent(formulas, spec, ours, fix))
    };
    repairs.iter().position(is_a_fix).map(|at| at + 1)
}

fn are_equivalent(formulas: &mut Formulas, spec: &Spec, f: Formula, g: Formula) -> bool {
    let same = formulas.iff(f, g);
    let conjuncts = &[formulas.not(same)];
    let outcome = solver::solve(
        Query { formulas, conjuncts, logic: spec.logic },
        &solver::Options::default(),
    );
    matches!(outcome.verdict, Verdict::Unsat(_))
}
