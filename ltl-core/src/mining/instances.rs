//! Evaluates the instances of a template without building them.
//!
//! A binding gives each hole a literal: `2a` is atom `a` and `2a + 1` its negation, and after the
//! atoms come `true` and `false`.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::propositions::Propositions;
use super::{Error, MAX_INSTANCES, Template};
use crate::batch::{Bits, Layout, Operators};
use crate::formula::{Connective, Formula, Formulas, Node};

/// About how many words are evaluated between looks at the clock.
const CHUNK_WORDS: usize = 1 << 24;

/// How many literals are tried in a hole to see whether it matters.
const STAND_INS: usize = 8;

/// Some traces, as the row of each literal.
pub(super) struct World {
    pub layout: Layout,
    pub literals: Vec<Bits>,
}

impl World {
    pub fn new(layout: Layout, atoms: Vec<Bits>) -> Self {
        let both = |row: Bits| {
            let negation = layout.not(&row);
            [row, negation]
        };
        let literals = atoms.into_iter().chain([layout.steps().clone()]).flat_map(both).collect();
        Self { layout, literals }
    }
}

/// How an instance did.
pub(super) struct Tally {
    pub support: usize,
    pub exceptions: usize,
    /// As [`Evaluator::damage`] gives it.
    pub damage: [f64; 2],
}

/// One template on one world.
pub(super) struct Evaluator<'a> {
    template: &'a Template,
    pub world: &'a World,
    /// By subformula: the one hole that it depends on, and its row for each literal there.
    rows: Vec<Option<(usize, Vec<OnceLock<Bits>>)>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(template: &'a Template, world: &'a World) -> Self {
        let formulas = &template.formulas;
        let mut rows: Vec<_> = (0..formulas.node_count()).map(|_| None).collect();
        for part in formulas.subformulas(&[template.root]) {
            let is_shared = formulas.atoms(&[part]).len() > 1;
            for operand in formulas[part].operands().filter(|_| is_shared) {
                let hole = match formulas.atoms(&[operand])[..] {
                    [atom] if atom != operand => template.holes.iter().position(|it| it.0 == atom),
                    _ => None,
                };
                rows[operand.index()] =
                    hole.map(|hole| (hole, vec![OnceLock::new(); world.literals.len()]));
            }
        }
        Self { template, world, rows }
    }

    fn row(&self, part: Formula, binding: &[usize]) -> Cow<'_, Bits> {
        if let Some(hole) = self.template.holes.iter().position(|it| it.0 == part) {
            return Cow::Borrowed(&self.world.literals[binding[hole]]);
        }
        let compute = || {
            let (node, layout) = (self.template.formulas[part], &self.world.layout);
            let mut operands = node.operands().map(|operand| self.row(operand, binding));
            let [f, g] = [(); 2].map(|()| operands.next().unwrap_or(Cow::Borrowed(layout.steps())));
            layout.apply(node, &f, &g).expect("each name of a template is a hole")
        };
        match &self.rows[part.index()] {
            Some((hole, rows)) => Cow::Borrowed(rows[binding[*hole]].get_or_init(compute)),
            None => Cow::Owned(compute()),
        }
    }

    /// Where the instance demands something, and where that holds.
    fn demands(&self, binding: &[usize]) -> [Cow<'_, Bits>; 2] {
        let (formulas, layout) = (&self.template.formulas, &self.world.layout);
        let Some(body) = self.template.body() else {
            return [Cow::Borrowed(layout.firsts()), self.row(self.template.root, binding)];
        };
        match formulas[body] {
            Node::Connective(Connective::Implies, trigger, then) => {
                [trigger, then].map(|it| self.row(it, binding))
            }
            _ => [Cow::Borrowed(layout.steps()), self.row(body, binding)],
        }
    }

    /// How many traces it fails on, and in how many stretches. Failures that come while the demand
    /// stays unmet have one cause, and are one stretch.
    pub fn damage(&self, binding: &[usize]) -> [f64; 2] {
        let ([occasions, met], layout) = (self.demands(binding), &self.world.layout);
        if occasions.is_within(&met) {
            return [0.0; 2];
        }
        let failures = &*occasions - &*met;
        let stretches = layout.until(&layout.not(&met), &failures);
        let traces = &layout.until(layout.steps(), &failures) & layout.firsts();
        [traces, &stretches - &layout.next(&stretches)].map(|it| it.count() as f64)
    }

    fn exceptions(&self, binding: &[usize], within: &Bits) -> usize {
        let [occasions, met] = self.demands(binding);
        (&(&*occasions - &*met) & within).count()
    }

    /// `None` unless it holds on this share of its occasions.
    pub fn tally(&self, binding: &[usize], confidence: f64) -> Option<Tally> {
        let [occasions, met] = self.demands(binding);
        if occasions.is_within(&met) {
            return Some(Tally { support: occasions.count(), exceptions: 0, damage: [0.0; 2] });
        }
        let (support, exceptions) =
            (confidence < 1.0).then(|| (occasions.count(), (&*occasions - &*met).count()))?;
        let holds = (support - exceptions) as f64 / support as f64 >= confidence;
        holds.then(|| Tally { support, exceptions, damage: self.damage(binding) })
    }
}

