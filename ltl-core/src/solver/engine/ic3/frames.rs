//! Can a run from this state stop waiting? Bradley's IC3 (2011) as Eén, Mishchenko and Brayton
//! arranged it (2011), with the goal in the place of the initial states.
//!
//! Invariant: every step from a cube of level `k` waits, and enters a cube of level `k - 1` or more.
//! Level 0 is every state. So where a level is empty, all those above it are dead.

use crate::solver::backend::{Lit, Sat};
use crate::solver::encoding::obligations::FactId;
use crate::solver::engine::stepper::{Cube, Step, Stepper, Terms};
use crate::solver::meter::{Meter, Stop};

/// Facts in a row that a cube may prove to need before it is left as it is.
const ATTEMPTS: usize = 3;

/// What is known of the distance to a step without one wait.
pub(super) struct Frames {
    wait: u32,
    waits: Lit,
    /// By level: forbids waiting into that level or any above it.
    switches: Vec<Lit>,
    /// By level, from 0.
    levels: Vec<Vec<Cube>>,
}

impl Frames {
    pub fn new<S: Sat>(wait: u32, stepper: &mut Stepper<'_, S>) -> Self {
        let (waits, switch) = (stepper.system.waits[wait as usize].1, stepper.sat.new_var(0));
        stepper.forbid(&[], [!switch, !waits]);
        let mut this = Self { wait, waits, switches: vec![switch], levels: vec![Vec::new()] };
        this.deepen(stepper);
        this
    }

    fn top(&self) -> usize {
        self.levels.len() - 1
    }

    fn deepen<S: Sat>(&mut self, stepper: &mut Stepper<'_, S>) {
        if self.levels.len() == self.switches.len() {
            let switch = stepper.sat.new_var(0);
            stepper.sat.add(&[!self.switches[self.top()], switch]);
            self.switches.push(switch);
        }
        self.levels.push(Vec::new());
    }

    /// The highest level, from `least` up, that has `state`.
    fn level_of(
        &self,
        state: &Cube,
        least: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Option<usize>, Stop> {
        meter.spend(self.levels[least..].iter().map(Vec::len).sum::<usize>() / 8)?;
        Ok((least..self.levels.len())
            .rfind(|&level| self.levels[level].iter().any(|cube| cube.is_subset(state))))
    }
}

/// A state that a run from the first one reaches.
struct Reached {
    state: Cube,
    parent: usize,
    step: Step,
    /// The number of dead cubes that it is known to be outside.
    outside: usize,
}

/// How far a cube was shown to be from the goal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Distance {
    Level,
    Never,
}

pub(super) struct Prover<'a, S> {
    pub stepper: Stepper<'a, S>,
    /// By fact: how many cubes have needed it, recent ones counting more.
    activity: Vec<f64>,
    increment: f64,
    also: Vec<Lit>,
}

impl<'a, S: Sat> Prover<'a, S> {
    pub fn new(stepper: Stepper<'a, S>) -> Self {
        Self {
            activity: vec![0.0; stepper.system.facts.len()],
            increment: 1.0,
            stepper,
            also: Vec::new(),
        }
    }

