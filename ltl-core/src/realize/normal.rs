//! Formulas in a normal form: negations and `X` pushed to the leaves, intervals unrolled, and `U`
//! and `W` as the only temporal operators.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::foresight::Foresight;
use super::observer::Observer;
use crate::formula::{Binary, Connective, Formula, Formulas, Interval, Logic, Node, Shift, Unary};
use crate::solver::meter::{Meter, Stop};

/// An interval that starts later than this is better kept in a delay line than in an automaton.
const LATEST_COUNTED_START: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Id(u32);

/// How far ahead a formula is judged.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Delay {
    pub steps: u32,
    /// Whether it comes from an interval that an automaton should count through.
    counted: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Normal {
    /// A formula with no future operator has this truth value. The formula `true` says that the
    /// step exists.
    Present(Formula, bool, Delay),
    /// All or any of the parts. With none it is a constant.
    Junction {
        all: bool,
        parts: Rc<[Id]>,
    },
    Until {
        strong: bool,
        left: Id,
        right: Id,
    },
}

/// What lies in a formula. Arrays are indexed by whether an until is strong.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    pub has: [bool; 2],
    /// Whether one lies inside an until of the other kind.
    pub has_nested: [bool; 2],
    pub depth: u32,
    counted: bool,
}

impl Traits {
    /// Whether it is best judged a fixed number of steps late.
    pub fn is_lookahead(self) -> bool {
        self.has == [false; 2] && !self.counted
    }

    fn with(self, other: Self) -> Self {
        let either = |a: [bool; 2], b: [bool; 2]| [a[0] || b[0], a[1] || b[1]];
        let (has, has_nested) =
            (either(self.has, other.has), either(self.has_nested, other.has_nested));
        Self {
            has,
            has_nested,
            depth: self.depth.max(other.depth),
            counted: self.counted || other.counted,
        }
    }
}

#[derive(Default)]
pub(super) struct Normals {
    nodes: Vec<(Normal, Traits)>,
    ids: FxHashMap<Normal, Id>,
}

impl Normals {
    pub fn get(&self, id: Id) -> Normal {
        self.nodes[id.0 as usize].0.clone()
    }

    pub fn traits(&self, id: Id) -> Traits {
        self.nodes[id.0 as usize].1
    }

    fn add(&mut self, node: Normal) -> Id {
        let traits = match node {
            Normal::Present(_, _, Delay { steps, counted }) => {
                Traits { depth: steps, counted, ..Traits::default() }
            }
            Normal::Junction { ref parts, .. } => {
                parts.iter().map(|&part| self.traits(part)).fold(Traits::default(), Traits::with)
            }
            Normal::Until { strong, left, right } => {
                let mut traits = self.traits(left).with(self.traits(right));
                traits.has_nested[usize::from(!strong)] |= traits.has[usize::from(!strong)];
                traits.has[usize::from(strong)] = true;
                traits
            }
        };
        *self.ids.entry(node.clone()).or_insert_with(|| {
            self.nodes.push((node, traits));
            Id(self.nodes.len() as u32 - 1)
        })
    }

    pub fn constant(&mut self, truth: bool) -> Id {
        self.add(Normal::Junction { all: truth, parts: [].into() })
    }

    fn truth(&self, id: Id) -> Option<bool> {
        match self.get(id) {
            Normal::Junction { all, parts } if parts.is_empty() => Some(all),
            _ => None,
        }
    }

    /// The parts of `id` as a conjunction, or as a disjunction.
    pub fn parts(&self, id: Id, of_all: bool) -> Rc<[Id]> {
        match self.get(id) {
            Normal::Junction { all, parts } if all == of_all => parts,
            _ => [id].into(),
        }
    }

    pub fn junction(&mut self, all: bool, parts: &[Id]) -> Id {
        let mut flat: Vec<_> =
            parts.iter().flat_map(|&part| self.parts(part, all).to_vec()).collect();
        flat.sort_unstable();
        flat.dedup();
        match flat[..] {
            [only] => only,
            _ if flat.iter().any(|&part| self.truth(part).is_some()) => self.constant(!all),
            _ => self.add(Normal::Junction { all, parts: flat.into() }),
        }
    }

    pub fn until(&mut self, strong: bool, left: Id, right: Id) -> Id {
        match (self.truth(left), self.truth(right)) {
            (Some(false), _) | (_, Some(true)) => right,
            (_, Some(false)) if strong => right,
            (Some(true), _) if !strong => left,
            (Some(true), _) if self.quantified(right, false).is_some() => right,
            (_, Some(false)) if self.quantified(left, true).is_some() => left,
            _ => self.add(Normal::Until { strong, left, right }),
        }
    }

