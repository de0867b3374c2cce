//! Why a spec is realizable or not: the properties that matter, and a play that shows it.

use super::arena::Arena;

use super::objective::Translator;
use super::referee::Behaviour;
use super::zielonka::Game;
use super::{Aim, Machine, Realizer, Unknown, extract};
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
    pub environment: Result<Machine, Unknown>,
    /// A play of that, against a system that keeps as many of them as it can.
    pub play: Option<Evidence>,
}

impl Realizer<'_> {
    /// Of an unrealizable spec. The requirements and the strategy each get at most `work`.
    pub fn defeat(&mut self, work: Option<u64>) -> Defeat {
        let (requirements, is_minimal) =
            self.within(work, |this| this.shrink(Role::Require, Side::Input));
        let mut premises = self.premises();
        premises.retain(|it| {
            self.spec.properties[*it].role == Role::Assume || requirements.contains(it)
        });
        let environment = self.within(work, |this| this.decide_among(&premises, Aim::Strategy));
        let play = environment.as_ref().ok().and_then(|it| self.play_against(it, &requirements));
        Defeat { requirements, is_minimal, environment, play }
    }

    /// Of a realizable spec, with at most `work`: the indices of assumptions that are enough, and
    /// whether it is confirmed that the system needs each.
    pub fn needed_assumptions(&mut self, work: Option<u64>) -> (Vec<usize>, bool) {
        self.within(work, |this| this.shrink(Role::Assume, Side::Output))
    }

    /// Drops ever shorter runs of the properties with `role`, while `winner` still wins.
    fn shrink(&mut self, role: Role, winner: Side) -> (Vec<usize>, bool) {
        let has_role = |&it: &usize| self.spec.properties[it].role == role;
        let (mut kept, fixed): (Vec<_>, Vec<_>) = self.premises().into_iter().partition(has_role);
        let mut run = kept.len().next_power_of_two();
        while run > 0 {
            let mut end = kept.len();
            while end > 0 {
                let start = end.saturating_sub(run);
                match self
                    .decide_among(&[&fixed[..], &kept[..start], &kept[end..]].concat(), Aim::Winner)
                {
                    Ok(machine) if machine.player == winner => _ = kept.drain(start..end),
                    Ok(_) => {}
                    Err(_) => return (kept, false),
                }
                end = start;
            }
            run /= 2;
        }
        (kept, true)
    }

    fn play_against(&self, environment: &Machine, requirements: &[usize]) -> Option<Evidence> {
        let spec = self.spec;
        let required = self.problem(requirements).requirements;
        let signals = spec.formulas.support(&required);
        let mut behaviour = Behaviour::new(spec.formulas.clone(), environment, &signals)?;
        let (plays, formulas) = (behaviour.plays(), behaviour.formulas);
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
            let (formulas, roots) = problem.formulas(this.spec);
            let (must, claim) = this.metered(&|_| true, |meter| {
                let (mut translator, mut objectives) =
                    (Translator::new(formulas.clone(), meter), Vec::new());
                for (formula, may_end) in
                    roots.into_iter().zip([this.rules.system_ends, true, true])
                {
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
                let (winner, states) = Game::new(&mut arena, 0, first).winner(&gives_up)?;
                let machine = Machine::idle(winner, winner == first);
                Ok((
                    winner == Side::Input,
                    extract::claim(machine, &observer, &mut arena, &states, None, None)?,
                ))
            })?;
            let ends = this.ends(Side::Input);
            let agreed =
                this.ask_referee(&formulas, &claim, None, |it| it.forces_surrender(roots, ends))?;
            (must == agreed).then_some(must).ok_or(Unknown::Refuted)
        })
    }
}
