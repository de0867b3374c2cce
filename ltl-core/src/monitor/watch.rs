//! The monitor for tests, which cannot be passed by accident.

use std::marker::PhantomData;
use std::panic::Location;

use super::reading::Misreading;
use super::{Observe, Property, Report, Run, Specification, Verdict};

type Place = &'static Location<'static>;

/// Holds a running program to the spec `S`.
///
/// Call [`step`](Self::step) at each step and [`finish`](Self::finish) at the end. A monitor that is
/// dropped unfinished panics, so a test cannot forget to ask.
#[must_use = "a monitor checks nothing until it is stepped and finished"]
pub struct Monitor<S = Property> {
    property: Property,
    run: Run<'static, Place>,
    letters: Vec<u64>,
    memory: Vec<i128>,
    /// A step that could not be read, after which no more are.
    error: Option<String>,
    is_cut_short: bool,
    demands_triggers: bool,
    /// Where it was made, until it is finished.
    unfinished: Option<Place>,
    spec: PhantomData<fn() -> S>,
}

impl Property {
    /// A monitor whose steps are like `&[("request", true), ("grant", false)]`.
    #[track_caller]
    pub fn monitor(self) -> Monitor {
        Monitor::of(self)
    }
}

impl<S: Specification> Monitor<S> {
    /// A monitor that has seen no step.
    #[track_caller]
    pub fn new() -> Self {
        Self::of(S::PROPERTY)
    }
}

impl<S: Specification> Default for Monitor<S> {
    #[track_caller]
    fn default() -> Self {
        Self::new()
    }
}

impl<S> Monitor<S> {
    #[track_caller]
    fn of(property: Property) -> Self {
        Self {
            property,
            run: Run::new(property.definition, Location::caller()),
            letters: vec![0; property.definition.letters],
            memory: vec![0; property.definition.memory],
            error: None,
            is_cut_short: false,
            demands_triggers: false,
            unfinished: Some(Location::caller()),
            spec: PhantomData,
        }
    }

    /// Reads one step, and judges the assumptions and requirements together. A value outside its
    /// signal's type gives [`Verdict::Violated`], and is reported when the monitor is finished.
    #[inline]
    #[track_caller]
    pub fn step<State: ?Sized>(&mut self, state: &State) -> Verdict
    where
        S: Observe<State>,
    {
        if self.error.is_some() {
            return Verdict::Violated;
        }
        let is_first = self.run.steps() == 0;
        let levels = self.run.levels();
        if let Err(misreading) = S::observe(self.property.definition, state, levels) {
            return self.refuse(misreading, Location::caller());
        }
        (self.property.letters)(levels, is_first, &mut self.memory, &mut self.letters);
        self.run.step(&self.letters, Location::caller())
    }

    #[cold]
    fn refuse(&mut self, misreading: Misreading, place: Place) -> Verdict {
        let (step, problem) = (self.run.steps(), misreading.show(self.property.definition));
        self.error = Some(format!("at step {step}, at {place}: {problem}"));
        Verdict::Violated
    }

    /// Says that the run stops early on purpose, so that open obligations do not fail it.
    pub fn cut_short(&mut self) -> &mut Self {
        self.is_cut_short = true;
        self
    }

    /// Makes the run fail unless every trigger fires, so that it cannot pass vacuously.
    pub fn demand_triggers(&mut self) -> &mut Self {
        self.demands_triggers = true;
        self
    }

    /// Ends the run.
    ///
    /// # Panics
    ///
    /// If it fails, with the explanation.
    #[track_caller]
    pub fn finish(self) -> Report<'static> {
        match self.try_finish() {
            Ok(report) => report,
            Err(report) => panic!("{report}"),
        }
    }

    /// Ends the run. The report is the error if the run fails.
    pub fn try_finish(mut self) -> Result<Report<'static>, Report<'static>> {
        self.unfinished = None;
        let report = self.report();
        if report.is_ok() { Ok(report) } else { Err(report) }
    }

    /// Drops the monitor without judging the run, as when a test has already failed.
    pub fn abandon(mut self) {
        self.unfinished = None;
    }

    fn report(&self) -> Report<'static> {
        let report = self.run.report(self.is_cut_short || self.error.is_some());
        let error = self.error.clone().or(report.error);
        Report { error, demands_triggers: self.demands_triggers, ..report }
    }
}

impl<S> Drop for Monitor<S> {
    fn drop(&mut self) {
        if let Some(place) = self.unfinished.filter(|_| !std::thread::panicking()) {
            let report = self.report();
            panic!(
                "the monitor made at {place} was dropped without `finish()`. As it stood, {report}"
            );
        }
    }
}

/// What a `#[monitored]` test can return.
pub trait TestResult {
    /// Whether the test has failed by itself, so that its monitors need not be finished.
    fn has_failed(&self) -> bool;
}

impl TestResult for () {
    fn has_failed(&self) -> bool {
        false
    }
}

impl<T, E> TestResult for Result<T, E> {
    fn has_failed(&self) -> bool {
        self.is_err()
    }
}
