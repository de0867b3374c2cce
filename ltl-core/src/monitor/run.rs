//! One run of a whole spec, whatever its steps come from.

use std::fmt::Display;

use super::definition::{Definition, Part};
use super::part::{Origin, Progressing, Status, Tabled};
use super::report::{Cause, Fault, Moment, Report, Standing, waveform};
use super::{Ending, Verdict};

/// How many of the latest steps a failure shows.
const HISTORY: usize = 8;

/// The parts of a spec, taken through a trace. `Place` says where a step came from.
///
/// For each step, fill in [`levels`](Self::levels), work out the letters from them, and call
/// [`step`](Self::step). [`Monitor`](super::Monitor) does that for a Rust program.
#[derive(Clone)]
pub struct Run<'a, Place> {
    definition: &'a Definition<'a>,
    steps: u64,
    /// The signals' levels at the latest steps, as a ring.
    history: Vec<u64>,
    /// The parts with no verdict yet.
    tabled: Vec<Tabled<'a, Place>>,
    progressing: Vec<Progressing<'a, Place>>,
    verdict: Verdict,
    /// The first violation of each clause.
    faults: Vec<Fault<'a>>,
    /// Watches on triggers that can no longer fire.
    unfired: Vec<&'a Part<'a>>,
}

impl<'a, Place: Copy + Display> Run<'a, Place> {
    /// A run with no steps yet, that starts at `place`.
    pub fn new(definition: &'a Definition<'a>, place: Place) -> Self {
        let parts = definition.parts.iter();
        let tabled = parts
            .clone()
            .filter_map(|part| Some(Tabled::new(part, part.table.as_ref()?, (0, place))));
        let mut run = Self {
            definition,
            steps: 0,
            history: vec![0; HISTORY * definition.signals.len()],
            tabled: tabled.collect(),
            progressing: parts.filter(|part| part.table.is_none()).map(Progressing::new).collect(),
            verdict: Verdict::Pending,
            faults: Vec::new(),
            unfired: Vec::new(),
        };
        run.settle((0, place));
        run
    }

    /// How many steps it has taken.
    #[inline]
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The violations so far, in order.
    #[inline]
    pub fn faults(&self) -> &[Fault<'a>] {
        &self.faults
    }

    /// Where the next step's levels go.
    #[inline]
    pub fn levels(&mut self) -> &mut [u64] {
        let width = self.definition.signals.len();
        &mut self.history[self.steps as usize % HISTORY * width..][..width]
    }

    /// Takes one step.
    #[inline]
    pub fn step(&mut self, letters: &[u64], place: Place) -> Verdict {
        let (now, mut has_news) = ((self.steps, place), false);
        for part in &mut self.tabled {
            has_news |= part.step(letters, now);
        }
        for part in &mut self.progressing {
            has_news |= part.step(letters, now);
        }
        self.steps += 1;
        if has_news {
            self.settle(now);
        }
        self.verdict
    }

    /// Takes the last step `count` more times. Once it changes nothing, the rest cost nothing.
    pub fn repeat(&mut self, letters: &[u64], place: Place, count: u64) {
        let (end, start) = (self.steps + count, self.steps);
        let width = self.definition.signals.len();
        let levels =
            self.history[(start as usize + HISTORY - 1) % HISTORY * width..][..width].to_vec();
        let position = |run: &Self| {
            let rests =
                run.progressing.iter().map(|part| part.is_awake().then(|| part.rest.clone()));
            (
                Vec::from_iter(run.tabled.iter().map(|part| part.row)),
                rests.collect::<Option<Vec<_>>>(),
            )
        };
        while self.steps < end {
            let taken = self.steps - start;
            let before =
                (taken >= HISTORY as u64 && taken.is_power_of_two()).then(|| position(self));
            self.levels().copy_from_slice(&levels);
            self.step(letters, place);
            if before.is_some_and(|before| before.1.is_some() && before == position(self)) {
                self.steps = self.steps.max(end.saturating_sub(HISTORY as u64));
            }
        }
    }

