//! Formulas for the solvers: from the grammar, or from the border that a repair search explores.

use std::collections::BTreeSet;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::{Generator, LOT, Options};
use crate::batch::pick;
use crate::conflicts::conflicts;
use crate::formula::{Binary, Connective, Formula, Formulas, Interval, Logic, Node, Shift, Unary};
use crate::generate::Random;
use crate::inquiry::Inquiry;
use crate::repair::{self, Search};
use crate::spec::Spec;
use crate::syntax::print;

/// The names that [`operators`] gives.
pub const OPERATORS: [&str; 25] = [
    "true",
    "false",
    "!",
    "&",
    "|",
    "^",
    "->",
    "<->",
    "X",
    "wX",
    "Y",
    "Z",
    "F",
    "G",
    "O",
    "H",
    "U",
    "R",
    "W",
    "M",
    "S",
    "T",
    "past",
    "bounded",
    "comparisons",
];

/// The operators in `formula`, and `past`, `bounded` and `comparisons` if it has any such.
pub fn operators(formulas: &Formulas, formula: Formula) -> BTreeSet<&'static str> {
    let mut found = BTreeSet::new();
    for subformula in formulas.subformulas(&[formula]) {
        let (name, is_bounded) = match formulas[subformula] {
            Node::Signal(_) => continue,
            Node::Const(truth) => (if truth { "true" } else { "false" }, false),
            Node::Compare(..) => ("comparisons", false),
            Node::Not(_) => ("!", false),
            Node::Connective(op, ..) => (["&", "|", "^", "->", "<->"][op as usize], false),
            Node::Shift(op, steps, _) => (["X", "wX", "Y", "Z"][op as usize], steps != 1),
            Node::Unary(op, window, _) => (["F", "G", "O", "H"][op as usize], window.is_some()),
            Node::Binary(op, window, ..) => {
                (["U", "R", "W", "M", "S", "T"][op as usize], window.is_some())
            }
        };
        found.insert(name);
        found.extend(is_bounded.then_some("bounded"));
        found.extend(["Y", "Z", "O", "H", "S", "T"].contains(&name).then_some("past"));
    }
    found
}

/// Some formulas from one seed.
pub(super) struct Lot {
    pub formulas: Formulas,
    pub roots: Vec<Formula>,
    pub logic: Logic,
}

pub(super) fn lot(number: u64, specs: &[(&Spec, &str)], options: &Options) -> Lot {
    let mut rng = Rng::with_seed(
        Rng::with_seed(options.seed).u64(..) ^ number.wrapping_mul(0x9E37_79B9_7F4A_7C15),
    );
    let logic = options.logic.unwrap_or(if number / 2 % 3 == 2 { Logic::Ltlf } else { Logic::Ltl });
    let at_border = match options.generator {
        Generator::Both => number % 2 == 1,
        generator => generator == Generator::Border,
    };
    for _ in (0..8).filter(|_| at_border) {
        let found = match specs {
            [] => Grammar::new(&mut rng)
                .spec(logic)
                .and_then(|(spec, source)| border(&spec, &source, rng.u64(..))),
            _ => {
                let (spec, source) = pick(&mut rng, specs);
                border(spec, source, rng.u64(..))
            }
        };
        if let Some(lot) = found.filter(|lot| !lot.roots.is_empty()) {
            return lot;
        }
    }
    let mut grammar = Grammar::new(&mut rng);
    let roots = (0..LOT).map(|_| grammar.conjunction()).collect();
    Lot { formulas: grammar.formulas, roots, logic }
}

/// A spec that needs no repair gets its own conflicts to resolve.
fn border(spec: &Spec, source: &str, seed: u64) -> Option<Lot> {
    let inquiry = &Inquiry::new(None);
    let options = &repair::Options { search: Search::Nsga3, seed, evaluations: 2 * LOT };
    let (formulas, mut roots) = match repair::border(spec, source, &[], options, inquiry) {
        Err(repair::Error::NothingToRepair) => {
            let report = conflicts(spec, seed, inquiry).ok()?;
            let conditions: Vec<Formula> = report.conflicts.iter().map(|it| it.condition).collect();
            let spec = Spec { formulas: report.formulas, ..spec.clone() };
            repair::border(&spec, source, &conditions, options, inquiry).ok()?
        }
        found => found.ok()?,
    };
    roots.drain(..roots.len().saturating_sub(2 * LOT));
    Some(Lot { formulas, roots, logic: spec.logic })
}

struct Grammar {
    rng: Rng,
    formulas: Formulas,
    atoms: Vec<Formula>,
    /// Whether the current formula can look back, and can have bounds. Many solvers take neither.
    past: bool,
    bounded: bool,
}

impl Grammar {
    fn new(rng: &mut Rng) -> Self {
        let mut formulas = Formulas::new();
        let atoms = ["a", "b", "c", "d"].map(|name| formulas.new_atom(name)).to_vec();
        Self { rng: rng.fork(), formulas, atoms, past: false, bounded: false }
    }

