//! Rewrites a formula into the operators that another tool's syntax has, keeping its meaning.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::grammar::{Infix, Kind, NATIVE, Prefix};
use super::{MAX_NODES, Syntax};
use crate::formula::{Binary, Connective, Formula, Formulas, Interval, Logic, Node, Shift, Unary};

pub(super) const TOO_LONG: &str = "way to say this within the limits on a formula's size";

/// A formula, or what the syntax lacks for it.
type Translated = Result<Formula, String>;

pub(super) fn translate(
    formulas: &Formulas,
    root: Formula,
    syntax: Syntax,
    logic: Logic,
) -> Result<(Cow<'_, Formulas>, Formula), String> {
    if syntax == Syntax::Native {
        return Ok((Cow::Borrowed(formulas), root));
    }
    let mut target = Target { formulas: formulas.clone(), syntax, logic, room: MAX_NODES / 4 };
    let mut done = FxHashMap::default();
    for formula in formulas.subformulas(&[root]) {
        let translated = target.node(formulas[formula].map_operands(|operand| done[&operand]))?;
        done.insert(formula, translated);
    }
    Ok((Cow::Owned(target.formulas), done[&root]))
}

struct Target {
    formulas: Formulas,
    syntax: Syntax,
    logic: Logic,
    /// How many more steps of bounds may be written out.
    room: usize,
}

impl Target {
    fn has(&self, kind: Kind) -> bool {
        self.syntax.grammar().spelling(kind).is_some()
    }

    fn node(&mut self, node: Node) -> Translated {
        let is_mltl = self.syntax == Syntax::Mltl;
        Ok(match node {
            Node::Connective(op @ Connective::Xor, f, g)
                if !self.has(Kind::Infix(Infix::Connective(op))) =>
            {
                let same = self.formulas.iff(f, g);
                self.formulas.not(same)
            }
            Node::Shift(op, steps, f) => self.shift(op, steps, f)?,
            Node::Unary(op, None, _) if is_mltl => {
                return Err(unbounded(Kind::Prefix(Prefix::Unary(op))));
            }
            Node::Binary(op, None, ..) if is_mltl => {
                return Err(unbounded(Kind::Infix(Infix::Binary(op))));
            }
            Node::Unary(op, Some(window), f)
                if matches!(self.syntax, Syntax::Black | Syntax::Spin) =>
            {
                let op = match op {
                    Unary::Eventually => Binary::Until,
                    Unary::Always => Binary::Release,
                    Unary::Once => Binary::Since,
                    Unary::Historically => Binary::Triggered,
                };
                self.unroll(op, window, None, f)?
            }
            Node::Binary(op, _, f, g)
                if matches!(op, Binary::WeakUntil | Binary::StrongRelease) =>
            {
                let (other, joined_by) = match op {
                    _ if self.has(Kind::Infix(Infix::Binary(op))) => {
                        return Ok(self.formulas.add(node));
                    }
                    Binary::WeakUntil => (Binary::Release, Connective::Or),
                    _ => (Binary::Until, Connective::And),
                };
                let joined = self.formulas.add(Node::Connective(joined_by, f, g));
                self.formulas.add(Node::Binary(other, None, g, joined))
            }
            Node::Binary(op, Some(window), f, g) if !is_mltl => {
                self.unroll(op, window, Some(f), g)?
            }
            _ => self.formulas.add(node),
        })
    }

    fn shift(&mut self, op: Shift, steps: u32, f: Formula) -> Translated {
        let op = match (op, self.logic, self.syntax) {
            _ if steps == 0 => return Ok(f),
            (Shift::Next, Logic::Ltl, Syntax::Spot) => Shift::WeakNext,
            (Shift::WeakNext, Logic::Ltl, Syntax::Spin | Syntax::NuSmv) => Shift::Next,
            _ => op,
        };
        Ok(match (self.syntax, op) {
            (Syntax::Spot, _) => self.formulas.add(Node::Shift(op, steps, f)),
            (Syntax::Mltl, _) => {
                let op = match op {
                    Shift::Next => Unary::Eventually,
                    Shift::WeakNext => Unary::Always,
                    Shift::Yesterday => Unary::Once,
                    Shift::WeakYesterday => Unary::Historically,
                };
                self.formulas.add(Node::Unary(op, Interval::new(steps, steps), f))
            }
            (Syntax::Spin | Syntax::NuSmv, Shift::WeakNext) => {
                let fails = self.formulas.not(f);
                let fails = self.shift(Shift::Next, steps, fails)?;
                self.formulas.not(fails)
            }
            _ => {
                self.room = self.room.checked_sub(steps as usize).ok_or(TOO_LONG)?;
                (0..steps).fold(f, |f, _| self.formulas.add(Node::Shift(op, 1, f)))
            }
        })
    }

    /// `f U[a,b] g` as `X[a](g | f & X(g | …))`, and likewise its dual and their mirror images.
    fn unroll(
        &mut self,
        op: Binary,
        window: Interval,
        f: Option<Formula>,
        g: Formula,
    ) -> Translated {
        let (shift, outer, inner) = match op {
            Binary::Until => (Shift::Next, Connective::Or, Connective::And),
            Binary::Release => (Shift::WeakNext, Connective::And, Connective::Or),
            Binary::Since => (Shift::Yesterday, Connective::Or, Connective::And),
            _ => (Shift::WeakYesterday, Connective::And, Connective::Or),
        };
        let width = window.high() - window.low();
        self.room = self.room.checked_sub(width as usize).ok_or(TOO_LONG)?;
        let mut rest = g;
        for _ in 0..width {
            let later = self.shift(shift, 1, rest)?;
            let later = f.map_or(later, |f| self.formulas.add(Node::Connective(inner, f, later)));
            rest = self.formulas.add(Node::Connective(outer, g, later));
        }
        self.shift(shift, window.low(), rest)
    }
}

fn unbounded(operator: Kind) -> String {
    format!("`{}` without bounds", NATIVE.spelling(operator).unwrap_or_default())
}
