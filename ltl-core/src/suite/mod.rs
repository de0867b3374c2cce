//! Pattern suites: a generator of formulas, tested on the rows of a covering array.
//!
//! ```
//! use ltl_core::inquiry::Inquiry;
//! use ltl_core::suite::Suite;
//!
//! let suite = Suite::read("[suite]\npattern = 'absence'\nscope = 'before'").unwrap();
//! let report = suite.run(&suite.plan()?.rows, &Inquiry::new(None));
//! assert_eq!((report.rows.len(), report.causes.len()), (81, 0));
//! # Ok::<(), ltl_core::covering::Error>(())
//! ```

mod boundary;
mod file;
mod instance;
mod judge;
mod localise;
mod nearby;
mod space;
mod text;

use rayon::prelude::*;

pub use boundary::{Case, MAX_BOUND, MAX_PROPOSITIONS, boundary_cases};
pub use judge::{Fault, Mismatch, Tested};
pub use localise::Cause;
pub use nearby::nearby_cases;
pub use space::{Dimension, Selection, Space};

use crate::covering::{self, Row, Tuple};
use crate::formula::{Formulas, Logic};
use crate::inquiry::Inquiry;
use crate::syntax::{Scope, Span};
use text::Cases;

/// A suite file. `docs/suites.md` describes it.
#[derive(Clone, Debug)]
pub struct Suite {
    /// Its slots and their values.
    pub space: Space,
    /// How many slots' combinations are covered; `None` for every row.
    pub strength: Option<usize>,
    /// Which covering array is used.
    pub seed: u64,
    /// Whether the first array is used, and whether the second is.
    pub arrays: [bool; 2],
    /// Which traces its snapshot has; `None` if it has no snapshot.
    pub snapshot: Option<Detail>,
    /// Where the template is, or else the `[suite]` header.
    pub span: Span,
    logic: Logic,
    propositions: usize,
    selection: Option<Selection>,
    /// By slot and value: what stands for it in a template, unless it is a class.
    texts: Vec<Vec<String>>,
    /// With none, the catalogue's own formulas are tested.
    template: Option<Cases>,
    reference: Option<Cases>,
    parts: Vec<Cases>,
    /// Each trace's name, and whether it is allowed.
    examples: Vec<(String, bool, Cases)>,
    /// Whether each formula is also proved equivalent to what it should mean.
    prove: bool,
    /// The declared signals.
    declared: (Formulas, Scope),
}

/// Which traces of each row a snapshot has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// One that is accepted and one that is rejected.
    Examples,
    /// All.
    All,
}

/// The rows to test.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Verified to cover all that the strength asks for.
    pub rows: Vec<Row>,
    /// The combinations that no row can have, but for slots that a pattern or scope does not use.
    pub ruled_out: Vec<Tuple>,
}

/// What a suite found.
#[derive(Clone, Debug)]
pub struct Report {
    /// In the order given.
    pub rows: Vec<Tested>,
    /// Combinations of slot values that between them explain the failing rows.
    pub causes: Vec<Cause>,
}

impl Suite {
    /// The pairwise suite for a part of the catalogue.
    pub fn of(selection: Selection) -> Self {
        Self {
            space: selection.space(),
            strength: Some(2),
            seed: 0,
            arrays: [true, false],
            snapshot: None,
            span: Span::default(),
            logic: Logic::Ltl,
            propositions: selection.propositions,
            selection: Some(selection),
            texts: Vec::new(),
            template: None,
            reference: None,
            parts: Vec::new(),
            examples: Vec::new(),
            prove: false,
            declared: (Formulas::new(), Scope::new(Logic::Ltl)),
        }
    }

    /// The part of the catalogue that gives each row its meaning, if one does.
    pub fn selection(&self) -> Option<&Selection> {
        self.selection.as_ref()
    }

    /// Makes the covering arrays.
    pub fn plan(&self) -> Result<Plan, covering::Error> {
        let model = &self.space.model;
        let Some(strength) = self.strength else {
            return Ok(Plan { rows: model.rows()?, ruled_out: Vec::new() });
        };
        let first = covering::cover(model, strength, self.seed)?;
        let mut rows = if self.arrays[0] { first.rows.clone() } else { Vec::new() };
        if self.arrays[1] {
            rows.extend(covering::cover_again(model, strength, self.seed, &first)?.rows);
            rows.sort_unstable();
            rows.dedup();
        }
        let mut ruled_out = first.coverage.ruled_out;
        ruled_out
            .retain(|tuple| self.selection.as_ref().is_none_or(|it| !it.fills_unused_slot(tuple)));
        Ok(Plan { rows, ruled_out })
    }

    /// Tests `rows`, and further rows to find out what the failing ones have in common.
    pub fn run(&self, rows: &[Row], inquiry: &Inquiry) -> Report {
        let rows: Vec<Tested> = rows.par_iter().map(|row| self.test(row, inquiry)).collect();
        let known = rows.iter().filter_map(|tested| Some((tested.row.clone(), tested.fails()?)));
        let causes = localise::causes(&self.space, known, |row| self.test(row, inquiry).fails());
        Report { rows, causes }
    }

    /// The text of the snapshot, for a report in which no row fails.
    pub fn snapshot_of(&self, report: &Report) -> String {
        let strength = self.strength.map_or("every row".to_owned(), |it| format!("strength {it}"));
        let head = format!(
            "{} rows, {strength}. A step lists the signals that hold in it, or is `-`.",
            report.rows.len()
        );
        report.rows.iter().fold(head, |text, row| text + "\n\n" + &row.snapshot)
    }
}