/// The instances of one template, numbered, on the recorded traces.
pub(super) struct Instances<'a> {
    pub on: Evaluator<'a>,
    /// By hole: the literals that it takes.
    choices: Vec<Vec<usize>>,
    pub count: usize,
    /// The steps from which the template's deadline does not fall past the end of the trace.
    in_time: Bits,
}

impl<'a> Instances<'a> {
    pub fn new(
        template: &'a Template,
        formulas: &Formulas,
        propositions: &Propositions,
        world: &'a World,
    ) -> Result<Self, Error> {
        let choices = |&(hole, is_fixed): &(Formula, bool)| {
            let literals =
                (0..2 * propositions.atoms.len()).step_by(if template.negates { 1 } else { 2 });
            let (Node::Signal(signal), true) = (template.formulas[hole], is_fixed) else {
                return Ok(literals.collect());
            };
            let name = template.formulas[signal].to_string();
            let is_it = |&atom: &Formula| matches!(formulas[atom], Node::Signal(it) if formulas[it].to_string() == name);
            let atom = propositions.atoms.iter().position(is_it);
            atom.map(|atom| vec![2 * atom]).ok_or(Error::UnknownSignal(name))
        };
        let choices: Vec<Vec<usize>> =
            template.holes.iter().map(choices).collect::<Result<_, _>>()?;
        let count = choices.iter().map(Vec::len).fold(1, usize::saturating_mul);
        if count > MAX_INSTANCES {
            return Err(Error::TooManyInstances(template.text.clone()));
        }
        let horizon = template.body().map_or(0, |_| template.deadline());
        let in_time = world.layout.shifted(world.layout.steps(), horizon, true);
        Ok(Self { on: Evaluator::new(template, world), choices, count, in_time })
    }

    pub fn chunks(&self) -> impl Iterator<Item = Range<usize>> {
        let size = (CHUNK_WORDS / self.on.world.layout.steps().len()).clamp(16, 1 << 16);
        (0..self.count).step_by(size).map(move |start| start..self.count.min(start + size))
    }

    /// The binding with this number, unless it gives two holes one atom.
    pub fn binding(&self, mut number: usize) -> Option<Vec<usize>> {
        let mut binding: Vec<usize> = Vec::with_capacity(self.choices.len());
        for choices in &self.choices {
            let literal = choices[number % choices.len()];
            number /= choices.len();
            if binding.iter().any(|other| other / 2 == literal / 2) {
                return None;
            }
            binding.push(literal);
        }
        Some(binding)
    }

    /// Whether it does as well whatever stands in one of its holes: `true`, `false`, or, as a hole can
    /// be on both sides of a rule, another literal. Where there are exceptions, up to twice as many
    /// count as doing as well.
    pub fn is_vacuous(&self, binding: &[usize], tally: &Tally) -> bool {
        let constants = self.on.world.literals.len() - 2;
        let is_idle = |hole: usize| {
            let others = [constants, constants + 1, binding[hole] ^ 1].into_iter();
            others.chain(0..constants.min(STAND_INS)).all(|other| {
                let mut stuck = binding.to_vec();
                stuck[hole] = other;
                self.on.exceptions(&stuck, &self.in_time) <= 2 * tally.exceptions
            })
        };
        tally.support == 0 || (0..binding.len()).any(is_idle)
    }
}
