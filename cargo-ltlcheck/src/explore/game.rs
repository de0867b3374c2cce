//! The game in the page. The user's moves are played, and then repeated until the winner's memory
//! repeats too or it ends the trace. So there is always a whole play, on which properties can fail.

use std::collections::HashMap;
use std::sync::Arc;

use ltl_core::chart::listed;
use ltl_core::formula::{Logic, Side, SignalId};
use ltl_core::realize::{Defeat, Machine, Realizer, Rules};
use ltl_core::simulation::Constraint;
use ltl_core::solver::Options;
use ltl_core::spec::{Role, Spec};
use ltl_core::trace::Trace;
use maud::{Markup, html};

use super::page::act;
use super::state::Action;
use crate::diagnostic::Diagnostic;
use crate::draw::html::prose;
use crate::findings;
use crate::load::Loaded;
use crate::realize::game::Game;
use crate::realize::{BRIEF_WORK, no_strategy, sideless};

use crate::words::{count, names};

/// A play that has neither repeated nor ended after this many steps is shown without verdicts.
const MAX_STEPS: u64 = 10_000;

/// Who wins a spec, and how.
pub struct Winner {
    machine: Machine,
    /// The requirements that no system can meet together; if there are none, every assumption and
    /// requirement.
    pub at_stake: Vec<usize>,
    pub bugs: Vec<Diagnostic>,
}

impl Winner {
    pub fn of(loaded: &Loaded, options: &Options) -> Result<Self, Diagnostic> {
        let spec = &loaded.spec;
        let mut realizer =
            Realizer::new(spec, Rules::default(), options).map_err(|it| sideless(it, loaded))?;
        let is_lost = realizer.decide().map_err(no_strategy)? == Side::Input;
        let (machine, at_stake) = match is_lost.then(|| realizer.defeat(Some(BRIEF_WORK))) {
            Some(Defeat { environment: Ok(machine), requirements, .. }) => (machine, requirements),
            _ => {
                let is_premise =
                    |&at: &usize| matches!(spec.properties[at].role, Role::Assume | Role::Require);
                (
                    realizer.strategy().map_err(no_strategy)?,
                    (0..spec.properties.len()).filter(is_premise).collect(),
                )
            }
        };
        Ok(Self { machine, at_stake, bugs: realizer.bugs.iter().map(findings::bug).collect() })
    }
}

pub struct Play {
    pub winner: Arc<Winner>,
    pub yours: Vec<SignalId>,
    /// Whether the trace is the whole play, and not just its start.
    pub is_whole: bool,
    /// Whether the winner ends the trace within the user's moves.
    is_over: bool,
}

impl Play {
    /// The user makes `steps` moves, which are `pins`, and then repeats those from `start` on.
    pub fn new(
        spec: &Spec,
        winner: Arc<Winner>,
        pins: &[Constraint],
        (steps, start): (u32, Option<u32>),
    ) -> (Self, Trace) {
        let mut moves = HashMap::<u32, Vec<_>>::new();
        for &pin in pins {
            if let Constraint::Level(step, signal, level) = pin {
                moves.entry(step).or_default().push((signal, level));
            }
        }
        let last = steps.saturating_sub(1);
        let start = start.unwrap_or(last).min(last);
        let user_ends = spec.logic == Logic::Ltlf && winner.machine.player() == Side::Output;
        let (mut game, mut seen) = (Game::new(&spec.formulas, &winner.machine), HashMap::new());
        let mut turns = (0..=last).chain((start..=last).cycle().take_while(|_| !user_ends));
        let is_whole = loop {
            let Some(turn) = turns.next().filter(|_| !game.is_over) else { break true };
            if game.trace.steps() == MAX_STEPS {
                break false;
            } else if spec.logic == Logic::Ltl
                && let Some(earlier) = seen.insert((turn, game.memory.clone()), game.trace.steps())
            {
                game.trace.loop_back_to(earlier);
                break true;
            }
            game.step(moves.get(&turn).map_or(&[], Vec::as_slice));
        };
        let Game { yours, trace, is_over, .. } = game;
        let is_over = is_over && trace.steps() <= steps.into();
        (Self { winner, yours, is_whole, is_over }, trace)
    }

    /// `failures` says which properties fail on the play.
    pub fn status(&self, spec: &Spec, failures: Markup) -> Markup {
        let is_lost = self.winner.machine.player() == Side::Input;
        let at_stake = prose(&listed(&names(spec, &self.winner.at_stake)));
        html! {
            .box.bad[is_lost].good[!is_lost] {
                @if is_lost {
                    p { b.bad { "Unrealizable." } " No system can meet " (at_stake) ". You set the outputs, and the environment answers with inputs." }
                } @else {
                    p { b.good { "Realizable." } " You set the inputs, and a controller meets the requirements unless you break an assumption." }
                }
                p.dim {
                    @if self.is_over { "The environment ends the trace here." }
                    @else if !self.is_whole { "The play does not repeat within " (MAX_STEPS) " steps, so no property is judged." }
                    @else { "Your moves are the dashed cells. Any steps after them show what happens if you repeat them." }
                }
                (failures)
            }
        }
    }

    pub fn tools(&self, (steps, start): (u32, Option<u32>)) -> Markup {
        let resize =
            |steps: u32| act(&Action::Shape { shape: Some((steps, steps.checked_sub(1))) });
        html! {
            span.group {
                button disabled[steps <= 1] data-action=(resize(steps.saturating_sub(1))) { "Step back" }
                button disabled[self.is_over] data-action=(resize(steps.saturating_add(1))) { "Next step" }
            }
            span.dim { (count(steps as usize, "move", "moves")) ", repeated from step " (start.unwrap_or(0)) }
            button.last data-action=(act(&Action::Play)) { "Play again" }
            button data-action=(act(&Action::Restart)) { "Leave the game" }
        }
    }
}
