//! The truth of formulas on a complete trace. Every `sat` verdict rests on this module alone.
//!
//! Each operator is its textbook definition (Manna and Pnueli, 1992; intervals as in Li, Vardi and
//! Rozier's MLTL, 2019), asked at the positions where the answer can change. So the cost follows
//! the number of changes, not the trace's length or an interval's bounds.

#[cfg(test)]
mod tests;
mod timeline;

use rustc_hash::FxHashMap;

use crate::formula::{
    Arithmetic, Binary, Comparison, Connective, Decimal, Formula, Formulas, Interval, Node, Shift,
    SignalId, Term, TermNode, Unary,
};
use crate::trace::Trace;
use timeline::{Extent, Timeline};

/// Far enough below `i64::MAX` that no unrolling for past operators gets there.
const MAX_STEPS: u64 = 1 << 60;
/// On a trace this short, saving memory is not worth the time.
const FEW_STEPS: u64 = 100;

/// Why a trace could not be judged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It has no steps, or its loop has none.
    #[error("the trace or its loop has no steps")]
    Empty,
    /// It gives the named signal a value that the signal does not have.
    #[error("`{0}` takes a value outside its declared type")]
    OutOfDomain(String),
    /// Unrolling its loop for past operators takes more than 2^25 changes or 2^60 steps.
    #[error("the trace is too long to evaluate")]
    TooLong,
    /// Arithmetic left 38 digits, which [`Formulas::add_term`] rules out.
    #[error("arithmetic overflowed")]
    Overflow,
}

/// Whether `formula` holds at step 0. A lasso is judged as LTL, and a trace with no loop as LTLf.
pub fn holds(formulas: &Formulas, formula: Formula, trace: &Trace) -> Result<bool, Error> {
    Ok(Evaluation::new(formulas, &[formula], trace)?.at(formula, 0) == Some(true))
}

/// Whether all of `roots` hold at step 0. It keeps a subformula's truth only as long as needed.
///
/// After each subformula, `go_on` hears how many changes that has and how many are kept in all. If
/// it says no, the trace is [`Error::TooLong`].
pub(crate) fn all_hold(
    formulas: &Formulas,
    roots: &[Formula],
    trace: &Trace,
    mut go_on: impl FnMut(usize, usize) -> bool,
) -> Result<bool, Error> {
    let (mut evaluation, subformulas) = Evaluation::of_terms(formulas, roots, trace)?;
    let mut last_users = FxHashMap::default();
    if trace.steps() > FEW_STEPS {
        let uses = |&user: &Formula| formulas[user].operands().map(move |operand| (operand, user));
        last_users.extend(subformulas.iter().flat_map(uses));
        last_users.extend(roots.iter().map(|&root| (root, root)));
    }
    let mut kept = 0;
    for formula in subformulas {
        let truths = evaluation.formula(formulas, formulas[formula], trace)?;
        kept += truths.change_count();
        go_on(truths.change_count(), kept).then_some(()).ok_or(Error::TooLong)?;
        evaluation.truths.insert(formula, truths);
        let done = |operand: &Formula| last_users.get(operand) == Some(&formula);
        for operand in formulas[formula].operands().filter(done) {
            kept -= evaluation.truths.remove(&operand).map_or(0, |truths| truths.change_count());
        }
    }
    Ok(roots.iter().all(|&root| evaluation.at(root, 0) == Some(true)))
}

/// The truth of some formulas, and of all their subformulas, at every position of one trace.
#[derive(Debug)]
pub struct Evaluation {
    truths: FxHashMap<Formula, Timeline<bool>>,
    numbers: FxHashMap<Term, Timeline<Decimal>>,
    extent: Extent,
}

impl Evaluation {
    /// Evaluates `roots` on `trace`.
    pub fn new(formulas: &Formulas, roots: &[Formula], trace: &Trace) -> Result<Self, Error> {
        let (mut this, subformulas) = Self::of_terms(formulas, roots, trace)?;
        for formula in subformulas {
            let truths = this.formula(formulas, formulas[formula], trace)?;
            this.truths.insert(formula, truths);
        }
        Ok(this)
    }

    /// Evaluates the terms below `roots`, and lists the formulas.
    fn of_terms(
        formulas: &Formulas,
        roots: &[Formula],
        trace: &Trace,
    ) -> Result<(Self, Vec<Formula>), Error> {
        if trace.loop_start().unwrap_or(0) >= trace.steps() {
            return Err(Error::Empty);
        }
        let period = trace.loop_start().map(|start| trace.steps() - start);
        let extent = checked(Extent { stored: trace.steps(), period })?;
        let subformulas = formulas.subformulas(roots);
        let mut this = Self { truths: FxHashMap::default(), numbers: FxHashMap::default(), extent };
        this.truths.reserve(subformulas.len());
        for term in formulas.subterms(&subformulas) {
            let numbers = this.term(formulas, formulas[term], trace)?;
            this.numbers.insert(term, numbers);
        }
        Ok((this, subformulas))
    }

