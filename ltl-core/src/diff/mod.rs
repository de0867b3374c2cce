//! What a change to a spec means: which traces it newly allows, and which it newly forbids.
//!
//! A spec as a whole stands for the traces of its assumptions and requirements, within its types.
//! Versions with the same traces are told apart by "the assumptions imply the requirements".

mod merge;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::assurance::prover::{Answer, Effort, Prover};
use crate::assurance::{Budget, Bug, Evidence};
use crate::formula::{Domain, Formula, Formulas, Side};
use crate::solver::Limit;
use crate::spec::{Role, Spec};
use merge::Merged;

/// The result of [`diff`].
#[derive(Clone, Debug)]
pub struct Diff {
    /// The signals of both versions, which the traces are over.
    pub formulas: Formulas,
    /// The new spec against the old.
    pub whole: Comparison,
    /// The new spec's properties in order, and then those that are gone.
    pub properties: Vec<Change>,
    /// The signals whose types changed: the name, the old type and the new.
    pub retyped: Vec<(String, Domain, Domain)>,
    /// Empty unless this library has a bug.
    pub bugs: Vec<Bug>,
}

/// One property, in either version or both. They are paired by name, or else by formula.
#[derive(Clone, Debug)]
pub struct Change {
    /// Its index in the old spec.
    pub old: Option<usize>,
    /// Its index in the new spec.
    pub new: Option<usize>,
    /// Whether it is the same formula in both.
    pub is_same: bool,
    /// For a formula that both have. Example traces are not compared.
    pub comparison: Option<Comparison>,
}

/// A new version against an old one.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// A trace of the new version alone.
    pub newly_allowed: Option<Evidence>,
    /// A trace of the old version alone.
    pub newly_forbidden: Option<Evidence>,
    /// What kept one of those from being found or ruled out.
    pub limit: Option<Limit>,
}

/// What the new version is, beside the old.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// It has the same traces.
    Equivalent,
    /// It has only some of them.
    Stronger,
    /// It has them and more.
    Weaker,
    /// Each has traces that the other lacks.
    Incomparable,
    /// The budget ran out.
    Undecided,
}

impl Relation {
    /// In lower case.
    pub fn name(self) -> &'static str {
        ["equivalent", "stronger", "weaker", "incomparable", "undecided"][self as usize]
    }
}

impl Comparison {
    /// What the traces, and their confirmed absence, add up to.
    pub fn relation(&self) -> Relation {
        match (self.limit, &self.newly_allowed, &self.newly_forbidden) {
            (Some(_), ..) => Relation::Undecided,
            (_, None, None) => Relation::Equivalent,
            (_, None, Some(_)) => Relation::Stronger,
            (_, Some(_), None) => Relation::Weaker,
            (_, Some(_), Some(_)) => Relation::Incomparable,
        }
    }
}

/// Why two versions cannot be compared.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The logics differ.
    #[error("one version is about finite traces and the other about infinite ones")]
    Logic,
    /// The named signal changed between bool, enum and number, or to a range too unlike the old.
    #[error("the old and new types of `{0}` have no common ground")]
    Type(String),
    /// The named signal changed hands, so the same traces would ask something else of the system.
    #[error("`{0}` is an input in one version and an output in the other")]
    Side(String),
    /// Arithmetic over the old and new ranges together is not exact.
    #[error("over the old and new ranges together, {0}")]
    Arithmetic(#[from] crate::formula::TermError),
}

