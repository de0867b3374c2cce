//! The inferences made so far, as clauses over claims and gaps.
//!
//! Every point is a step of the trace. A variable only implies what it stands for, so the false
//! ones of a model say nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::formula::{Formula, Formulas, Logic, Node};
use crate::solver::Query;
use crate::solver::backend::{Lit, Question, RESERVED_VARS, Sat, Sparse};
use crate::solver::certificate::{Claim, END, Gap, Inference, Point, START};
use crate::solver::encoding::obligations::shape::{Goal, Operator, Shape};
use crate::solver::meter::{Meter, Stop};

/// A model would rather make a claim than move a point.
const GAP_COST: u32 = 4;

/// A temporal operator as a walk through its interval: `keep` holds until `stop` does.
#[derive(Clone, Copy)]
pub(super) struct Scan {
    pub past: bool,
    pub low: i64,
    pub high: Option<i64>,
    pub keep: Option<Goal>,
    /// 1 if `keep` holds at the stop too, and otherwise 0.
    pub overlap: i64,
    pub stop: Option<Goal>,
    must_stop: bool,
}

impl Scan {
    pub fn signed(self, steps: i64) -> i64 {
        if self.past { -steps } else { steps }
    }

    /// The walk comes to `to` at least `steps` after `from`.
    fn gap(self, from: Point, to: Point, steps: i64) -> Gap {
        if self.past { Gap { from: to, to: from, steps } } else { Gap { from, to, steps } }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Meaning {
    Claim(Claim),
    Gap(Gap),
    /// The walk does stop, at this point.
    Found(Point),
    Internal,
}

#[derive(Default)]
pub(super) struct Model {
    pub claims: Vec<Claim>,
    pub gaps: Vec<Gap>,
    pub found: FxHashSet<Point>,
}

pub(super) struct Clauses<'a> {
    formulas: &'a Formulas,
    finite: bool,
    sat: Sparse,
    /// By variable.
    meanings: Vec<Meaning>,
    lits: FxHashMap<Meaning, Lit>,
    /// Claims whose connectives have no clauses yet.
    pending: Vec<(Lit, Claim)>,
    /// By point.
    is_stop: Vec<bool>,
    /// For each expanded claim, where it stops if it can.
    stops: FxHashMap<Claim, Option<Point>>,
    instances: FxHashSet<(Claim, Point)>,
    offsets: FxHashMap<(Point, i64), Point>,
    pub inferences: Vec<Inference>,
    counted: usize,
}

fn claim(point: Point, goal: Goal) -> Claim {
    Claim { point, formula: goal.part.formula, truth: goal.truth }
}

fn goal(claim: Claim) -> Goal {
    Goal { part: claim.formula.into(), truth: claim.truth }
}

impl<'a> Clauses<'a> {
    pub fn new(query: Query<'a>) -> Self {
        let mut this = Self {
            formulas: query.formulas,
            finite: query.logic == Logic::Ltlf,
            sat: Sparse::default(),
            meanings: vec![Meaning::Internal; RESERVED_VARS],
            lits: FxHashMap::default(),
            pending: Vec::new(),
            is_stop: vec![false],
            stops: FxHashMap::default(),
            instances: FxHashSet::default(),
            offsets: FxHashMap::default(),
            inferences: Vec::new(),
            counted: 0,
        };
        this.new_point(false);
        this
    }

    pub fn points(&self) -> usize {
        self.is_stop.len()
    }

    pub fn is_stop(&self, point: Point) -> bool {
        self.is_stop[point as usize]
    }

    pub fn stop_of(&self, claim: Claim) -> Option<Option<Point>> {
        self.stops.get(&claim).copied()
    }

    pub fn has_instance(&self, claim: Claim, point: Point) -> bool {
        self.instances.contains(&(claim, point))
    }

    pub fn root(&mut self, conjunct: Formula) -> Lit {
        self.holds(START, Goal::new(self.formulas, conjunct, true))
    }