    /// Retires the parts that have a verdict.
    #[cold]
    fn settle(&mut self, now: Origin<Place>) {
        let tabled = self.tabled.extract_if(.., |part| part.verdict() != Verdict::Pending);
        let mut decided: Vec<_> = tabled.map(|part| (part.part, part.status())).collect();
        let progressing =
            self.progressing.extract_if(.., |part| part.verdict() != Verdict::Pending);
        decided.extend(progressing.map(|part| (part.part, part.status(true))));
        decided.retain(|(_, status)| status.ending == Ending::Violated);
        // Assumptions come first, as a broken one excuses what breaks with it.
        decided.sort_by_key(|(part, _)| {
            (!self.definition.clauses[part.clause].is_assumption, part.letter)
        });
        for (part, status) in decided {
            if part.trigger.is_some() {
                self.unfired.push(part);
            } else if !has_fault(&self.faults, part) {
                let fault = self.fault(part, status, Cause::Violated(moment(now)), &self.faults);
                self.faults.push(fault);
            }
        }
        let is_pending = self.pending().any(|part| part.trigger.is_none());
        self.verdict = match (self.faults.is_empty(), is_pending) {
            (false, _) => Verdict::Violated,
            (_, true) => Verdict::Pending,
            _ => Verdict::Satisfied,
        };
    }

    fn pending(&self) -> impl Iterator<Item = &'a Part<'a>> {
        self.tabled
            .iter()
            .map(|part| part.part)
            .chain(self.progressing.iter().map(|part| part.part))
    }

    fn fault(
        &self,
        part: &Part<'a>,
        status: Status<Place>,
        cause: Cause,
        earlier: &[Fault<'a>],
    ) -> Fault<'a> {
        let (clause, width) =
            (&self.definition.clauses[part.clause], self.definition.signals.len());
        let level =
            |step: u64, signal: usize| self.history[step as usize % HISTORY * width + signal];
        Fault {
            clause,
            index: part.clause,
            cause,
            raised: status.raised.map(moment),
            subformula: status
                .node
                .map(|node| part.sources[node as usize])
                .filter(|source| !source.is_empty()),
            is_excused: !clause.is_assumption
                && earlier.iter().any(|fault| fault.clause.is_assumption),
            waveform: waveform(
                self.definition,
                clause.signals,
                self.steps.saturating_sub(HISTORY as u64)..self.steps,
                level,
            ),
        }
    }

    /// What it comes to if it ends now. If it `is_cut_short`, what is open is only inconclusive.
    pub fn report(&self, is_cut_short: bool) -> Report<'a> {
        let Definition { clauses, is_finite, .. } = *self.definition;
        let tabled = self.tabled.iter().map(|part| (part.part, part.status()));
        let progressing = self
            .progressing
            .iter()
            .map(|part| (part.part, part.status(is_finite || part.part.trigger.is_some())));
        let mut statuses: Vec<_> = tabled.chain(progressing).collect();
        statuses.sort_by_key(|(part, status)| {
            (!clauses[part.clause].is_assumption, part.clause, status.raised.map(|raised| raised.0))
        });

        let mut faults = self.faults.clone();
        let standing = |clause| Standing { clause, ending: Ending::Held, unfired: Vec::new() };
        let mut standings: Vec<Standing<'a>> = clauses.iter().map(standing).collect();
        faults.iter().for_each(|fault| standings[fault.index].ending = Ending::Violated);
        self.unfired.iter().for_each(|part| standings[part.clause].unfired.extend(part.trigger));
        for (part, status) in statuses {
            let standing = &mut standings[part.clause];
            if let Some(trigger) = part.trigger {
                standing.unfired.extend(status.ending.is_failure().then_some(trigger));
                continue;
            }
            let ending =
                if is_cut_short { status.ending.max(Ending::Inconclusive) } else { status.ending };
            standing.ending = standing.ending.min(ending);
            if ending == Ending::Open && self.steps > 0 && !has_fault(&faults, part) {
                faults.push(self.fault(part, status, Cause::Open { steps: self.steps }, &faults));
            }
        }
        let error =
            (self.steps == 0).then(|| "the monitor saw no step, so it checked nothing".to_owned());
        Report {
            spec: self.definition.name,
            steps: self.steps,
            error,
            faults,
            standings,
            demands_triggers: false,
        }
    }
}

fn has_fault(faults: &[Fault<'_>], part: &Part<'_>) -> bool {
    faults.iter().any(|fault| fault.index == part.clause)
}

fn moment((step, place): Origin<impl Display>) -> Moment {
    Moment { step, place: place.to_string() }
}
