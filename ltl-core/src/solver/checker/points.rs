//! Checks proofs about points in time. Each inference gives a wire that is true of every trace.
//!
//! Every point is some step of the trace; where an inference finds none, any will do.

use rustc_hash::FxHashMap;

use super::refute::{Line, rule_out};
use super::{Failure, Rejection};
use crate::formula::{Binary, Connective, Formula, Formulas, Logic, Node, Shift, Unary};
use crate::solver::Query;
use crate::solver::certificate::{Claim, END, Gap, Inference, Point, START};
use crate::solver::encoding::circuit::{Circuit, Gates, Wire};
use crate::solver::meter::Meter;

/// No offset or gap is longer, so that sums of them cannot overflow.
const LONGEST: u64 = 1 << 62;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Unknown {
    Holds(Point, Formula),
    Gap(Gap),
    /// The operator for which this point was introduced does stop.
    Stops(Point),
}

pub(super) fn check(
    mut circuit: Circuit<'_>,
    query: Query<'_>,
    inferences: &[Inference],
    meter: &mut Meter<'_>,
) -> Result<(), Failure> {
    let mut points = Points {
        formulas: query.formulas,
        finite: query.logic == Logic::Ltlf,
        gates: Gates::new(),
        count: 0,
        truths: FxHashMap::default(),
        stops: FxHashMap::default(),
        known: Vec::new(),
    };
    [START, END].iter().for_each(|_| _ = points.introduce());
    let (mut exclusions, mut counted) = (vec![Line::Given(circuit.in_domain)], 0);
    for (index, inference) in inferences.iter().enumerate() {
        let (claims, others) = match inference {
            Inference::Stop(claim) => (std::slice::from_ref(claim), None),
            Inference::Instance(claim, point) | Inference::Transfer(claim, point) => {
                (std::slice::from_ref(claim), Some(point))
            }
            Inference::Exclusion(claims) => (&claims[..], None),
            Inference::Offset(point, _) => (&[][..], Some(point)),
            Inference::Cycle(_) => (&[][..], None),
        };
        if !claims.iter().all(|claim| circuit.has(claim.formula.into()))
            || claims
                .iter()
                .map(|claim| &claim.point)
                .chain(others)
                .any(|&point| point >= points.count)
        {
            return Err(Rejection::Foreign.into());
        }
        let wrong = Rejection::Step(index + 1);
        let truth = points.infer(inference).ok_or(wrong)?;
        points.known.push(truth);
        if let Inference::Exclusion(claims) = inference {
            let wires: Vec<_> =
                claims.iter().map(|claim| circuit.truth(claim.formula).is(claim.truth)).collect();
            exclusions.push(Line::Fault(circuit.gates.all(wires), wrong));
        }
        meter.spend(50)?;
        meter.resize(&mut counted, 100 * points.gates.count())?;
    }
    rule_out(&circuit.gates, &exclusions, meter)?;
    let conjuncts: Vec<_> =
        query.conjuncts.iter().map(|&conjunct| points.truth(START, conjunct)).collect();
    let all = points.gates.all(points.known.iter().copied().chain(conjuncts));
    rule_out(
        &points.gates,
        &[Line::Given(all), Line::Fault(Wire::TRUE, Rejection::Incomplete)],
        meter,
    )
}

/// What a temporal claim says: going through the interval, `keep` has the claim's truth value up to
/// the first step at which `stop` has.
struct Walk {
    backwards: bool,
    low: i64,
    high: Option<i64>,
    keep: Option<Formula>,
    stop: Option<Formula>,
    keeps_at_stop: bool,
    must_stop: bool,
}

impl Walk {
    fn of(node: Node, truth: bool) -> Option<Self> {
        use Binary::{Release, Since, StrongRelease, Triggered, Until, WeakUntil};
        let (op, left, right) = match node {
            Node::Shift(Shift::Next, _, f) | Node::Unary(Unary::Eventually, _, f) => {
                (Until, None, f)
            }
            Node::Shift(Shift::WeakNext, _, f) | Node::Unary(Unary::Always, _, f) => {
                (Release, None, f)
            }
            Node::Shift(Shift::Yesterday, _, f) | Node::Unary(Unary::Once, _, f) => {
                (Since, None, f)
            }
            Node::Shift(Shift::WeakYesterday, _, f) | Node::Unary(Unary::Historically, _, f) => {
                (Triggered, None, f)
            }
            Node::Binary(op, _, f, g) => (op, Some(f), g),
            _ => return None,
        };
        let (low, high) = match node {
            Node::Shift(_, steps, _) => (steps, Some(steps)),
            _ => node.window().map_or((0, None), |window| (window.low(), Some(window.high()))),
        };
        let keeps_at_stop = matches!(op, Release | StrongRelease | Triggered) == truth;
        let (keep, stop) = if keeps_at_stop { (Some(right), left) } else { (left, Some(right)) };
        Some(Self {
            backwards: matches!(op, Since | Triggered),
            low: low.into(),
            high: high.map(i64::from),
            keep,
            stop,
            keeps_at_stop,
            must_stop: !matches!(op, Release | WeakUntil | Triggered) == truth,
        })
    }
}

struct Points<'a> {
    formulas: &'a Formulas,
    finite: bool,
    gates: Gates<Unknown>,
    count: Point,
    truths: FxHashMap<(Point, Formula), Wire>,
    stops: FxHashMap<Claim, Point>,
    known: Vec<Wire>,
}