    /// `G inner`, or else `F inner`.
    pub fn quantify(&mut self, always: bool, inner: Id) -> Id {
        let other = self.constant(!always);
        if always { self.until(false, inner, other) } else { self.until(true, other, inner) }
    }

    /// What [`Self::quantify`] made `id` of.
    pub fn quantified(&self, id: Id, always: bool) -> Option<Id> {
        match self.get(id) {
            Normal::Until { strong: false, left, right }
                if always && self.truth(right) == Some(false) =>
            {
                Some(left)
            }
            Normal::Until { strong: true, left, right }
                if !always && self.truth(left) == Some(true) =>
            {
                Some(right)
            }
            _ => None,
        }
    }

    /// `root` and all below it, operands first.
    pub fn below(&self, root: Id) -> Vec<Id> {
        let (mut pending, mut found) = (std::collections::BTreeSet::from([root]), Vec::new());
        while let Some(id) = pending.pop_last() {
            found.push(id);
            match self.get(id) {
                Normal::Present(..) => {}
                Normal::Junction { parts, .. } => pending.extend(&*parts),
                Normal::Until { left, right, .. } => pending.extend([left, right]),
            }
        }
        found.reverse();
        found
    }

    /// Rebuilds all below `root`. `change` gets each until, and its operands as already rebuilt.
    pub fn rebuild(
        &mut self,
        root: Id,
        mut change: impl FnMut(&mut Self, Id, bool, [Id; 2]) -> Id,
    ) -> FxHashMap<Id, Id> {
        let mut built = FxHashMap::default();
        for id in self.below(root) {
            let new = match self.get(id) {
                Normal::Present(..) => id,
                Normal::Junction { all, parts } => {
                    self.junction(all, &parts.iter().map(|part| built[part]).collect::<Vec<_>>())
                }
                Normal::Until { strong, left, right } => {
                    change(self, id, strong, [built[&left], built[&right]])
                }
            };
            built.insert(id, new);
        }
        built
    }

    /// All below `root`, with `new` for the until `old`.
    pub fn replace(&mut self, root: Id, old: Id, new: Id) -> FxHashMap<Id, Id> {
        self.rebuild(
            root,
            |this, id, strong, [left, right]| {
                if id == old { new } else { this.until(strong, left, right) }
            },
        )
    }

    /// The normal form of `root`.
    pub fn of(
        &mut self,
        observer: &mut Observer,
        root: Formula,
        logic: Logic,
        meter: &mut Meter<'_>,
    ) -> Result<Id, Stop> {
        let root = observer.formulas.rebuild(root, |formulas, _, node| {
            formulas.add(weak_until(formulas, node).unwrap_or(node))
        });
        let (root, has_future) = Foresight::separate(observer, root, meter)?;
        let formulas = &mut observer.formulas;
        let exists = (logic == Logic::Ltlf).then(|| formulas.constant(true));
        let mut reader = Reader {
            normals: self,
            formulas,
            has_future,
            exists,
            known: FxHashMap::default(),
            meter,
        };
        reader.read(root, true, Delay::default())
    }
}

/// `f W g`, if `node` is `(f U g) | G f`.
pub(super) fn weak_until(formulas: &Formulas, node: Node) -> Option<Node> {
    let Node::Connective(Connective::Or, a, b) = node else { return None };
    [(a, b), (b, a)].into_iter().find_map(|(a, b)| match (formulas[a], formulas[b]) {
        (Node::Binary(Binary::Until, None, f, g), Node::Unary(Unary::Always, None, same))
            if f == same =>
        {
            Some(Node::Binary(Binary::WeakUntil, None, f, g))
        }
        _ => None,
    })
}

struct Reader<'a, 'm> {
    normals: &'a mut Normals,
    formulas: &'a Formulas,
    has_future: FxHashMap<Formula, bool>,
    /// The formula `true`, if traces are finite.
    exists: Option<Formula>,
    known: FxHashMap<(Formula, bool, Delay), Id>,
    meter: &'a mut Meter<'m>,
}

/// `left U right` or, if not `until`, `left R right`; where `strong` differs, `W` or `M`.
struct Operator {
    until: bool,
    strong: bool,
    left: Option<Formula>,
    right: Formula,
}

