//! Why a spec is realizable or not: the properties that matter, and a play that shows it.

use super::arena::Arena;
use super::confirm::behaviour;
use super::objective::Translator;
use super::zielonka::Game;
use super::{Machine, Realizer, Unknown};
use crate::assurance::{Evidence, tidy};
use crate::formula::Side;
use crate::solver::{self, Options, Query, Verdict};
use crate::spec::Role;

/// What the search for a play to show may cost.
const PLAY_WORK: u64 = 10_000_000;

/// Why no system meets a spec.
#[derive(Clone, Debug)]
pub struct Defeat {
    /// Indices of requirements that cannot be met together, under all the assumptions.
    pub requirements: Vec<usize>,
    /// Whether it is confirmed of each that the others can be met without it.
    pub is_minimal: bool,
    /// How the environment breaks one of them.
    pub environment: Machine,
    /// A play of that, against a system that keeps as many of them as it can.
    pub play: Option<Evidence>,
}

impl Realizer<'_> {
    /// From the strategy with which the environment wins the whole spec.
    pub fn defeat(&mut self, environment: Machine) -> Defeat {
        let (requirements, environment, is_minimal) = self.shrink(Role::Require, environment);
        let play = self.play_against(&environment, &requirements);
        Defeat { requirements, is_minimal, environment, play }
    }

    /// From the strategy with which the system wins: the indices of assumptions that are enough,
    /// and whether it is confirmed that it needs each.
    pub fn needed_assumptions(&mut self, system: Machine) -> (Vec<usize>, bool) {
        let (assumptions, _, is_minimal) = self.shrink(Role::Assume, system);
        (assumptions, is_minimal)
    }

    /// Drops ever shorter runs of the properties with `role`, while `winner` still wins.
    fn shrink(&mut self, role: Role, mut winner: Machine) -> (Vec<usize>, Machine, bool) {
        let has_role = |&it: &usize| self.spec.properties[it].role == role;
        let (mut kept, fixed): (Vec<_>, Vec<_>) = self.premises().into_iter().partition(has_role);
        let mut run = kept.len().next_power_of_two();
        while run > 0 {
            let mut end = kept.len();
            while end > 0 {
                let start = end.saturating_sub(run);
                match self.decide_among(&[&fixed[..], &kept[..start], &kept[end..]].concat()) {
                    Ok(machine) if machine.player == winner.player => {
                        kept.drain(start..end);
                        winner = machine;
                    }
                    Ok(_) => {}
                    Err(_) => return (kept, winner, false),
                }
                end = start;
            }
            run /= 2;
        }
        (kept, winner, true)
    }

    fn play_against(&self, environment: &Machine, requirements: &[usize]) -> Option<Evidence> {
        let (spec, mut formulas) = (self.spec, self.spec.formulas.clone());
        let required = self.problem(requirements).requirements;
        let signals = formulas.support(&required);
        let behaviour = behaviour(&mut formulas, environment, &signals)?;
        let plays = [
            &behaviour.plays[..],
            &behaviour.ending.map_or(Vec::new(), |[obeyed, _]| vec![obeyed]),
        ]
        .concat();
        let options = Options::reproducible(PLAY_WORK / (required.len() as u64 + 1));
        // Giving up the last requirement first leaves the earlier, more basic ones standing.
        (0..required.len()).rev().map(Some).chain([None]).find_map(|broken| {
            let kept =
                broken.map_or(Vec::new(), |it| [&required[..it], &required[it + 1..]].concat());
            let conjuncts = [&plays[..], &kept].concat();
            let query = Query { formulas: &formulas, conjuncts: &conjuncts, logic: spec.logic };
            let Verdict::Sat(trace) = solver::solve(query, &options).verdict else { return None };
            let caption = match broken.map(|it| &spec.properties[requirements[it]].name) {
                Some(name) if required.len() == 1 => format!("these inputs break `{name}`"),
                Some(name) => {
                    format!("against these inputs, a system that keeps the others breaks `{name}`")
                }
                None => "a play that the environment wins".to_owned(),
            };
            Some(Evidence {
                caption,
                trace: tidy(&formulas, &conjuncts, &trace),
                signals: signals.clone(),
            })
        })
    }

    /// Of a realizable spec: whether every winning system at some point gives up on meeting the
    /// requirements with the assumptions, though these could still be met.
    pub fn must_break_assumptions(&mut self) -> Result<bool, Unknown> {
        let problem = self.problem(&self.premises());
        let formulas = &self.spec.formulas;
        if formulas.support(&problem.assumptions).iter().all(|&it| formulas[it].side == Side::Input)
        {
            return Ok(false);
        }
        self.on_deep_stack(|this| {
            this.metered(None, |this, meter| {
                let mut translator = Translator::new(this.spec.formulas.clone(), meter);
                let formulas = &mut translator.observer.formulas;
                let assumed = formulas.all(problem.assumptions.iter().copied());
                let both = formulas.all(problem.requirements.iter().copied().chain([assumed]));
                let mut objectives = Vec::new();
                for (formula, may_end) in [
                    (problem.goal(formulas), this.rules.system_ends),
                    (assumed, true),
                    (both, true),
                ] {
                    objectives.push(translator.objective(formula, this.spec.logic, may_end)?.0);
                }
                let observer = translator.observer;
                let mut arena = Arena::new(&observer, &objectives, None, meter)?;
                let first = this.first_mover();
                let [assumed, both] = [1, 2].map(|objective| {
                    let possible = Game::new(&mut arena, objective, first).possible()?;
                    arena.entering(&possible)
                });
                let could_keep = arena.can(Side::Output, &arena.steps.clone(), &assumed?)?;
                let gives_up = arena.bdds.and(&could_keep, &!&both?)?;
                Ok(Game::new(&mut arena, 0, first).winner(&gives_up)?.0 == Side::Input)
            })
        })
    }
}
