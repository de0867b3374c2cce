//! Fills in templates.
//!
//! An unused slot leaves a constant behind, which is folded away, and a negation is moved inward
//! where that reads better: `!(true U (p & !F q))` comes out as `G(p -> F q)`. The user's own
//! propositions are never rewritten. Recursion follows a template's depth, never the user's input.

use super::{Catalogue, Composite, Hole, Kind, Pattern, Rule, Slot, Template};
use crate::formula::{Binary, Connective, Formula, Formulas, Interval, Node, Unary};

pub(super) fn pattern(
    catalogue: &Catalogue,
    pattern: &Pattern<Formula>,
    formulas: &mut Formulas,
) -> Formula {
    let slots = Slot::ALL.map(|slot| pattern.slot(slot));
    let bound = pattern.kind.bound().unwrap_or(0);
    let mut expander = Expander { catalogue, slots, bound, formulas };
    let mut holes = Holes::default();
    holes.set(Hole::Close, expander.occurs(Slot::R, TRUE, TRUE));
    holes.set(Hole::Subject, expander.rule(Rule::Subject, &holes));
    let listed = match pattern.kind {
        Kind::AtMost(times) => {
            holes.set(Hole::Rest, expander.rule(Rule::OneRun, &holes));
            for _ in 0..times {
                holes.set(Hole::Rest, expander.rule(Rule::AnotherRun, &holes));
            }
            Kind::AtMost(0)
        }
        Kind::ExistenceWithin(_) => Kind::ExistenceWithin(0),
        Kind::ResponseWithin(_) => Kind::ResponseWithin(0),
        plain => plain,
    };
    holes.set(Hole::Body, expander.rule(Rule::Body(listed), &holes));
    let whole = expander.rule(Rule::Scope(pattern.scope), &holes);
    expander.formula(whole)
}

pub(super) fn begins(
    catalogue: &Catalogue,
    composite: &Composite<Formula>,
    conditions: [Option<Formula>; 2],
    formulas: &mut Formulas,
) -> Formula {
    let slots = [Some(composite), None, None, None];
    let mut expander = Expander { catalogue, slots, bound: 0, formulas };
    let [meanwhile, finally] = conditions.map(|it| it.map_or(TRUE, Part::from));
    let begins = expander.occurs(Slot::P, meanwhile, finally);
    expander.formula(begins)
}

/// A filled-in template.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Const(bool),
    /// A formula, and its negation if something reads better than a `!` in front.
    Formula(Formula, Option<Formula>),
}

const TRUE: Part = Part::Const(true);
const FALSE: Part = Part::Const(false);

impl From<Formula> for Part {
    fn from(formula: Formula) -> Self {
        Self::Formula(formula, None)
    }
}

/// A hole that is not set is false.
#[derive(Default)]
struct Holes([Option<Part>; Hole::All as usize + 1]);

impl Holes {
    fn set(&mut self, hole: Hole, part: Part) {
        self.0[hole as usize] = Some(part);
    }

    fn get(&self, hole: Hole) -> Part {
        self.0[hole as usize].unwrap_or(FALSE)
    }
}

struct Expander<'a> {
    catalogue: &'a Catalogue,
    slots: [Option<&'a Composite<Formula>>; 4],
    bound: u32,
    formulas: &'a mut Formulas,
}

