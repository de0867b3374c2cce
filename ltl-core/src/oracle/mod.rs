//! Whether a pattern holds on a trace, worked out from intervals of positions.
//!
//! This is the definition in `docs/patterns.md`, clause by clause. It builds no formula and shares
//! no code with the templates, which are tested against it.
//!
//! A lasso has infinitely many positions, but whatever begins in a later turn of the loop also
//! begins one turn earlier. So each search stops a turn past the point where it could start.

use crate::patterns::{Class, Composite, Kind, Pattern, Scope, Slot};

/// The positions of a trace: `0..steps`, and for a lasso `loop_start..steps` again for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Positions {
    /// How many steps there are, a loop counting once.
    pub steps: usize,
    /// The step that follows the last, in a lasso.
    pub loop_start: Option<usize>,
}

impl Positions {
    /// The step that `position` is or repeats, unless the trace has ended.
    fn step(self, position: usize) -> Option<usize> {
        if position < self.steps {
            return Some(position);
        }
        let start = self.loop_start?;
        Some(start + (position - start).checked_rem(self.steps - start)?)
    }

    /// The positions from `from` on, as far as the end or `turns` whole turns of the loop.
    fn onward(self, from: usize, turns: usize) -> std::ops::Range<usize> {
        from..self.loop_start.map_or(self.steps, |at| from.max(at) + turns * (self.steps - at))
    }
}

/// Whether `pattern` holds on the trace where `truth(proposition, step)` gives each proposition.
pub fn holds<A>(
    pattern: &Pattern<A>,
    positions: Positions,
    truth: impl Fn(&A, usize) -> bool,
) -> bool {
    let lengths = Slot::ALL.map(|slot| {
        let length = |b| Some(end(pattern.slot(slot)?, b, positions, &truth)? - b);
        (0..positions.steps).map(length).collect()
    });
    let trace = Occurrences { positions, lengths };
    trace.segments(pattern.scope()).into_iter().all(|it| trace.satisfies(pattern.kind(), it))
}

/// Where the occurrence of `composite` that begins at `b` ends, if there is one.
fn end<A>(
    composite: &Composite<A>,
    b: usize,
    positions: Positions,
    truth: &impl Fn(&A, usize) -> bool,
) -> Option<usize> {
    let atoms = composite.atoms.as_slice();
    let at = |atom: &A, t| positions.step(t).is_some_and(|step| truth(atom, step));
    let some = |atoms: &[A], t| atoms.iter().any(|atom| at(atom, t));
    let every = |t| atoms.iter().all(|atom| at(atom, t));
    let in_turn = |i: usize, t| at(&atoms[i], t) && !some(&atoms[i + 1..], t);
    let first_after = |t: usize, atoms: &[A]| positions.onward(t + 1, 1).find(|&u| some(atoms, u));
    let n = atoms.len();
    let quiet = !some(atoms, b);
    match composite.class {
        Class::Single | Class::AtLeastOneC => (!quiet).then_some(b),
        Class::ParallelC => every(b).then_some(b),
        Class::ConsecutiveC => (0..n).all(|i| at(&atoms[i], b + i)).then_some(b + n - 1),
        Class::EventualC => {
            let t1 = at(&atoms[0], b).then_some(b)?;
            (1..n).try_fold(t1, |t, i| first_after(t, &atoms[i..=i]))
        }
        Class::AtLeastOneE => (quiet && some(atoms, b + 1)).then_some(b + 1),
        Class::ParallelE => (quiet && every(b + 1)).then_some(b + 1),
        Class::ConsecutiveE => (quiet && (0..n).all(|i| in_turn(i, b + 1 + i))).then_some(b + n),
        Class::EventualE => {
            let t1 = (quiet && in_turn(0, b + 1)).then_some(b + 1)?;
            (1..n).try_fold(t1, |t, i| first_after(t, &atoms[i..]).filter(|&u| in_turn(i, u)))
        }
    }
}

/// The positions `begin..=end`.
#[derive(Clone, Copy)]
struct Occurrence {
    begin: usize,
    end: usize,
}

/// The positions `start..close`, where no `close` is infinity.
#[derive(Clone, Copy)]
struct Segment {
    start: usize,
    close: Option<usize>,
}

impl Segment {
    fn reaches(self, position: usize) -> bool {
        self.close.is_none_or(|close| position < close)
    }
}

/// A trace, as where each slot occurs on it.
struct Occurrences {
    positions: Positions,
    /// By slot and step: how much later the occurrence that begins there ends.
    lengths: [Vec<Option<usize>>; 4],
}

impl Occurrences {
    fn at(&self, slot: Slot, begin: usize) -> Option<Occurrence> {
        let length = self.lengths[slot as usize][self.positions.step(begin)?]?;
        Some(Occurrence { begin, end: begin + length })
    }

    fn onward(&self, slot: Slot, from: usize, turns: usize) -> impl Iterator<Item = Occurrence> {
        self.positions.onward(from, turns).filter_map(move |begin| self.at(slot, begin))
    }

    fn segments(&self, scope: Scope) -> Vec<Segment> {
        let close = |start| self.onward(Slot::R, start, 1).next().map(|r| r.begin);
        let from = |start| Segment { start, close: close(start) };
        let opened = self.onward(Slot::L, 0, 1).map(|l| from(l.end));
        let not_empty = |segment: &Segment| segment.reaches(segment.start);
        let closed = |segment: &Segment| segment.close.is_some();
        match scope {
            Scope::Global => vec![from(0)],
            Scope::Before => [from(0)].into_iter().filter(closed).collect(),
            Scope::After => opened.take(1).collect(),
            Scope::Between => opened.filter(not_empty).filter(closed).collect(),
            Scope::Until => opened.filter(not_empty).collect(),
        }
    }

    fn satisfies(&self, kind: Kind, segment: Segment) -> bool {
        let inside = |slot, from, turns| {
            self.onward(slot, from, turns).filter(move |it| segment.reaches(it.end))
        };
        let mut ps = inside(Slot::P, segment.start, 1);
        let qs_from = |from| inside(Slot::Q, from, 1);
        match kind {
            Kind::Absence => ps.next().is_none(),
            Kind::Existence => ps.next().is_some(),
            Kind::ExistenceWithin(n) => ps.any(|p| p.begin - segment.start <= n as usize),
            Kind::Universality => (self.positions.onward(segment.start, 1))
                .all(|b| !segment.reaches(b) || self.at(Slot::P, b).is_some()),
            Kind::Precedence => ps.all(|p| qs_from(segment.start).any(|q| q.end <= p.begin)),
            Kind::StrictPrecedence => ps.all(|p| qs_from(segment.start).any(|q| q.end < p.begin)),
            Kind::Response => ps.all(|p| qs_from(p.end).next().is_some()),
            Kind::ResponseWithin(n) => {
                ps.all(|p| qs_from(p.end).any(|q| q.begin - p.end <= n as usize))
            }
            Kind::AtMost(n) => {
                // A run that comes back in every turn of the loop is over the count by then.
                let ps = inside(Slot::P, segment.start, n as usize + 2);
                let begins: Vec<usize> = ps.map(|p| p.begin).collect();
                begins.chunk_by(|a, b| a + 1 == *b).count() <= n as usize
            }
        }
    }
}
