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
    /// By the metric.
    pub score: f64,
    /// How many failing runs count against it.
    pub failing: usize,
    /// How many passing runs speak for it.
    pub passing: usize,
}

/// The places of the elements, each as suspect as its most suspect element.
///
/// One fault should explain many failures, so narrowed runs are narrowed further together: each keeps
/// only those of its places that explain about as many as its best does. The scores of the runs as
/// narrowed alone, and then as not narrowed, break ties.
pub fn rank<E: Ord, P: Ord + Clone>(
    runs: &[Run<E>],
    metric: Metric,
    place: impl Fn(&E) -> P,
) -> Vec<Suspect<P>> {
    let mut explained = BTreeMap::<P, usize>::new();
    for critical in runs.iter().filter(|run| run.has_failed).filter_map(|run| run.critical.as_ref())
    {
        let places = BTreeSet::from_iter(critical.iter().map(&place));
        places.into_iter().for_each(|place| *explained.entry(place).or_default() += 1);
    }
    let explains = |element: &E| explained.get(&place(element)).copied().unwrap_or(0);
    // By element: narrowed together, alone or not at all, and then passing or failing.
    let (mut counts, mut totals) = (BTreeMap::<&E, [[usize; 2]; 3]>::new(), [0; 2]);
    for run in runs {
        let verdict = usize::from(run.has_failed);
        totals[verdict] += 1;
        let most = run.critical.iter().flatten().filter(|_| run.has_failed).map(explains).max();
        for element in &run.touched {
            let is_critical = run.critical.as_ref().is_none_or(|all| all.contains(element));
            let is_best = is_critical && most.is_none_or(|most| 10 * explains(element) >= 9 * most);
            let kinds =
                counts.entry(element).or_default().iter_mut().zip([is_best, is_critical, true]);
            kinds.for_each(|(count, is_in)| count[verdict] += usize::from(is_in));
        }
    }
    let score = |[ep, ef]: [usize; 2]| {
        metric.score(ef as f64, ep as f64, (totals[1] - ef) as f64, (totals[0] - ep) as f64)
    };
    let mut best = BTreeMap::<P, ([u64; 3], [[usize; 2]; 3])>::new();
    for (element, counts) in counts {
        // Rounded, so that scores that are equal on paper tie.
        let key = counts.map(|counts| (score(counts) * 1e12).round() as u64);
        let known = best.entry(place(element)).or_insert((key, counts));
        *known = (*known).max((key, counts));
    }
    let (mut places, mut suspects) = (Vec::from_iter(best), Vec::new());
    places.sort_by_key(|&(_, (key, _))| std::cmp::Reverse(key));
    for tied in places.chunk_by(|one, other| one.1.0 == other.1.0) {
        let rank = suspects.len() as f64 + (tied.len() + 1) as f64 / 2.0;
        suspects.extend(tied.iter().map(|(place, (_, counts))| Suspect {
            place: place.clone(),
            rank,
            score: score(counts[0]),
            failing: counts[1][1],
            passing: counts[1][0],
        }));
    }
    suspects
}
