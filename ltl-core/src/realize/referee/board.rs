//! A claim's circuit as the referee's BDDs, and what a condition asks of its latches and steps.

use rustc_hash::FxHashMap;

use super::diagrams::{Diagrams, Set};
use crate::formula::{Formulas, Side};
use crate::realize::claim::{Claim, Condition};
use crate::realize::machine::Pin;
use crate::solver::encoding::circuit::{Gate, Wire};
use crate::solver::meter::{Meter, Stop};

/// The variable at this level plus `n` says that colour `n` comes only finitely often.
pub(super) const FIRST_COLOUR: u32 = 1 << 30;

/// What one player chooses in a step.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    /// The conjunction of its variables.
    pub bits: Set,
    pub in_range: Set,
}

pub(super) struct Board<'c, 'a, 'b> {
    pub sets: Diagrams<'a, 'b>,
    claim: &'c Claim,
    levels: FxHashMap<Pin, u32>,
    /// By gate.
    functions: Vec<Option<Set>>,
    /// By level: the next value of a latch. A signal stands for itself.
    nexts: Vec<Set>,
    latches: Vec<u32>,
    /// The environment's, and the system's.
    choices: [Choice; 2],
    /// Sets of steps.
    pub colours: Vec<Set>,
}

impl<'c, 'a, 'b> Board<'c, 'a, 'b> {
    pub fn new(
        formulas: &Formulas,
        claim: &'c Claim,
        meter: &'a mut Meter<'b>,
    ) -> Result<Self, Stop> {
        let mut this = Self {
            sets: Diagrams::new(meter),
            claim,
            levels: claim.order.iter().copied().zip(0..).collect(),
            functions: vec![None; claim.machine.gates.count()],
            nexts: Vec::new(),
            latches: Vec::new(),
            choices: [Choice { bits: Set::ALL, in_range: Set::ALL }; 2],
            colours: Vec::new(),
        };
        let mut bits = [Vec::new(), Vec::new()];
        for (&pin, level) in claim.order.iter().zip(0..) {
            let next = match pin {
                Pin::Latch(latch) => this.function(claim.machine.latches[latch])?,
                Pin::Bit(_) => this.sets.variable(level)?,
            };
            this.nexts.push(next);
            match pin {
                Pin::Latch(_) => this.latches.push(level),
                Pin::Bit((signal, _)) => {
                    bits[usize::from(formulas[signal].side == Side::Output)].push(next)
                }
            }
        }
        for (choice, bits) in this.choices.iter_mut().zip(bits) {
            choice.bits = this.sets.meet(true, &bits)?;
        }
        for (signal, declared) in formulas.signals() {
            let (top, mut fits) = (declared.domain.top_level(), Set::ALL);
            for bit in 0..u64::BITS - top.leading_zeros() {
                // A bit that nothing reads can be clear.
                let level = this.levels.get(&Pin::Bit((signal, bit)));
                let clear =
                    level.map_or(Ok(Set::NONE), |&level| this.sets.variable(level))?.is(false);
                fits = this.sets.meet(top >> bit & 1 == 0, &[clear, fits])?;
            }
            let choice = &mut this.choices[usize::from(declared.side == Side::Output)];
            choice.in_range = this.sets.and(choice.in_range, fits)?;
        }
        Ok(this)
    }

    pub fn choice(&self, player: Side) -> Choice {
        self.choices[usize::from(player == Side::Output)]
    }

    pub fn function(&mut self, wire: Wire) -> Result<Set, Stop> {
        let function = match (self.functions[wire.gate()], self.claim.machine.gates.get(wire)) {
            (Some(known), _) => known,
            (_, Gate::True) => Set::ALL,
            (_, Gate::Input(pin)) => {
                self.sets.variable(*self.levels.get(&pin).ok_or(Stop::GaveUp)?)?
            }
            (_, Gate::And(a, b)) => {
                let (a, b) = (self.function(a)?, self.function(b)?);
                self.sets.and(a, b)?
            }
        };
        self.functions[wire.gate()] = Some(function);
        Ok(function.is(!wire.is_negated()))
    }