    /// Steps from `state` of which the last does not wait; or none, and then `state` is dead.
    pub fn serve(
        &mut self,
        frames: &mut Frames,
        state: &Cube,
        prefer: &[Lit],
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Step>, Stop> {
        let buried = self.stepper.dead_count();
        loop {
            let steps = self.block(frames, state, prefer, meter)?;
            if !steps.is_empty() || self.stepper.has_died(state, buried) {
                return Ok(steps);
            }
            self.propagate(frames, meter)?;
            if self.stepper.has_died(state, buried) {
                return Ok(steps);
            }
        }
    }

    /// Buries `state`, which the call just made could not leave.
    pub fn bury_stuck(&mut self, state: &Cube, meter: &mut Meter<'_>) -> Result<(), Stop> {
        let mut cube = state.facts.clone();
        self.stepper.keep_blamed(&mut cube);
        self.shrink(&mut cube, |this, smaller| {
            let stuck = !this.stepper.can_leave(smaller, Terms::default(), meter)?;
            if stuck {
                this.stepper.keep_blamed(smaller);
            }
            Ok(stuck)
        })?;
        self.stepper.bury([Cube::new(cube)], None, meter)
    }

    /// Puts `state` in the top level, or finds the steps that show that it does not belong there.
    fn block(
        &mut self,
        frames: &mut Frames,
        state: &Cube,
        prefer: &[Lit],
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Step>, Stop> {
        let outside = self.stepper.dead_count();
        let mut reached =
            vec![Reached { state: state.clone(), parent: 0, step: Step::default(), outside }];
        // By level; the last entry is past the top.
        let mut queue = vec![Vec::new(); frames.top() + 2];
        let mut level = frames.top();
        queue[level].push(0);
        let mut counted = 0;
        while level <= frames.top() {
            let Some(index) = queue[level].pop() else {
                level += 1;
                continue;
            };
            let Reached { state, outside, .. } = &mut reached[index];
            if self.stepper.has_died(state, std::mem::replace(outside, self.stepper.dead_count())) {
                continue;
            }
            if let Some(known) = frames.level_of(state, level, meter)? {
                queue[known + 1].push(index);
                continue;
            }
            let mut cube = state.facts.clone();
            self.most_active_first(&mut cube);
            let terms = Terms { switch: Some(frames.switches[level - 1]), prefer, also: &[] };
            if !self.stepper.can_leave(&cube, terms, meter)? {
                if let Some(known) = self.learn(frames, cube, level, meter)? {
                    queue[known + 1].push(index);
                }
                continue;
            }
            let mut step = Step::default();
            self.stepper.read(&mut step)?;
            if !step.waits.contains(&frames.wait) {
                meter.resize(&mut counted, 0)?;
                return Ok(trace_back(reached, index, step));
            }
            let bytes = counted + 200 + 8 * step.target.len() + 4 * step.inputs.len();
            meter.resize(&mut counted, bytes)?;
            queue[level].push(index);
            level -= 1;
            queue[level].push(reached.len());
            let (state, outside) = (Cube::new(step.target.clone()), self.stepper.dead_count());
            reached.push(Reached { state, parent: index, step, outside });
        }
        meter.resize(&mut counted, 0)?;
        Ok(Vec::new())
    }

    /// Generalises `cube`, which the call just made put in `level`. Returns its level, unless it is dead.
    fn learn(
        &mut self,
        frames: &mut Frames,
        mut cube: Vec<FactId>,
        mut level: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Option<usize>, Stop> {
        let mut distance = self.distance(frames, level, &mut cube);
        self.shrink(&mut cube, |this, smaller| {
            let found = this.belongs(frames, smaller, level, meter)?;
            let enough = found.filter(|&found| distance == Distance::Level || found == distance);
            distance = enough.unwrap_or(distance);
            Ok(enough.is_some())
        })?;
        while distance == Distance::Level && level < frames.top() {
            let Some(found) = self.belongs(frames, &mut cube, level + 1, meter)? else { break };
            (distance, level) = (found, level + 1);
        }
        self.record(frames, Cube::new(cube), level, distance, meter)?;
        Ok((distance == Distance::Level).then_some(level))
    }

    fn record(
        &mut self,
        frames: &mut Frames,
        cube: Cube,
        level: usize,
        distance: Distance,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let last = if distance == Distance::Never { frames.top() } else { level };
        for cubes in &mut frames.levels[..=last] {
            meter.spend(1 + cubes.len() / 8)?;
            cubes.retain(|known| !cube.is_subset(known));
        }
        if distance == Distance::Never {
            return self.stepper.bury([cube], Some(frames.wait), meter);
        }
        self.stepper.forbid(&cube.facts, [!frames.switches[level], !frames.waits]);
        frames.levels[level].push(cube);
        Ok(())
    }

    /// Whether `cube` belongs in `level`, by induction relative to the one below. If so, keeps only
    /// the facts that it needs.
    fn belongs(
        &mut self,
        frames: &Frames,
        cube: &mut Vec<FactId>,
        level: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Distance>, Stop> {
        let avoiding = self.stepper.avoiding(cube);
        self.also.clear();
        self.also.extend(avoiding.chain([!frames.waits]));
        let terms =
            Terms { switch: Some(frames.switches[level - 1]), prefer: &[], also: &self.also };
        let escapes = self.stepper.can_leave(cube, terms, meter)?;
        Ok((!escapes).then(|| self.distance(frames, level, cube)))
    }

    /// Reads the core of a call that found no way out of `cube`.
    fn distance(&mut self, frames: &Frames, level: usize, cube: &mut Vec<FactId>) -> Distance {
        self.stepper.keep_blamed(cube);
        if self.stepper.sat.core().contains(&frames.switches[level - 1]) {
            Distance::Level
        } else {
            Distance::Never
        }
    }

    /// Drops facts from `cube` while `holds` accepts what is left, which it may cut further.
    fn shrink(
        &mut self,
        cube: &mut Vec<FactId>,
        mut holds: impl FnMut(&mut Self, &mut Vec<FactId>) -> Result<bool, Stop>,
    ) -> Result<(), Stop> {
        self.most_active_first(cube);
        let (mut needed, mut failures) = (Vec::new(), 0);
        while let Some(place) =
            cube.iter().rposition(|fact| !needed.contains(fact)).filter(|_| failures < ATTEMPTS)
        {
            let mut smaller = cube.clone();
            let fact = smaller.remove(place);
            if holds(self, &mut smaller)? {
                (*cube, failures) = (smaller, 0);
            } else {
                needed.push(fact);
                failures += 1;
            }
        }
        cube.iter().for_each(|&fact| self.activity[fact as usize] += self.increment);
        self.increment *= 1.01;
        if self.increment > 1e100 {
            self.activity.iter_mut().for_each(|score| *score /= self.increment);
            self.increment = 1.0;
        }
        Ok(())
    }

    fn most_active_first(&self, cube: &mut [FactId]) {
        cube.sort_by(|&a, &b| self.activity[b as usize].total_cmp(&self.activity[a as usize]));
    }

    /// Adds a level and moves each cube as high as it goes. Buries all above a level left empty.
    fn propagate(&mut self, frames: &mut Frames, meter: &mut Meter<'_>) -> Result<(), Stop> {
        frames.deepen(&mut self.stepper);
        for level in 1..frames.top() {
            let mut pending = std::mem::take(&mut frames.levels[level]);
            while let Some(cube) = pending.pop() {
                let mut facts = cube.facts.clone();
                match self.belongs(frames, &mut facts, level + 1, meter)? {
                    Some(distance) => {
                        let cube = Cube::new(facts);
                        pending.retain(|known| !cube.is_subset(known));
                        self.record(frames, cube, level + 1, distance, meter)?;
                    }
                    None => frames.levels[level].push(cube),
                }
            }
            if frames.levels[level].is_empty() {
                let above = frames.levels.split_off(level + 1);
                return self.stepper.bury(above.into_iter().flatten(), Some(frames.wait), meter);
            }
        }
        Ok(())
    }
}

/// The steps to entry `index`, and then `last`.
fn trace_back(mut reached: Vec<Reached>, mut index: usize, last: Step) -> Vec<Step> {
    let mut steps = vec![last];
    while index > 0 {
        steps.push(std::mem::take(&mut reached[index].step));
        index = reached[index].parent;
    }
    steps.reverse();
    steps
}
