//! An [`Observer`] as BDDs: the positions of a game and the steps between them.
//!
//! A *state* gives the latches' values. In a step one player sets some signals, which makes a
//! *half-step*, and then the other sets the rest.

use rustc_hash::FxHashMap;

use super::layout::layout;
use super::objective::Objective;
use super::observer::Observer;
use crate::formula::{Formula, Logic, Side};
use crate::solver::Query;
use crate::solver::backend::bdd::{Bdd, Bdds, Substitution};
use crate::solver::encoding::circuit::{Circuit, Input, Wire, functions, interleave};
use crate::solver::meter::{Meter, Stop};

/// The first variables are kept for a strategy's memory.
pub(super) const MEMORY_BITS: u32 = 128;

pub(super) struct Arena<'f, 'a, 'b> {
    pub bdds: Bdds<'a, 'b>,
    pub circuit: Circuit<'f>,
    /// From variable [`MEMORY_BITS`] on, each with its next value if it is a latch.
    pub inputs: Vec<(Input, Option<Wire>)>,
    pub initial: Bdd,
    /// The steps that keep every signal in its range.
    pub steps: Bdd,
    /// Sets of steps. Each has a variable, after the inputs', for "it comes only finitely often".
    pub colours: Vec<Bdd>,
    /// The objectives, over those variables.
    pub objectives: Vec<Bdd>,
    /// Cubes of the inputs' variables, and of the outputs'.
    signals: [Bdd; 2],
    next: Substitution,
}

impl<'f, 'a, 'b> Arena<'f, 'a, 'b> {
    /// `watched` is a further formula that the circuit is to have.
    pub fn new(
        observer: &'f Observer,
        objectives: &[Objective],
        watched: Option<Formula>,
        meter: &'a mut Meter<'b>,
    ) -> Result<Self, Stop> {
        let mut seen = Vec::new();
        objectives.iter().for_each(|objective| colours_of(objective, &mut seen));
        let subjects: Vec<_> = observer.subjects().collect();
        let roots: Vec<_> = seen
            .iter()
            .chain(&watched)
            .chain(&subjects)
            .chain(observer.latches.values())
            .copied()
            .collect();
        let query = Query { formulas: &observer.formulas, conjuncts: &roots, logic: Logic::Ltl };
        let mut circuit = Circuit::of(&observer.formulas, &roots, Logic::Ltl, meter)?;
        let mut wires: Vec<_> = seen.iter().map(|&colour| circuit.truth(colour)).collect();
        wires.push(circuit.in_domain);
        let subjects: Vec<_> =
            subjects.iter().chain(&watched).map(|&it| circuit.truth(it)).collect();
        let (order, nexts) = layout(observer, &mut circuit, &subjects, &wires, meter)?;
        let inputs: Vec<_> = interleave(query, order)
            .into_iter()
            .map(|input| (input, nexts.get(&input).copied()))
            .collect();
        let numbers: FxHashMap<_, _> =
            inputs.iter().map(|input| input.0).zip(MEMORY_BITS..).collect();
        let latches: Vec<_> = inputs
            .iter()
            .filter_map(|&(input, next)| Some((input, numbers[&input], next?)))
            .collect();
        wires.extend(latches.iter().map(|latch| latch.2));

        let mut bdds = Bdds::new(meter);
        let first_colour = MEMORY_BITS + inputs.len() as u32;
        bdds.reorder_as_needed(first_colour + seen.len() as u32);
        let mut functions =
            functions(&circuit, |input| numbers[&input], &wires, &mut bdds)?.into_iter();
        let (mut colours, mut vars) = (Vec::new(), FxHashMap::default());
        for (&formula, function) in seen.iter().zip(&mut functions) {
            let place =
                colours.iter().position(|known| *known == function).unwrap_or(colours.len());
            colours.extend((place == colours.len()).then_some(function));
            vars.insert(formula, first_colour + place as u32);
        }
        let (in_domain, state) = (
            functions.next().unwrap_or(Bdd::TRUE),
            bdds.cube(latches.iter().map(|latch| (latch.1, true)))?,
        );
        let mut cube_of = |side| {
            let is_chosen = |input: &&(Input, Option<Wire>)| matches!(**input, (Input::Signal(it, _), None) if observer.formulas[it].side == side);
            bdds.cube(inputs.iter().filter(is_chosen).map(|input| (numbers[&input.0], true)))
        };
        Ok(Self {
            signals: [cube_of(Side::Input)?, cube_of(Side::Output)?],
            next: Substitution::new(latches.iter().map(|latch| latch.1).zip(functions)),
            initial: bdds.cube(latches.iter().map(|latch| (latch.1, latch.0 == Input::First)))?,
            steps: bdds.and_exists(&in_domain, &Bdd::TRUE, &state)?,
            objectives: objectives
                .iter()
                .map(|it| condition(it, &vars, &mut bdds))
                .collect::<Result<_, _>>()?,
            colours,
            inputs,
            circuit,
            bdds,
        })
    }

    pub fn colour_var(&self, colour: usize) -> u32 {
        MEMORY_BITS + (self.inputs.len() + colour) as u32
    }

    /// The steps that enter one of `states`.
    pub fn entering(&mut self, states: &Bdd) -> Result<Bdd, Stop> {
        self.bdds.compose(states, &self.next)
    }

    /// Where `side` can set its signals so that `f` and `g` hold.
    pub fn can(&mut self, side: Side, f: &Bdd, g: &Bdd) -> Result<Bdd, Stop> {
        self.bdds.and_exists(f, g, &self.signals[usize::from(side == Side::Output)])
    }

    pub fn starts_in(&mut self, states: &Bdd) -> Result<bool, Stop> {
        self.bdds.meets(&self.initial, states)
    }
}

fn colours_of(objective: &Objective, seen: &mut Vec<Formula>) {
    match objective {
        Objective::Often(formula, _) => seen.push(*formula),
        Objective::Junction { parts, .. } => parts.iter().for_each(|part| colours_of(part, seen)),
    }
}

fn condition(
    objective: &Objective,
    vars: &FxHashMap<Formula, u32>,
    bdds: &mut Bdds<'_, '_>,
) -> Result<Bdd, Stop> {
    match objective {
        Objective::Often(formula, truth) => bdds.cube([(vars[formula], !truth)]),
        Objective::Junction { all, parts } => {
            parts.iter().try_fold(if *all { Bdd::TRUE } else { Bdd::FALSE }, |so_far, part| {
                let part = condition(part, vars, bdds)?;
                if *all { bdds.and(&so_far, &part) } else { bdds.or(&so_far, &part) }
            })
        }
    }
}