    pub fn core(&self) -> &[Lit] {
        self.sat.core()
    }

    pub fn solve(&mut self, assume: &[Lit], meter: &mut Meter<'_>) -> Result<Option<Model>, Stop> {
        while let Some((guard, claim)) = self.pending.pop() {
            self.define(guard, claim);
            meter.spend(10)?;
        }
        meter.resize(&mut self.counted, 100 * (self.meanings.len() + self.inferences.len()))?;
        if !self.sat.solve(Question { assume, ..Question::default() }, meter)? {
            return Ok(None);
        }
        let mut model = Model::default();
        for var in self.sat.model() {
            match self.meanings[var] {
                Meaning::Claim(claim) => model.claims.push(claim),
                Meaning::Gap(gap) => model.gaps.push(gap),
                Meaning::Found(point) => model.found.extend([point]),
                Meaning::Internal => {}
            }
        }
        Ok(Some(model))
    }

    fn new_var(&mut self, meaning: Meaning) -> Lit {
        self.meanings.push(meaning);
        self.sat.new_var(if matches!(meaning, Meaning::Claim(_)) { 1 } else { GAP_COST })
    }

    fn lit(&mut self, meaning: Meaning) -> Lit {
        if let Some(&known) = self.lits.get(&meaning) {
            return known;
        }
        let lit = self.new_var(meaning);
        self.lits.insert(meaning, lit);
        if let Meaning::Claim(claim) = meaning {
            self.pending.push((lit, claim));
            if let Some(&opposite) =
                self.lits.get(&Meaning::Claim(Claim { truth: !claim.truth, ..claim }))
            {
                self.sat.add(&[!lit, !opposite]);
            }
        }
        lit
    }

    fn holds(&mut self, point: Point, goal: Goal) -> Lit {
        match self.formulas[goal.part.formula] {
            Node::Const(truth) => Lit::TRUE.signed(truth == goal.truth),
            _ => self.lit(Meaning::Claim(claim(point, goal))),
        }
    }

    fn gap(&mut self, gap: Gap) -> Lit {
        if gap.from == gap.to {
            Lit::TRUE.signed(gap.steps <= 0)
        } else {
            self.lit(Meaning::Gap(gap))
        }
    }

    /// A literal that implies both.
    fn both(&mut self, lits: [Lit; 2]) -> Lit {
        let both = self.new_var(Meaning::Internal);
        lits.into_iter().for_each(|lit| self.sat.add(&[!both, lit]));
        both
    }

    fn define(&mut self, guard: Lit, claim: Claim) {
        if self.scan(claim).is_some() {
            return;
        }
        let clauses = match Shape::of(self.formulas, goal(claim), None) {
            Shape::Same(inner) => vec![[inner; 2]],
            Shape::All(a, b) => vec![[a; 2], [b; 2]],
            Shape::Any(a, b) => vec![[a, b]],
            Shape::Agree(a, b) => vec![[a.negated(), b], [a, b.negated()]],
            _ => Vec::new(),
        };
        for goals in clauses {
            let [a, b] = goals.map(|goal| self.holds(claim.point, goal));
            self.sat.add(&[!guard, a, b]);
        }
    }

    /// The walk of a temporal claim.
    pub fn scan(&self, claim: Claim) -> Option<Scan> {
        let Operator { until, strong, past, window, left, right } =
            Operator::of(self.formulas, goal(claim))?;
        let (keep, stop) = if until { (left, Some(right)) } else { (Some(right), left) };
        let (low, high) =
            window.map_or((0, None), |window| (window.low().into(), Some(window.high().into())));
        Some(Scan { past, low, high, keep, overlap: (!until).into(), stop, must_stop: strong })
    }

    fn new_point(&mut self, is_stop: bool) -> Point {
        let point = self.points() as Point;
        self.is_stop.push(is_stop);
        for (from, to) in
            [(START, point), (point, END)].into_iter().take(1 + usize::from(self.finite))
        {
            let inside = self.gap(Gap { from, to, steps: 0 });
            self.sat.add(&[inside]);
        }
        point
    }

