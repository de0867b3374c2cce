//! Ranks elements by the runs that touch them.

use std::collections::{BTreeMap, BTreeSet};

/// How suspect an element is, from the failing and passing runs that touch it (`ef`, `ep`) and
/// those that do not (`nf`, `np`).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Metric {
    /// `ef / sqrt((ef + nf)(ef + ep))`.
    #[default]
    Ochiai,
    /// The failing rate over the sum of the failing and passing rates.
    Tarantula,
    /// `(ef·np + nf·ep) / (ef·np + nf·ep + ef·ep + nf·np) / sqrt((ef + ep)(nf + np))`.
    Ewsr,
}

impl Metric {
    /// A quotient by zero counts as 0.
    pub fn score(self, ef: f64, ep: f64, nf: f64, np: f64) -> f64 {
        let ratio = |above: f64, below: f64| if below == 0.0 { 0.0 } else { above / below };
        match self {
            Self::Ochiai => ratio(ef, ((ef + nf) * (ef + ep)).sqrt()),
            Self::Tarantula => ratio(ratio(ef, ef + nf), ratio(ef, ef + nf) + ratio(ep, ep + np)),
            Self::Ewsr => {
                let crossed = ef * np + nf * ep;
                ratio(ratio(crossed, crossed + ef * ep + nf * np), ((ef + ep) * (nf + np)).sqrt())
            }
        }
    }
}

/// One test, path or trace.
#[derive(Clone, Debug)]
pub struct Run<E> {
    /// Whether it fails.
    pub has_failed: bool,
    /// The elements that it touches.
    pub touched: BTreeSet<E>,
    /// If it has been narrowed: those of them whose different outcome changes its verdict.
    pub critical: Option<BTreeSet<E>>,
}

/// A place in a ranking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Suspect<P> {
    /// What is suspected.
    pub place: P,
    /// From 1. Ties share their middle position.
    pub rank: f64,
    /// By the metric, and for narrowed runs as [`rank`] says.
    pub score: f64,
    /// How many failing runs count against it.
    pub failing: usize,
    /// How many passing runs speak for it.
    pub passing: usize,
}

/// How much it counts that failing runs only pass through an element, as they do where code is missing.
const PASSED_THROUGH: f64 = 0.8;
const SCALE: f64 = 1e12;

/// The places of the elements, each as suspect as its most suspect element.
///
/// Where failing runs are narrowed, an element has two scores: by the runs in which it is critical, and a
/// lesser one by all that touch it. One fault should explain many failures, so each is scaled by its share
/// of the failing runs. The greater counts, and the two as they were break ties.
pub fn rank<E: Ord, P: Ord + Clone>(
    runs: &[Run<E>],
    metric: Metric,
    place: impl Fn(&E) -> P,
) -> Vec<Suspect<P>> {
    // By element: narrowed or not, and then passing or failing.
    let (mut counts, mut totals) = (BTreeMap::<&E, [[usize; 2]; 2]>::new(), [0; 2]);
    for run in runs {
        let verdict = usize::from(run.has_failed);
        totals[verdict] += 1;
        for element in &run.touched {
            let is_critical = run.critical.as_ref().is_none_or(|all| all.contains(element));
            let [narrowed, touched] = counts.entry(element).or_default();
            narrowed[verdict] += usize::from(is_critical);
            touched[verdict] += 1;
        }
    }
    let plain = |[ep, ef]: [usize; 2]| {
        metric.score(ef as f64, ep as f64, (totals[1] - ef) as f64, (totals[0] - ep) as f64)
    };
    let is_narrowed = runs.iter().any(|run| run.has_failed && run.critical.is_some());
    let share = |[_, ef]: [usize; 2]| if is_narrowed { ef as f64 / totals[1] as f64 } else { 1.0 };
    let mut best = BTreeMap::<P, ([u64; 3], [usize; 2])>::new();
    for (element, [narrowed, touched]) in counts {
        let [first, second] = [narrowed, touched].map(|counts| plain(counts) * share(counts));
        let second = PASSED_THROUGH * second;
        // Rounded, so that scores that are equal on paper tie.
        let key = [first.max(second), plain(narrowed), plain(touched)];
        let key = key.map(|score| (score * SCALE).round() as u64);
        let entry = (key, if first >= second { narrowed } else { touched });
        let known = best.entry(place(element)).or_insert(entry);
        *known = entry.max(*known);
    }
    let (mut places, mut suspects) = (Vec::from_iter(best), Vec::new());
    places.sort_by_key(|&(_, (key, _))| std::cmp::Reverse(key));
    for tied in places.chunk_by(|one, other| one.1.0 == other.1.0) {
        let rank = suspects.len() as f64 + (tied.len() + 1) as f64 / 2.0;
        suspects.extend(tied.iter().map(|(place, (key, [passing, failing]))| Suspect {
            place: place.clone(),
            rank,
            score: key[0] as f64 / SCALE,
            failing: *failing,
            passing: *passing,
        }));
    }
    suspects
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(runs: &[(bool, &str, Option<&str>)]) -> String {
        let runs = Vec::from_iter(runs.iter().map(|&(has_failed, touched, critical)| Run {
            has_failed,
            touched: touched.chars().collect(),
            critical: critical.map(|it| it.chars().collect()),
        }));
        rank(&runs, Metric::Ochiai, |&it| it).iter().map(|suspect| suspect.place).collect()
    }

    #[test]
    fn a_critical_element_outranks_one_that_is_touched_as_often() {
        assert_eq!(order(&[(true, "ab", Some("b")), (false, "c", None)]), "bac");
    }

    #[test]
    fn a_branch_that_only_failing_runs_take_is_suspect_though_no_change_to_it_helps() {
        let passing = (false, "a", None);
        assert_eq!(order(&[(true, "ab", Some("a")), passing, passing]), "ba");
    }

    #[test]
    fn explaining_every_failure_outranks_explaining_half_of_them_well() {
        let [both, one] = ["ab", "b"].map(|it| (true, it, Some(it)));
        let passing = (false, "b", None);
        assert_eq!(order(&[both, one, passing, passing, passing]), "ba");
    }
}
