//! Formulas seen in negation normal form, without rewriting them.

use crate::formula::{Binary, Connective, Formula, Formulas, Interval, Node, Shift, Unary};
use crate::solver::certificate::Part;

/// A part that is to have a truth value. The part is never a negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Goal {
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

    /// Once an interval has begun, less time for what must come asks more, and so does more time
    /// for what must last. The goal that asks more has the lower rank.
    pub fn rank(self, formulas: &Formulas) -> Option<u32> {
        let window = formulas[self.part.formula]
            .window()
            .filter(|window| window.low() <= self.part.elapsed)?;
        Some(if Operator::of(formulas, self)?.strong {
            window.high() - self.part.elapsed
        } else {
            self.part.elapsed
        })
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
pub(crate) struct Hop {
    pub goal: Goal,
    pub past: bool,
    /// Whether that step must exist.
    pub strong: bool,
}

/// What a goal asks of the current step.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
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

/// Says that an interval is not unrolled past this step, so that a stricter goal takes its place.
#[derive(Clone, Copy)]
pub(crate) struct Clamp {
    pub finite: bool,
}

impl Shape {
    pub fn of(formulas: &Formulas, goal: Goal, clamp: Option<Clamp>) -> Self {
        let truth = goal.truth;
        let operand = |formula, truth| Goal::new(formulas, formula, truth);
        match formulas[goal.part.formula] {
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
            node => match (node, Operator::of(formulas, goal)) {
                (_, None) => Self::Atom,
                (Node::Shift(_, steps, _), Some(shift)) if goal.part.elapsed + 1 == steps => {
                    Self::Hop(shift.hop(shift.right))
                }
                (_, Some(operator)) => operator.unroll(goal, clamp),
            },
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

/// A temporal operator with its negation pushed in. A shift has an interval of one step.
#[derive(Clone, Copy)]
pub(crate) struct Operator {
    /// Whether `left` holds until `right` does; if not, `right` holds until `left` does too.
    pub until: bool,
    /// Whether that must happen.
    pub strong: bool,
    pub past: bool,
    pub window: Option<Interval>,
    /// None stands for `true` in an until, and otherwise for `false`.
    pub left: Option<Goal>,
    pub right: Goal,
}

impl Operator {
    pub fn of(formulas: &Formulas, goal: Goal) -> Option<Self> {
        let ((until, strong, past), window, left, right) = match formulas[goal.part.formula] {
            Node::Shift(op, steps, f) => {
                let strong = matches!(op, Shift::Next | Shift::Yesterday);
                let past = matches!(op, Shift::Yesterday | Shift::WeakYesterday);
                ((strong, strong, past), Interval::new(steps, steps), None, f)
            }
            Node::Unary(op, window, f) => {
                let some = matches!(op, Unary::Eventually | Unary::Once);
                ((some, some, matches!(op, Unary::Once | Unary::Historically)), window, None, f)
            }
            Node::Binary(op, window, f, g) => {
                let kind = match op {
                    Binary::Until => (true, true, false),
                    Binary::WeakUntil => (true, false, false),
                    Binary::Release => (false, false, false),
                    Binary::StrongRelease => (false, true, false),
                    Binary::Since => (true, true, true),
                    Binary::Triggered => (false, false, true),
                };
                (kind, window, Some(f), g)
            }
            _ => return None,
        };
        let operand = |formula| Goal::new(formulas, formula, goal.truth);
        let (until, strong) = (until == goal.truth, strong == goal.truth);
        let left = left.map(operand).filter(|left| left.constant(formulas) != Some(until));
        Some(Self { until, strong, past, window, left, right: operand(right) })
    }

    fn hop(self, goal: Goal) -> Hop {
        Hop { goal, past: self.past, strong: self.strong }
    }

    fn unroll(self, goal: Goal, clamp: Option<Clamp>) -> Shape {
        let Self { left, right, .. } = self;
        let elapsed = goal.part.elapsed;
        let hop = match (self.window, clamp) {
            (None, _) => self.hop(goal),
            (Some(window), None) if elapsed < window.low() => {
                return Shape::Hop(self.hop(goal.one_step_on()));
            }
            (Some(window), None) if elapsed < window.high() => self.hop(goal.one_step_on()),
            // `right` from here on will do, if the trace is sure to reach the interval.
            (Some(window), Some(Clamp { finite })) if elapsed < window.low() => {
                let strong = self.strong && (self.past || finite);
                return Shape::Release { left: None, right, hop: Hop { strong, ..self.hop(goal) } };
            }
            (Some(window), Some(_)) if elapsed < window.high() && !self.strong => self.hop(goal),
            // The interval ends here.
            (Some(_), _) => return Shape::Same(right),
        };
        if self.until {
            Shape::Until { left, right, hop }
        } else {
            Shape::Release { left, right, hop }
        }
    }
}