/// Compares each property of two versions of a spec, and the versions as wholes.
pub fn diff(old: &Spec, new: &Spec, budget: &Budget) -> Result<Diff, Error> {
    if old.logic != new.logic {
        return Err(Error::Logic);
    }
    let sides: FxHashMap<_, _> =
        old.formulas.signals().map(|(_, it)| (it.to_string(), it.side)).collect();
    for (_, signal) in new.formulas.signals() {
        let sides = [sides.get(&signal.to_string()).copied().unwrap_or(signal.side), signal.side];
        if sides[0] != sides[1] && !sides.contains(&Side::Neutral) {
            return Err(Error::Side(signal.to_string()));
        }
    }
    let Merged { formulas, versions, types, either_type, retyped } = Merged::new([old, new])?;
    let mut prover = Prover::new(formulas, new.logic, Vec::new(), budget.clone());
    let with = |role, side: usize| {
        let all = [old, new][side].properties.iter().zip(&versions[side]);
        Vec::from_iter(all.filter(|(it, _)| it.role == role).map(|(_, &formula)| formula))
    };
    let [old_whole, new_whole] = [0, 1].map(|side| {
        [with(Role::Assume, side), with(Role::Require, side), types[side].clone()].concat()
    });
    let mut whole = compare(&mut prover, &old_whole, &new_whole);
    if whole.relation() == Relation::Equivalent && with(Role::Assume, 0) != with(Role::Assume, 1) {
        // With the same traces, the version that assumes more asks less of the system.
        let [old_duty, new_duty] = [0, 1].map(|side| {
            let [assumed, required] =
                [Role::Assume, Role::Require].map(|role| prover.formulas.all(with(role, side)));
            [&[prover.formulas.implies(assumed, required)], &either_type[..]].concat()
        });
        whole = compare(&mut prover, &old_duty, &new_duty);
    }

    prover.effort = Effort::Tenth;
    let mut properties = pair(old, new, &versions);
    for change in &mut properties {
        let Some((before, after)) = change.old.zip(change.new) else { continue };
        let formulas = [versions[0][before], versions[1][after]];
        change.is_same = formulas[0] == formulas[1];
        if !old.properties[before].role.is_example() && !new.properties[after].role.is_example() {
            let [before, after] = formulas.map(|formula| [&[formula], &either_type[..]].concat());
            change.comparison = Some(compare(&mut prover, &before, &after));
        }
    }
    Ok(Diff { formulas: prover.formulas, whole, properties, retyped, bugs: prover.bugs })
}

fn pair(old: &Spec, new: &Spec, [before, after]: &[Vec<Formula>; 2]) -> Vec<Change> {
    let mut by_name: FxHashMap<&str, usize> =
        old.properties.iter().enumerate().map(|(at, property)| (&*property.name, at)).collect();
    let named: Vec<_> = new.properties.iter().map(|it| by_name.remove(&*it.name)).collect();
    let mut gone: Vec<usize> = by_name.into_values().collect();
    gone.sort_unstable();
    let change = |old, new| Change { old, new, is_same: false, comparison: None };
    let mut changes = Vec::new();
    for (at, named) in named.into_iter().enumerate() {
        let renamed = || Some(gone.remove(gone.iter().position(|&it| before[it] == after[at])?));
        changes.push(change(named.or_else(renamed), Some(at)));
    }
    changes.extend(gone.into_iter().map(|at| change(Some(at), None)));
    changes
}

fn compare(prover: &mut Prover, old: &[Formula], new: &[Formula]) -> Comparison {
    let allowed = only_in(prover, new, old, "newly allowed");
    let forbidden = only_in(prover, old, new, "newly forbidden");
    let limit = allowed.as_ref().err().or(forbidden.as_ref().err()).copied();
    Comparison {
        newly_allowed: allowed.ok().flatten(),
        newly_forbidden: forbidden.ok().flatten(),
        limit,
    }
}

/// A trace on which all of `holding` hold, and not all of `other`.
fn only_in(
    prover: &mut Prover,
    holding: &[Formula],
    other: &[Formula],
    caption: &str,
) -> Result<Option<Evidence>, Limit> {
    let shared: FxHashSet<&Formula> = holding.iter().collect();
    let given: Vec<(usize, Formula)> = holding.iter().copied().enumerate().collect();
    let mut limit = None;
    for &formula in other.iter().filter(|formula| !shared.contains(formula)) {
        let failure = prover.formulas.not(formula);
        match prover.decide(Some(failure), &given, prover.effort) {
            Answer::Unsat(_) => {}
            Answer::Unknown(reached) => limit = Some(reached),
            Answer::Sat(witness) => {
                let formulas = &prover.formulas;
                return Ok(Some(Evidence::new(
                    formulas,
                    holding,
                    failure,
                    &witness.trace,
                    caption,
                )));
            }
        }
    }
    limit.map_or(Ok(None), Err)
}