impl Reader<'_, '_> {
    fn read(&mut self, formula: Formula, truth: bool, delay: Delay) -> Result<Id, Stop> {
        if let Some(&known) = self.known.get(&(formula, truth, delay)) {
            return Ok(known);
        }
        self.meter.spend(30)?;
        self.meter.allocate(300)?;
        let operator = |until: bool, strong: bool, left, right| Operator {
            until: until == truth,
            strong: strong == truth,
            left,
            right,
        };
        let id = match self.formulas[formula] {
            Node::Const(value) => self.normals.constant(value == truth),
            Node::Not(f) => self.read(f, !truth, delay)?,
            Node::Connective(op, f, g) if self.has_future[&formula] => {
                self.connective(formula, (op, f, g), truth, delay)?
            }
            Node::Shift(op @ (Shift::Next | Shift::WeakNext), steps, f) => {
                let later =
                    Delay { steps: delay.steps.checked_add(steps).ok_or(Stop::Memory)?, ..delay };
                let (strong, there) = ((op == Shift::Next) == truth, self.read(f, truth, later)?);
                self.at(later, strong, there)
            }
            Node::Unary(op @ (Unary::Eventually | Unary::Always), window, f) => {
                let some = op == Unary::Eventually;
                self.temporal(&operator(some, some, None, f), window, truth, delay)?
            }
            Node::Binary(op, window, f, g) if self.has_future[&formula] => {
                let (until, strong) = (
                    matches!(op, Binary::Until | Binary::WeakUntil),
                    matches!(op, Binary::Until | Binary::StrongRelease),
                );
                self.temporal(&operator(until, strong, Some(f), g), window, truth, delay)?
            }
            _ => self.normals.add(Normal::Present(formula, truth, delay)),
        };
        self.known.insert((formula, truth, delay), id);
        Ok(id)
    }

    fn connective(
        &mut self,
        formula: Formula,
        (op, f, g): (Connective, Formula, Formula),
        truth: bool,
        delay: Delay,
    ) -> Result<Id, Stop> {
        let mut junction = |all, parts: &[(Formula, bool)]| {
            let parts = parts.iter().map(|&(part, truth)| self.read(part, truth, delay));
            parts.collect::<Result<Vec<_>, _>>().map(|parts| self.normals.junction(all, &parts))
        };
        match op {
            Connective::Implies => junction(!truth, &[(f, !truth), (g, truth)]),
            Connective::Iff | Connective::Xor => {
                let same = (op == Connective::Iff) == truth;
                let cases = [
                    junction(true, &[(f, true), (g, same)])?,
                    junction(true, &[(f, false), (g, !same)])?,
                ];
                Ok(self.normals.junction(false, &cases))
            }
            Connective::And | Connective::Or => {
                let chain = self.formulas.chain(formula, op).into_iter();
                let parts: Vec<_> =
                    chain.map(|part| self.read(part, truth, delay)).collect::<Result<_, _>>()?;
                Ok(self.normals.junction((op == Connective::And) == truth, &parts))
            }
        }
    }

    /// Whether there is, or is not, a step so far ahead.
    fn step(&mut self, delay: Delay, exists: bool) -> Id {
        match self.exists.filter(|_| delay.steps > 0) {
            Some(formula) => self.normals.add(Normal::Present(formula, exists, delay)),
            None => self.normals.constant(exists),
        }
    }

    /// `there`, which is about the step at `delay`, with that step needed or not.
    fn at(&mut self, delay: Delay, strong: bool, there: Id) -> Id {
        let step = self.step(delay, strong);
        self.normals.junction(strong, &[step, there])
    }

    fn temporal(
        &mut self,
        operator: &Operator,
        window: Option<Interval>,
        truth: bool,
        delay: Delay,
    ) -> Result<Id, Stop> {
        let &Operator { until, strong, left, right } = operator;
        let counted = delay.counted || window.is_some_and(|it| it.low() <= LATEST_COUNTED_START);
        let later = |steps| {
            delay.steps.checked_add(steps).map(|steps| Delay { steps, counted }).ok_or(Stop::Memory)
        };
        let operands = |this: &mut Self, delay| {
            let left = match left {
                Some(left) => this.read(left, truth, delay)?,
                None => this.normals.constant(until),
            };
            Ok::<_, Stop>((left, this.read(right, truth, delay)?))
        };
        let Some(window) = window else {
            let (left, right) = operands(self, delay)?;
            let (kept, mut done) = if until {
                (left, right)
            } else {
                (right, self.normals.junction(true, &[left, right]))
            };
            if !strong {
                let last = self.step(later(1)?, false);
                let kept_to_the_end = self.normals.junction(true, &[kept, last]);
                done = self.normals.junction(false, &[done, kept_to_the_end]);
            }
            let goes_on = self.at(later(1)?, true, kept);
            return Ok(self.normals.until(strong, goes_on, done));
        };
        let mut rest = self.normals.constant(!until);
        for offset in (window.low()..=window.high()).rev() {
            let (left, right) = operands(self, later(offset)?)?;
            let goes_on = self.normals.junction(until, &[left, rest]);
            let here = self.normals.junction(!until, &[right, goes_on]);
            rest = self.at(later(offset)?, strong, here);
            self.meter.allocate(200 + 8 * self.normals.parts(rest, !until).len())?;
            self.meter.spend(30 + self.normals.parts(rest, !until).len())?;
        }
        Ok(rest)
    }
}