    fn restyle(&mut self) -> usize {
        (self.past, self.bounded) = (self.rng.bool(), self.rng.u32(..4) == 0);
        self.rng.u32(1..=4) as usize
    }

    /// Of a few formulas over few atoms, so that many are unsatisfiable.
    fn conjunction(&mut self) -> Formula {
        let atoms = self.restyle();
        if self.rng.u32(..8) == 0 {
            let part = self.part(atoms);
            return differs_from_dual(&mut self.formulas, part);
        }
        if self.rng.u32(..32) == 0 {
            return self.timetable(atoms);
        }
        let parts: Vec<Formula> = (0..self.rng.u32(1..=4)).map(|_| self.part(atoms)).collect();
        self.formulas.all(parts)
    }

    /// Atoms that must each recur in time, most of which exclude each other.
    fn timetable(&mut self, atoms: usize) -> Formula {
        let Self { rng, formulas, .. } = self;
        let mut rules = Vec::new();
        for (at, &atom) in self.atoms[..atoms].iter().enumerate() {
            rules.push(formulas.add(Node::Unary(
                Unary::Eventually,
                Interval::new(0, rng.u32(1..5)),
                atom,
            )));
            for &other in self.atoms[..at].iter().filter(|_| rng.u32(..8) > 0) {
                let both = formulas.and(atom, other);
                rules.push(formulas.not(both));
            }
        }
        let rules = formulas.all(rules);
        formulas.always(rules)
    }

    fn part(&mut self, atoms: usize) -> Formula {
        let size = self.rng.u32(2..=9);
        let part = self.formula(size, atoms);
        if self.rng.u32(..3) == 0 { self.formulas.always(part) } else { part }
    }

    /// Requirements, and a condition that violates one or another of them.
    fn spec(mut self, logic: Logic) -> Option<(Spec, String)> {
        let atoms = self.restyle().max(2);
        let mut source =
            format!("logic = '{}'\n", if logic == Logic::Ltl { "ltl" } else { "ltlf" });
        let mut breaches = Vec::new();
        for name in ["first", "second"] {
            let (requirement, occasion) = (self.part(atoms), self.formula(3, atoms));
            source += &format!("require.{name} = '{}'\n", print(&self.formulas, requirement));
            let broken = self.formulas.not(requirement);
            breaches.push(self.formulas.and(broken, occasion));
        }
        breaches.truncate(self.rng.u32(1..=2) as usize);
        let condition = self.formulas.any(breaches);
        source += &format!("possible.condition = '{}'\n", print(&self.formulas, condition));
        Some((Spec::from_toml("made_up", &source).ok()?, source))
    }

    /// With `size` nodes, over the first few atoms, and with some constants and bounds.
    fn formula(&mut self, size: u32, atoms: usize) -> Formula {
        let past = if self.past { 0.4 } else { 0.0 };
        let shape = Random {
            length: size as usize,
            atoms: 12,
            past,
            logic: Logic::Ltlf,
            ..Random::default()
        };
        let (drawn, root) = shape.formula(self.rng.u64(..));
        let mut built = FxHashMap::default();
        for formula in drawn.subformulas(&[root]) {
            let low = self.rng.u32(..3);
            let window = Interval::new(low, low + self.rng.u32(..4))
                .filter(|_| self.bounded && self.rng.bool());
            let node = match drawn[formula].map_operands(|it| built[&it]) {
                Node::Signal(signal) if signal.index() == 0 => Node::Const(self.rng.bool()),
                Node::Signal(signal) => self.formulas[self.atoms[signal.index() % atoms]],
                Node::Shift(op, _, f) => Node::Shift(op, window.map_or(1, Interval::high), f),
                Node::Unary(op, _, f) => Node::Unary(op, window, f),
                node @ Node::Binary(Binary::WeakUntil | Binary::StrongRelease, ..) => node,
                Node::Binary(op, _, f, g) => Node::Binary(op, window, f, g),
                node => node,
            };
            built.insert(formula, self.formulas.add(node));
        }
        built[&root]
    }
}

/// That `root` differs from itself with each temporal operator written by its dual. It never does,
/// but a solver that misreads one operator thinks so.
fn differs_from_dual(formulas: &mut Formulas, root: Formula) -> Formula {
    use {Binary::*, Shift::*, Unary::*};
    let dual = formulas.rebuild(root, |formulas, _, node| {
        let dual = match node {
            Node::Shift(op, by, f) => {
                Node::Shift([WeakNext, Next, WeakYesterday, Yesterday][op as usize], by, f)
            }
            Node::Unary(op, window, f) => {
                Node::Unary([Always, Eventually, Historically, Once][op as usize], window, f)
            }
            Node::Binary(op, window, f, g) => Node::Binary(
                [Release, Until, StrongRelease, WeakUntil, Triggered, Since][op as usize],
                window,
                f,
                g,
            ),
            _ => return formulas.add(node),
        };
        let dual = dual.map_operands(|it| formulas.negate(it));
        let dual = formulas.add(dual);
        formulas.not(dual)
    });
    formulas.add(Node::Connective(Connective::Xor, root, dual))
}
