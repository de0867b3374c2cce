//! Formulas seen in negation normal form, without rewriting them.

use crate::formula::{Binary, Connective, Formula, Formulas, Interval, Node, Shift, Unary};
use crate::solver::certificate::Part;

/// A part that is to have a truth value. The part is never a negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Goal {
    pub part: Part,
    pub truth: bool,
}

impl Goal {
    pub fn new(formulas: &Formulas, mut formula: Formula, mut truth: bool) -> Self {
        while let Node::Not(inner) = formulas[formula] {
            (formula, truth) = (inner, !truth);
        }
        Self { part: formula.into(), truth }
    }

    pub fn negated(self) -> Self {
        Self { truth: !self.truth, ..self }
    }

    fn one_step_on(self) -> Self {
        Self { part: Part { elapsed: self.part.elapsed + 1, ..self.part }, ..self }
    }

    fn constant(self, formulas: &Formulas) -> Option<bool> {
        match formulas[self.part.formula] {
            Node::Const(value) => Some(value == self.truth),
            _ => None,
        }
    }
}

/// A goal at the neighbouring step.
#[derive(Clone, Copy)]
pub(super) struct Hop {
    pub goal: Goal,
    pub past: bool,
    /// Whether that step must exist.
    pub strong: bool,
}

/// What a goal asks of the current step.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// A constant, a signal or a comparison.
    Atom,
    Same(Goal),
    All(Goal, Goal),
    Any(Goal, Goal),
    Agree(Goal, Goal),
    Hop(Hop),
    /// `right | (left & hop)`, where no `left` is `true`: `F U W O S`.
    Until {
        left: Option<Goal>,
        right: Goal,
        hop: Hop,
    },
    /// `right & (left | hop)`, where no `left` is `false`: `G R M H T`.
    Release {
        left: Option<Goal>,
        right: Goal,
        hop: Hop,
    },
}

impl Shape {
    pub fn of(formulas: &Formulas, goal: Goal) -> Self {
        let truth = goal.truth;
        let operand = |formula, truth| Goal::new(formulas, formula, truth);
        let operator = |until: bool, strong: bool, past| Operator {
            until: until == truth,
            strong: strong == truth,
            past,
        };
        match formulas[goal.part.formula] {
            Node::Const(_) | Node::Signal(_) | Node::Compare(..) => Self::Atom,
            Node::Not(f) => Self::Same(operand(f, !truth)),
            Node::Connective(op, f, g) => match op {
                Connective::And => {
                    Self::junction(formulas, truth, operand(f, truth), operand(g, truth))
                }
                Connective::Or => {
                    Self::junction(formulas, !truth, operand(f, truth), operand(g, truth))
                }
                Connective::Implies => {
                    Self::junction(formulas, !truth, operand(f, !truth), operand(g, truth))
                }
                Connective::Iff => Self::Agree(operand(f, true), operand(g, truth)),
                Connective::Xor => Self::Agree(operand(f, false), operand(g, truth)),
            },
            Node::Shift(_, 0, f) => Self::Same(operand(f, truth)),
            Node::Shift(op, steps, f) => Self::Hop(Hop {
                goal: if goal.part.elapsed + 1 == steps {
                    operand(f, truth)
                } else {
                    goal.one_step_on()
                },
                past: matches!(op, Shift::Yesterday | Shift::WeakYesterday),
                strong: matches!(op, Shift::Next | Shift::Yesterday) == truth,
            }),
            Node::Unary(op, window, f) => {
                let some = matches!(op, Unary::Eventually | Unary::Once);
                let past = matches!(op, Unary::Once | Unary::Historically);
                operator(some, some, past).unroll(goal, window, None, operand(f, truth))
            }
            Node::Binary(op, window, f, g) => {
                let operator = match op {
                    Binary::Until => operator(true, true, false),
                    Binary::WeakUntil => operator(true, false, false),
                    Binary::Release => operator(false, false, false),
                    Binary::StrongRelease => operator(false, true, false),
                    Binary::Since => operator(true, true, true),
                    Binary::Triggered => operator(false, false, true),
                };
                let left = Some(operand(f, truth))
                    .filter(|left| left.constant(formulas) != Some(operator.until));
                operator.unroll(goal, window, left, operand(g, truth))
            }
        }
    }

    fn junction(formulas: &Formulas, all: bool, left: Goal, right: Goal) -> Self {
        if left.constant(formulas) == Some(all) {
            Self::Same(right)
        } else if right.constant(formulas) == Some(all) {
            Self::Same(left)
        } else if all {
            Self::All(left, right)
        } else {
            Self::Any(left, right)
        }
    }

    /// The `f` of `G f`.
    pub fn always(self, goal: Goal) -> Option<Goal> {
        match self {
            Self::Release { left: None, right, hop }
                if hop.goal == goal && !hop.past && !hop.strong =>
            {
                Some(right)
            }
            _ => None,
        }
    }

    /// The `g` of `F g` or `f U g`.
    pub fn eventually(self, goal: Goal) -> Option<Goal> {
        match self {
            Self::Until { right, hop, .. } if hop.goal == goal && !hop.past && hop.strong => {
                Some(right)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
struct Operator {
    until: bool,
    strong: bool,
    past: bool,
}

impl Operator {
    fn unroll(
        self,
        goal: Goal,
        window: Option<Interval>,
        left: Option<Goal>,
        right: Goal,
    ) -> Shape {
        let hop = |goal| Hop { goal, past: self.past, strong: self.strong };
        let hop = match window {
            None => hop(goal),
            Some(window) if goal.part.elapsed < window.low() => {
                return Shape::Hop(hop(goal.one_step_on()));
            }
            Some(window) if goal.part.elapsed < window.high() => hop(goal.one_step_on()),
            // The interval ends here, as if the trace did.
            Some(_) => {
                return match left.filter(|_| self.until != self.strong) {
                    Some(left) if self.until => Shape::Any(left, right),
                    Some(left) => Shape::All(left, right),
                    None if self.until == self.strong => Shape::Same(right),
                    None => Shape::Agree(right, Goal { truth: right.truth == self.until, ..right }),
                };
            }
        };
        if self.until {
            Shape::Until { left, right, hop }
        } else {
            Shape::Release { left, right, hop }
        }
    }
}