    /// Whether `formula` holds at `position`, which on a lasso may be in any turn of the loop.
    /// `None` past the end of a finite trace, or if the formula was not evaluated.
    pub fn at(&self, formula: Formula, position: u64) -> Option<bool> {
        self.truths.get(&formula)?.at(position)
    }

    /// The first position from `from` on at which `formula` has this truth value.
    pub(crate) fn first_from(&self, formula: Formula, from: u64, truth: bool) -> Option<u64> {
        self.truths.get(&formula)?.first_from(from, truth)
    }

    /// The last position up to `until` at which `formula` has this truth value.
    pub(crate) fn last_until(&self, formula: Formula, until: u64, truth: bool) -> Option<u64> {
        self.truths.get(&formula)?.last_until(until, truth)
    }

    fn formula(
        &self,
        formulas: &Formulas,
        node: Node,
        trace: &Trace,
    ) -> Result<Timeline<bool>, Error> {
        let of = |f: Formula| &self.truths[&f];
        let not = |f: &Timeline<bool>| map(f, f, |a, _| Some(!a));
        let always = &Timeline::constant(self.extent, true);
        match node {
            Node::Const(truth) => Ok(Timeline::constant(self.extent, truth)),
            Node::Signal(signal) => self.signal(formulas, signal, trace, |level| Some(level == 1)),
            Node::Compare(op, x, y) => map(&self.numbers[&x], &self.numbers[&y], |x, y| {
                Some(match op {
                    Comparison::Equal => x == y,
                    Comparison::NotEqual => x != y,
                    Comparison::Less => x < y,
                    Comparison::AtMost => x <= y,
                    Comparison::Greater => x > y,
                    Comparison::AtLeast => x >= y,
                })
            }),
            Node::Not(f) => not(of(f)),
            Node::Connective(op, f, g) => map(of(f), of(g), |a, b| {
                Some(match op {
                    Connective::And => a && b,
                    Connective::Or => a || b,
                    Connective::Xor => a != b,
                    Connective::Implies => !a || b,
                    Connective::Iff => a == b,
                })
            }),
            Node::Shift(op, steps, f) => match op {
                Shift::Next => shift(of(f), steps.into(), false),
                Shift::WeakNext => shift(of(f), steps.into(), true),
                Shift::Yesterday => shift(of(f), -i64::from(steps), false),
                Shift::WeakYesterday => shift(of(f), -i64::from(steps), true),
            },
            Node::Unary(op, window, f) => match op {
                Unary::Eventually => until(always, window, of(f)),
                Unary::Always => not(&until(always, window, &not(of(f))?)?),
                Unary::Once => since(always, window, of(f)),
                Unary::Historically => not(&since(always, window, &not(of(f))?)?),
            },
            Node::Binary(op, window, f, g) => {
                let (f, g) = (of(f), of(g));
                let neither = || map(f, g, |a, b| Some(!a && !b));
                match op {
                    Binary::Until => until(f, window, g),
                    Binary::Release => not(&until(&not(f)?, window, &not(g)?)?),
                    Binary::WeakUntil => not(&until(&not(g)?, window, &neither()?)?),
                    Binary::StrongRelease => until(g, window, &map(f, g, |a, b| Some(a && b))?),
                    Binary::Since => since(f, window, g),
                    Binary::Triggered => not(&since(&not(f)?, window, &not(g)?)?),
                }
            }
        }
    }

    fn term(
        &self,
        formulas: &Formulas,
        node: TermNode,
        trace: &Trace,
    ) -> Result<Timeline<Decimal>, Error> {
        let of = |x: Term| &self.numbers[&x];
        match node {
            TermNode::Number(number) => Ok(Timeline::constant(self.extent, number)),
            TermNode::Variant(_, level) => {
                Ok(Timeline::constant(self.extent, i128::from(level).into()))
            }
            TermNode::Signal(signal) => {
                let range = formulas[signal].domain.numbers();
                self.signal(formulas, signal, trace, |level| range.number(level))
            }
            TermNode::Negate(x) => map(of(x), of(x), |x, _| x.checked_neg()),
            TermNode::Abs(x) => map(of(x), of(x), |x, _| x.checked_abs()),
            TermNode::Arithmetic(op, x, y) => map(of(x), of(y), |x, y| match op {
                Arithmetic::Add => x.checked_add(y),
                Arithmetic::Subtract => x.checked_sub(y),
                Arithmetic::Multiply => x.checked_mul(y),
                Arithmetic::Remainder => x.checked_rem(y),
                Arithmetic::Min => Some(x.min(y)),
                Arithmetic::Max => Some(x.max(y)),
            }),
            TermNode::Prev(x, start) => shift(of(x), -1, of(start).at(0).ok_or(Error::Empty)?),
        }
    }

