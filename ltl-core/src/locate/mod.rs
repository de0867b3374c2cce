//! Fault localisation, after Bekkouche, who combined model checking with test spectra.
//!
//! Elements are ranked by how their presence in runs goes with failure. First each failing run is
//! narrowed to the elements whose different outcome would have avoided its failure, which is found by
//! running it again with that outcome changed. The elements are the sites of `#[traced]` code here,
//! and the subformulas of a spec in [`subformulas`].

#[doc(hidden)]
pub mod probe;
mod rank;
mod record;
#[cfg(feature = "full")]
mod subformulas;

use std::collections::{BTreeMap, BTreeSet};

use probe::{Change, Element, Visit};
pub use rank::{Metric, Run, Suspect, rank};
pub use record::{CHANGE_VARIABLE, RECORD_VARIABLE, Recording};
#[cfg(feature = "model")]
pub(crate) use record::{is_recording, record};
#[cfg(feature = "full")]
pub use subformulas::{Subformula, Unranked, subformulas};

/// What some runs touch in `#[traced]` code.
#[derive(Clone, Debug, Default)]
pub struct Spectrum {
    /// The runs.
    pub runs: Vec<Run<Element>>,
}

/// A file, as `file!()` names it, and a line in it.
pub type Line = (&'static str, u32);

impl Spectrum {
    /// The lines that some run touches, the most suspect first.
    pub fn lines(&self, metric: Metric) -> Vec<Suspect<Line>> {
        rank(&self.runs, metric, |element| (element.site.file, element.site.line))
    }

    /// The same from line coverage alone, with no narrowing.
    pub fn plain_lines(&self, metric: Metric) -> Vec<Suspect<Line>> {
        let plain = self.runs.iter().map(|run| {
            let touched = run.touched.iter().map(|element| (element.site.file, element.site.line));
            Run { has_failed: run.has_failed, touched: touched.collect(), critical: None }
        });
        rank(&Vec::from_iter(plain), metric, |&line| line)
    }
}

/// The elements among the `visits` of a failing run for which some change `avoids` the failure.
///
/// Each is changed at all its visits, and then at single ones, from the last and up to `most`.
pub fn narrow(
    visits: &[Visit],
    most: usize,
    mut avoids: impl FnMut(Change) -> bool,
) -> BTreeSet<Element> {
    const MOST_VISITS: usize = 24;
    let mut counts = BTreeMap::<Visit, u32>::new();
    visits.iter().for_each(|&visit| *counts.entry(visit).or_default() += 1);
    let critical = counts.into_iter().filter(|&(Visit { element, ways }, count)| {
        let single = (0..count).rev().take(if count > 1 { most.min(MOST_VISITS) } else { 0 });
        let mut visits = [None].into_iter().chain(single.map(Some));
        // Where no other outcome can be tried, none can be ruled out.
        ways == 0 || visits.any(|visit| (0..ways).any(|way| avoids(Change { element, visit, way })))
    });
    probe::elements(&Vec::from_iter(critical.map(|(visit, _)| visit)))
}