impl Expander<'_> {
    /// A rule that the catalogue lacks adds nothing to [`Hole::Rest`].
    fn rule(&mut self, rule: Rule, holes: &Holes) -> Part {
        match self.catalogue.template(rule) {
            Some(template) => self.fill(template, holes),
            None => holes.get(Hole::Rest),
        }
    }

    /// Built from the last proposition back to the first.
    fn occurs(&mut self, slot: Slot, meanwhile: Part, finally: Part) -> Part {
        let Some(Composite { class, atoms }) = self.slots[slot as usize] else {
            return FALSE;
        };
        let mut holes = Holes::default();
        holes.set(Hole::Meanwhile, meanwhile);
        holes.set(Hole::Finally, finally);
        holes.set(Hole::Any, self.formulas.any(atoms.iter().copied()).into());
        holes.set(Hole::All, self.formulas.all(atoms.iter().copied()).into());
        let mut rule = Rule::Last(*class);
        for &atom in atoms.iter().rev() {
            holes.set(Hole::This, atom.into());
            holes.set(Hole::Rest, self.rule(rule, &holes));
            holes.set(Hole::Following, atom.into());
            let later = self.connective(Connective::Or, atom.into(), holes.get(Hole::AnyLater));
            holes.set(Hole::AnyLater, later);
            rule = Rule::Earlier(*class);
        }
        self.rule(Rule::Onset(*class), &holes)
    }

    fn fill(&mut self, template: &Template, holes: &Holes) -> Part {
        let mut both = |pair: &[Template; 2]| pair.each_ref().map(|side| self.fill(side, holes));
        match template {
            Template::Const(truth) => Part::Const(*truth),
            Template::Hole(hole) => holes.get(*hole),
            Template::Not(f) => {
                let f = self.fill(f, holes);
                self.not(f)
            }
            Template::Next(f) => {
                let f = self.fill(f, holes);
                let f = self.formula(f);
                self.formulas.next(f).into()
            }
            Template::Unary(op, f) => {
                let f = self.fill(f, holes);
                self.unary(*op, None, f)
            }
            Template::Connective(op, pair) => {
                let [f, g] = both(pair);
                self.connective(*op, f, g)
            }
            Template::Binary(op, pair) => {
                let [f, g] = both(pair);
                self.binary(*op, None, f, g)
            }
            Template::InTime(pair) => {
                let [f, g] = both(pair);
                self.binary(Binary::Until, Interval::new(0, self.bound), f, g)
            }
            Template::Occurs(slot, pair) => {
                let [meanwhile, finally] = both(pair);
                self.occurs(*slot, meanwhile, finally)
            }
        }
    }

    fn formula(&mut self, part: Part) -> Formula {
        match part {
            Part::Const(truth) => self.formulas.constant(truth),
            Part::Formula(formula, _) => formula,
        }
    }

    fn not(&mut self, part: Part) -> Part {
        match part {
            Part::Const(truth) => Part::Const(!truth),
            Part::Formula(formula, negation) => {
                let negation = negation.unwrap_or_else(|| self.formulas.not(formula));
                Part::Formula(negation, Some(formula))
            }
        }
    }

    fn unary(&mut self, op: Unary, window: Option<Interval>, f: Part) -> Part {
        let (not_f, f) = (self.not(f), self.formula(f));
        let not_f = self.formula(not_f);
        let negation = (op == Unary::Eventually)
            .then(|| self.formulas.add(Node::Unary(Unary::Always, window, not_f)));
        Part::Formula(self.formulas.add(Node::Unary(op, window, f)), negation)
    }

    fn binary(&mut self, op: Binary, window: Option<Interval>, f: Part, g: Part) -> Part {
        if op == Binary::Until && f == TRUE {
            return self.unary(Unary::Eventually, window, g);
        }
        let node = Node::Binary(op, window, self.formula(f), self.formula(g));
        self.formulas.add(node).into()
    }

    fn connective(&mut self, op: Connective, f: Part, g: Part) -> Part {
        match (op, f, g) {
            (Connective::And, TRUE, other) | (Connective::And, other, TRUE) => other,
            (Connective::Or, other, FALSE) => other,
            (Connective::And, Part::Formula(f, _), Part::Formula(g, Some(not_g))) => {
                Part::Formula(self.formulas.and(f, g), Some(self.formulas.implies(f, not_g)))
            }
            _ => {
                let node = Node::Connective(op, self.formula(f), self.formula(g));
                self.formulas.add(node).into()
            }
        }
    }
}