    /// The steps in which the claim's player does as its machine says: none, if that is not lawful.
    pub fn obedient(&mut self, formulas: &Formulas) -> Result<Set, Stop> {
        let (machine, mut agreements) = (&self.claim.machine, Vec::new());
        let drives: FxHashMap<_, _> = machine.drives.iter().copied().collect();
        if !machine.is_lawful(formulas)
            || drives.keys().any(|&bit| !self.levels.contains_key(&Pin::Bit(bit)))
        {
            return Ok(Set::NONE);
        }
        for (&pin, level) in self.claim.order.iter().zip(0..) {
            if let Pin::Bit(bit) = pin
                && formulas[bit.0].side == machine.player
            {
                let value = self.function(drives.get(&bit).copied().unwrap_or(Wire::FALSE))?;
                let variable = self.sets.variable(level)?;
                agreements.push(self.sets.select(variable, value, !value)?);
            }
        }
        self.sets.meet(true, &agreements)
    }

    /// The steps that enter one of `states`.
    pub fn entering(&mut self, states: Set) -> Result<Set, Stop> {
        self.sets.substitute(states, &self.nexts)
    }

    /// Whether `states` has the one in which every latch is clear.
    pub fn starts_in(&self, mut states: Set) -> bool {
        while states > Set::ALL {
            states = self.sets.split(states, self.sets.level(states))[0];
        }
        states == Set::ALL
    }

    /// Whether one of `steps` has been taken: a latch of the claim that does just that, or a new one.
    pub fn once(&mut self, steps: Set) -> Result<Set, Stop> {
        if steps == Set::NONE {
            return Ok(steps);
        }
        for &level in &self.latches {
            let (latch, next) = (self.sets.variable(level)?, self.nexts[level as usize]);
            if self.sets.and(latch, !next)? == Set::NONE && self.sets.or(latch, steps)? == next {
                return Ok(latch);
            }
        }
        let latch = self.sets.variable(self.nexts.len() as u32)?;
        self.latches.push(self.nexts.len() as u32);
        self.nexts.push(self.sets.or(latch, steps)?);
        Ok(latch)
    }

    /// The steps at which a finite play that ends there meets `condition`.
    pub fn at_the_end(&mut self, condition: &Condition<Wire>) -> Result<Set, Stop> {
        match *condition {
            Condition::Ever(..) => Err(Stop::GaveUp),
            Condition::Often(wire, truth) => self.function(wire.is(truth)),
            Condition::Junction { all, ref parts } => {
                let parts: Vec<_> =
                    parts.iter().map(|it| self.at_the_end(it)).collect::<Result<_, _>>()?;
                self.sets.meet(all, &parts)
            }
        }
    }

    /// `condition`, over the colours' variables and the last values of latches that never fall.
    pub fn in_the_limit(&mut self, condition: &Condition<Wire>) -> Result<Set, Stop> {
        match *condition {
            Condition::Ever(wire, truth) => {
                let steps = self.function(wire)?;
                Ok(self.once(steps)?.is(truth))
            }
            Condition::Often(wire, truth) => {
                let steps = self.function(wire)?;
                let colour =
                    self.colours.iter().position(|&it| it == steps).unwrap_or(self.colours.len());
                self.colours.extend((colour == self.colours.len()).then_some(steps));
                Ok(self.sets.variable(FIRST_COLOUR + colour as u32)?.is(!truth))
            }
            Condition::Junction { all, ref parts } => {
                let (mut pending, mut events, mut values) =
                    (Vec::from_iter(parts.iter().rev()), Vec::new(), Vec::new());
                while let Some(part) = pending.pop() {
                    match *part {
                        Condition::Junction { all: inner, ref parts }
                            if inner == all || parts.len() == 1 =>
                        {
                            pending.extend(parts.iter().rev())
                        }
                        Condition::Ever(wire, truth) if truth != all => {
                            events.push(self.function(wire)?)
                        }
                        _ => values.push(self.in_the_limit(part)?),
                    }
                }
                let events = self.sets.meet(false, &events)?;
                values.push(self.once(events)?.is(!all));
                self.sets.meet(all, &values)
            }
        }
    }
}
