//! Formulas whose names are holes.

use rustc_hash::FxHashMap;

use crate::explain;
use crate::formula::{Formula, Formulas, Logic, Node, Unary};
use crate::patterns::Pattern;
use crate::syntax::{Diagnostic, Scope};

/// The most operators and names that a template can have, written out.
pub const MAX_TEMPLATE_SIZE: usize = 400;

/// The catalogue's patterns over one, two and three propositions. Each hole also takes negations, so
/// absence stands for universality. A global pattern is written as its formula, which is shorter.
const CATALOGUE: [&[&str]; 3] = [
    &[
        "G p",
        "p",
        "F p",
        "G F p",
        "F G p",
        "G(p -> X !p)",
        "G(p -> X p)",
        "G(p -> X false)",
        "existence(p at most 1 times)",
    ],
    &[
        "G(p -> q)",
        "G(p -> X q)",
        "G(p -> F q)",
        "G(p -> F[0,1] q)",
        "G(p -> F[0,2] q)",
        "G(p -> F[0,3] q)",
        "G(p -> F[0,5] q)",
        "G(p -> F[0,10] q)",
        "G(p -> F[0,20] q)",
        "G(p -> F[0,50] q)",
        "precedence(q precedes p)",
        "precedence(q strictly precedes p)",
        "G(l -> G p)",
        "G(p -> X(!p W q))",
        "absence(p, before r)",
        "existence(p, before r)",
        "existence(p, after l)",
    ],
    &[
        "G(p & l -> q)",
        "G(p & l -> X q)",
        "absence(p, after l until r)",
        "absence(p, between l and r)",
        "existence(p, after l until r)",
        "existence(p, between l and r)",
        "precedence(q precedes p, after l)",
        "precedence(q precedes p, before r)",
        "response(q responds to p, after l)",
        "response(q responds to p, before r)",
    ],
];

/// A formula in which each name stands for any proposition, and different names for different ones.
#[derive(Clone, Debug)]
pub struct Template {
    pub(super) text: String,
    pub(super) formulas: Formulas,
    pub(super) root: Formula,
    /// Each name, and whether it stands only for the signal of that name.
    pub(super) holes: Vec<(Formula, bool)>,
    /// The pattern that it is, if it is one.
    pub(super) pattern: Option<Pattern<Formula>>,
    /// Whether a name also stands for negations.
    pub(super) negates: bool,
}

impl Template {
    /// Reads a template. If some names are in braces, the others stand only for the signals so named.
    pub fn read(text: &str) -> Result<Self, Vec<Diagnostic>> {
        let mut formulas = Formulas::new();
        let (root, patterns) = explain::read(
            &mut Scope::new(Logic::Ltl),
            &mut formulas,
            &text.replace(['{', '}'], " "),
        )?;
        let braced: Vec<&str> =
            text.split('{').skip(1).filter_map(|it| Some(it.split_once('}')?.0.trim())).collect();
        let refuse = |why: String| Err(Diagnostic::new((0..text.len()).into(), why).into());
        if formulas.size_up_to(root, MAX_TEMPLATE_SIZE + 1) > MAX_TEMPLATE_SIZE {
            return refuse(format!(
                "a template has at most {MAX_TEMPLATE_SIZE} operators and names"
            ));
        }
        let mut holes = Vec::new();
        for atom in formulas.atoms(&[root]) {
            let Node::Signal(signal) = formulas[atom] else {
                return refuse(
                    "a template has no comparisons; its names stand for them".to_owned(),
                );
            };
            holes.push((
                atom,
                !braced.is_empty() && !braced.contains(&&*formulas[signal].to_string()),
            ));
        }
        if holes.is_empty() {
            return refuse("this template has no names to fill in".to_owned());
        }
        let pattern = patterns.into_iter().find(|(formula, _)| *formula == root).map(|(_, it)| it);
        Ok(Self { text: text.trim().to_owned(), formulas, root, holes, pattern, negates: false })
    }

    /// Those with up to `arity` holes. On finite traces a next step need not come, and what holds
    /// "for ever" or "again and again" would speak of the last step alone. A deadline is tried only
    /// if it fits twice into the `longest` trace.
    pub(super) fn catalogue(arity: usize, logic: Logic, longest: u64) -> Vec<Self> {
        let texts = CATALOGUE.into_iter().take(arity).flatten().filter_map(|&text| match logic {
            Logic::Ltlf if text.contains("G F") || text.contains("F G") => None,
            Logic::Ltlf => Some(text.replace('X', "wX")),
            Logic::Ltl => (!text.contains("false")).then(|| text.to_owned()),
        });
        let read =
            |text: String| Self::read(&text).expect("the catalogue's templates are well formed");
        let fits = |it: &Self| 2 * u64::from(it.deadline()) < longest;
        texts.map(|text| Self { negates: true, ..read(text) }).filter(fits).collect()
    }

    /// One of the catalogue's over more signals has more ways to fit, and so needs more evidence and
    /// has a later say. A user's templates are all of the first tier.
    pub(super) fn tier(&self) -> usize {
        if self.negates { self.holes.len() - 1 } else { 0 }
    }

    /// The end of its longest interval, or 0.
    pub(super) fn deadline(&self) -> u32 {
        let parts = self.formulas.subformulas(&[self.root]).into_iter();
        parts.filter_map(|part| Some(self.formulas[part].window()?.high())).max().unwrap_or(0)
    }

    /// What must hold at every step, if it is a `G`.
    pub(super) fn body(&self) -> Option<Formula> {
        match self.formulas[self.root] {
            Node::Unary(Unary::Always, None, body) => Some(body),
            _ => None,
        }
    }

    /// Its formula, added to `formulas`, with a proposition of theirs for each hole.
    pub(super) fn instance(&self, formulas: &mut Formulas, fillings: &[Formula]) -> Formula {
        self.part(self.root, formulas, fillings)
    }

    pub(super) fn part(
        &self,
        part: Formula,
        formulas: &mut Formulas,
        fillings: &[Formula],
    ) -> Formula {
        let mut built: FxHashMap<_, _> =
            self.holes.iter().map(|it| it.0).zip(fillings.iter().copied()).collect();
        for formula in self.formulas.subformulas(&[part]) {
            let new = match self.formulas[formula] {
                Node::Signal(_) => continue,
                Node::Not(f) => formulas.negate(built[&f]),
                node => formulas.add(node.map_operands(|it| built[&it])),
            };
            built.insert(formula, new);
        }
        built[&part]
    }
}