    pub fn expand(&mut self, claim: Claim, scan: Scan) {
        self.inferences.push(Inference::Stop(claim));
        let (holds, point) = (self.lit(Meaning::Claim(claim)), self.new_point(true));
        self.stops.insert(claim, scan.stop.map(|_| point));
        let found = scan.stop.map_or(Lit::FALSE, |_| self.lit(Meaning::Found(point)));
        let gaps = [
            Some(scan.gap(claim.point, point, scan.low)),
            scan.high.map(|high| scan.gap(point, claim.point, -high)),
        ];
        if let Some(stop) = scan.stop {
            let mut needs: Vec<_> = gaps.into_iter().flatten().map(|gap| self.gap(gap)).collect();
            needs.push(self.holds(point, stop));
            needs.into_iter().for_each(|need| self.sat.add(&[!found, need]));
        }
        if scan.must_stop {
            self.sat.add(&[!holds, found]);
        }
    }

    pub fn offset(&mut self, from: Point, steps: i64) -> Point {
        if let Some(&known) = self.offsets.get(&(from, steps)) {
            return known;
        }
        self.inferences.push(Inference::Offset(from, steps));
        let point = self.new_point(false);
        self.offsets.insert((from, steps), point);
        let exact = [Gap { from, to: point, steps }, Gap { from: point, to: from, steps: -steps }]
            .map(|gap| self.gap(gap));
        let exact = self.both(exact);
        let outside = match steps {
            ..0 => self.gap(Gap { from, to: START, steps: steps + 1 }),
            _ if self.finite => self.gap(Gap { from: END, to: from, steps: 1 - steps }),
            _ => Lit::FALSE,
        };
        self.sat.add(&[exact, outside]);
        point
    }

    pub fn instantiate(&mut self, claim: Claim, scan: Scan, point: Point) {
        let Some(keep) = scan.keep.filter(|_| self.instances.insert((claim, point))) else {
            return;
        };
        self.inferences.push(Inference::Instance(claim, point));
        let mut clause = vec![!self.lit(Meaning::Claim(claim)), self.holds(point, keep)];
        clause.push(self.gap(scan.gap(point, claim.point, 1 - scan.low)));
        clause.extend(scan.high.map(|high| self.gap(scan.gap(claim.point, point, high + 1))));
        if let Some(stop) = self.stop_of(claim).flatten() {
            let stopped =
                [self.lit(Meaning::Found(stop)), self.gap(scan.gap(stop, point, scan.overlap))];
            clause.push(self.both(stopped));
        }
        self.sat.add(&clause);
    }

    /// Learns that no step has all of `claims`.
    pub fn clash(&mut self, mut claims: Vec<Claim>) {
        let point = claims.iter().map(|claim| claim.point).min().unwrap_or(START);
        for claim in claims.iter_mut().filter(|claim| claim.point != point) {
            self.inferences.push(Inference::Transfer(*claim, point));
            let from = std::mem::replace(&mut claim.point, point);
            let [there, here] = [from, point].map(|point| self.holds(point, goal(*claim)));
            let [before, after] = [(from, point), (point, from)]
                .map(|(from, to)| self.gap(Gap { from, to, steps: 1 }));
            self.sat.add(&[!there, here, after, before]);
        }
        let clause: Vec<_> = claims.iter().map(|&claim| !self.holds(point, goal(claim))).collect();
        self.sat.add(&clause);
        self.inferences.push(Inference::Exclusion(claims));
    }

    pub fn cycle(&mut self, gaps: Vec<Gap>) {
        let clause: Vec<_> = gaps.iter().map(|&gap| !self.gap(gap)).collect();
        self.sat.add(&clause);
        self.inferences.push(Inference::Cycle(gaps));
    }
}