    fn signal<T: Copy + PartialEq>(
        &self,
        formulas: &Formulas,
        signal: SignalId,
        trace: &Trace,
        value: impl Fn(u64) -> Option<T>,
    ) -> Result<Timeline<T>, Error> {
        let cuts = trace.changes(signal).iter().map(|change| change.step).collect();
        Timeline::sample(self.extent, cuts, |i| {
            let level = trace.level(signal, i);
            let declared = level <= formulas[signal].domain.top_level();
            value(level)
                .filter(|_| declared)
                .ok_or_else(|| Error::OutOfDomain(formulas[signal].to_string()))
        })
    }
}

fn checked(extent: Extent) -> Result<Extent, Error> {
    if extent.stored <= MAX_STEPS { Ok(extent) } else { Err(Error::TooLong) }
}

/// Where a function of `f` and `g` at `i + offset`, for each of `offsets`, can change.
fn cuts<T: Copy + PartialEq>(
    f: &Timeline<T>,
    g: &Timeline<T>,
    offsets: &[i64],
    extent: Extent,
) -> Result<Vec<u64>, Error> {
    let mut cuts = Vec::new();
    for same in offsets.chunk_by(PartialEq::eq) {
        f.cuts(same[0], extent.stored, &mut cuts)?;
        if !std::ptr::eq(f, g) {
            g.cuts(same[0], extent.stored, &mut cuts)?;
        }
    }
    Ok(cuts)
}

/// `combine` at each position.
fn map<T: Copy + PartialEq, U: Copy + PartialEq>(
    f: &Timeline<T>,
    g: &Timeline<T>,
    combine: impl Fn(T, T) -> Option<U>,
) -> Result<Timeline<U>, Error> {
    let extent = f.extent.cover(g.extent);
    Timeline::sample(extent, cuts(f, g, &[0], extent)?, |i| {
        f.at(i).zip(g.at(i)).and_then(|(a, b)| combine(a, b)).ok_or(Error::Overflow)
    })
}

/// At `i`: `f` at `i + offset`, or `outside` if the trace has no such position.
fn shift<T: Copy + PartialEq>(
    f: &Timeline<T>,
    offset: i64,
    outside: T,
) -> Result<Timeline<T>, Error> {
    let extent = checked(f.extent.delayed(offset.min(0).unsigned_abs()))?;
    Timeline::sample(extent, cuts(f, f, &[offset], extent)?, |i| {
        Ok(i.checked_add_signed(offset).and_then(|j| f.at(j)).unwrap_or(outside))
    })
}

/// At `i`: some `j` in `i+a ..= i+b` has `g`, and all of `i+a .. j` have `f`. The first such `j` is
/// the best.
fn until(
    f: &Timeline<bool>,
    window: Option<Interval>,
    g: &Timeline<bool>,
) -> Result<Timeline<bool>, Error> {
    let (a, b) = bounds(window);
    let extent = f.extent.cover(g.extent);
    let offsets = [a as i64, b.unwrap_or(a) as i64];
    Timeline::sample(extent, cuts(f, g, &offsets, extent)?, |i| {
        Ok(g.first_from(i + a, true).is_some_and(|j| {
            b.is_none_or(|b| j <= i + b) && f.first_from(i + a, false).is_none_or(|gap| gap >= j)
        }))
    })
}

/// At `i`: some `j` in `i-b ..= i-a` has `g`, and all of `j+1 ..= i-a` have `f`. The last such `j`
/// is the best.
fn since(
    f: &Timeline<bool>,
    window: Option<Interval>,
    g: &Timeline<bool>,
) -> Result<Timeline<bool>, Error> {
    let (a, b) = bounds(window);
    let extent = f.extent.cover(g.extent);
    // One whole turn of the loop shows all that more would, unless `g` is only found before it.
    let turn = a + extent.period.unwrap_or(0);
    let recurs = g.first_from(extent.stored, true).is_some();
    let extent = checked(extent.delayed(b.map_or(turn, |b| if recurs { b.min(turn) } else { b })))?;
    // `j` drops out of the window when `i - b` passes it, which is where `g` changes.
    let offsets = [-(a as i64), -(b.unwrap_or(a) as i64)];
    Timeline::sample(extent, cuts(f, g, &offsets, extent)?, |i| {
        let Some(nearest) = i.checked_sub(a) else {
            return Ok(false);
        };
        Ok(g.last_until(nearest, true).is_some_and(|j| {
            b.is_none_or(|b| j + b >= i) && f.last_until(nearest, false).is_none_or(|gap| gap <= j)
        }))
    })
}

fn bounds(window: Option<Interval>) -> (u64, Option<u64>) {
    window.map_or((0, None), |window| (window.low().into(), Some(window.high().into())))
}