impl Points<'_> {
    fn introduce(&mut self) -> Point {
        let point = self.count;
        self.count += 1;
        let after_start = self.gap(START, point, 0);
        let before_end = if self.finite { self.gap(point, END, 0) } else { Wire::TRUE };
        self.known.extend([after_start, before_end]);
        point
    }

    fn gap(&mut self, from: Point, to: Point, steps: i64) -> Wire {
        if from == to {
            Wire::TRUE.is(steps <= 0)
        } else {
            self.gates.input(Unknown::Gap(Gap { from, to, steps }))
        }
    }

    /// `walk` comes to `to` at least `steps` after `from`.
    fn along(&mut self, walk: &Walk, from: Point, to: Point, steps: i64) -> Wire {
        if walk.backwards { self.gap(to, from, steps) } else { self.gap(from, to, steps) }
    }

    fn truth(&mut self, point: Point, root: Formula) -> Wire {
        let mut pending = vec![root];
        while let Some(&formula) = pending.last() {
            let node = self.formulas[formula];
            let of = |operand| self.truths.get(&(point, operand)).copied();
            let wire = match node {
                _ if of(formula).is_some() => of(formula),
                Node::Const(truth) => Some(Wire::TRUE.is(truth)),
                Node::Not(f) => of(f).map(|f| !f),
                Node::Connective(op, f, g) => of(f).zip(of(g)).map(|(f, g)| match op {
                    Connective::And => self.gates.and(f, g),
                    Connective::Or => self.gates.or(f, g),
                    Connective::Implies => self.gates.or(!f, g),
                    Connective::Xor => self.gates.xor(f, g),
                    Connective::Iff => !self.gates.xor(f, g),
                }),
                _ => Some(self.gates.input(Unknown::Holds(point, formula))),
            };
            match wire {
                Some(wire) => _ = (self.truths.insert((point, formula), wire), pending.pop()),
                None => pending.extend(node.operands()),
            }
        }
        self.truths[&(point, root)]
    }

    fn holds(&mut self, claim: Claim) -> Wire {
        self.truth(claim.point, claim.formula).is(claim.truth)
    }

    /// What `inference` says, unless it is malformed. The caller checks an exclusion.
    fn infer(&mut self, inference: &Inference) -> Option<Wire> {
        let cases = match *inference {
            Inference::Stop(claim) => return self.stop(claim),
            Inference::Instance(claim, point) => self.instance(claim, point)?,
            Inference::Offset(from, steps) => {
                (steps.unsigned_abs() < LONGEST).then_some(())?;
                let point = self.introduce();
                let exact = [self.gap(from, point, steps), self.gap(point, from, -steps)];
                let past_end = if self.finite && steps >= 0 {
                    self.gap(END, from, 1 - steps)
                } else {
                    Wire::FALSE
                };
                let before_start =
                    if steps < 0 { self.gap(from, START, steps + 1) } else { Wire::FALSE };
                vec![self.gates.all(exact), past_end, before_start]
            }
            Inference::Transfer(claim, point) => vec![
                !self.holds(claim),
                self.holds(Claim { point, ..claim }),
                self.gap(claim.point, point, 1),
                self.gap(point, claim.point, 1),
            ],
            Inference::Exclusion(ref claims) => {
                claims.iter().all(|claim| claim.point == claims[0].point).then_some(())?;
                claims.iter().map(|&claim| !self.holds(claim)).collect()
            }
            Inference::Cycle(ref gaps) => {
                let closed = gaps
                    .iter()
                    .zip(gaps.iter().cycle().skip(1))
                    .all(|(gap, next)| gap.to == next.from);
                (closed && gaps.iter().map(|gap| i128::from(gap.steps)).sum::<i128>() > 0)
                    .then_some(())?;
                gaps.iter().map(|gap| !self.gap(gap.from, gap.to, gap.steps)).collect()
            }
        };
        Some(self.gates.any(cases))
    }

    fn stop(&mut self, claim: Claim) -> Option<Wire> {
        let walk = Walk::of(self.formulas[claim.formula], claim.truth)?;
        let point = self.introduce();
        self.stops.insert(claim, point);
        let stops = self.gates.input(Unknown::Stops(point));
        let there = [
            self.along(&walk, claim.point, point, walk.low),
            walk.high.map_or(Wire::TRUE, |high| self.along(&walk, point, claim.point, -high)),
            walk.stop.map_or(Wire::FALSE, |formula| self.holds(Claim { point, formula, ..claim })),
        ];
        let there = self.gates.all(there);
        let needless = if walk.must_stop { !self.holds(claim) } else { Wire::TRUE };
        Some(self.gates.select(stops, there, needless))
    }

    fn instance(&mut self, claim: Claim, point: Point) -> Option<Vec<Wire>> {
        let (walk, stop) =
            (Walk::of(self.formulas[claim.formula], claim.truth)?, *self.stops.get(&claim)?);
        let stopped = [
            self.gates.input(Unknown::Stops(stop)),
            self.along(&walk, stop, point, walk.keeps_at_stop.into()),
        ];
        Some(vec![
            !self.holds(claim),
            self.holds(Claim { point, formula: walk.keep?, ..claim }),
            self.along(&walk, point, claim.point, 1 - walk.low),
            walk.high.map_or(Wire::FALSE, |high| self.along(&walk, claim.point, point, high + 1)),
            self.gates.all(stopped),
        ])
    }
}
