//! A log's traces, read whole.

use std::path::Path;

use ltl_core::compile::{Arena, SpecFile, compile_whole};
use ltl_core::spec::Spec;
use ltl_core::trace::Trace;

use super::signals::taps;
use super::steps::{Judge, Stepper};
use crate::logs::{self, Fields, LogFlags, Read};

struct Collector<'a> {
    spec: &'a Spec,
    traces: Vec<Trace>,
}

/// Over the signals of `spec`.
pub fn traces(spec: &Spec, path: &Path, flags: &LogFlags) -> Read<Vec<Trace>> {
    let (arena, mut fields) = (Arena::new(), Fields::default());
    let definition = compile_whole(spec, &SpecFile::default(), &arena).definition;
    let (taps, collector) =
        (taps(spec, definition, &mut fields), Collector { spec, traces: Vec::new() });
    let mut stepper = Stepper::new(collector, &taps, definition.signals.len(), flags, &mut fields);
    logs::read(path, flags, &mut fields, &mut stepper)?;
    stepper.finish(false)?;
    Ok(stepper.judge.traces)
}

impl Judge for Collector<'_> {
    type Trace = Trace;

    fn start(&mut self, _: Option<&str>) -> Trace {
        Trace::new()
    }

    fn step(&mut self, trace: &mut Trace, levels: &[u64], _: u64, count: u64) {
        self.spec.formulas.signals().zip(levels).for_each(|((id, _), &level)| trace.set(id, level));
        trace.push(count);
    }

    fn finish(&mut self, trace: Trace) {
        self.traces.push(trace);
    }
}
