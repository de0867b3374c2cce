use std::panic::{AssertUnwindSafe, catch_unwind};

use ltl_core::monitor::{Cause, Ending};
use ltl_core::{Monitor, Property, TableMonitor, Verdict};
use ltl_macros::{ltl, monitored};

#[derive(Clone, Copy, Debug)]
enum Phase {
    Open,
    Draining,
    Closed,
}

struct Pool {
    queue: Vec<u32>,
    leased: Vec<u32>,
    phase: Phase,
}

fn pool(waiting: usize, leased: usize, phase: Phase) -> Pool {
    Pool { queue: vec![0; waiting], leased: vec![0; leased], phase }
}

ltl! {
    /// A connection pool.
    spec PoolSpec for Pool {
        logic ltl;
        const SIZE = 8;
        input waiting: bool = |p| !p.queue.is_empty();
        output in_use: 0..=SIZE = |p| p.leased.len();
        output phase: enum { Open, Draining, Closed } = |p| p.phase;
        define full: in_use == SIZE;

        assume returns: G F !full;
        /// Nobody waits for ever while the pool is open.
        require served: G(waiting & phase == Open -> F(in_use > prev(in_use, 0) | phase != Open));
        #[allow(vacuous)]
        require drained: G(phase == Closed -> in_use == 0 & X(phase == Closed));
        assert stays_empty: G(phase == Closed -> G(in_use == 0));
        possible shuts_down: F(phase == Closed);
        forbidden reopens: { phase == Closed; phase == Open };
    }

    spec Link {
        input send: bool;
        output ack: bool;
        assume paced: G(send -> X !send);
        require prompt: G(send -> F[1,3] ack);
    }

    spec Sensor {
        signal volts: -1.0..=5.0 step 0.1;
        signal phases: [enum Phase { Open, Draining, Closed }; 2];
        require smooth: G(abs(volts - prev(volts, 0)) <= 0.3);
        require ordered: G(phases[1] == Closed -> O(phases[0] == Closed));
    }
}

#[derive(Debug)]
enum Mode {
    Idle,
    InUse { _owner: usize },
}

struct Wires<'a> {
    requests: &'a [bool],
    g: [bool; 2],
    mode: Mode,
}

ltl! { spec Bus for Wires<'_> from "tests/macros/bus.toml" { r = |wires| wires.requests; } }

fn panic_of(test: impl FnOnce()) -> String {
    *catch_unwind(AssertUnwindSafe(test)).unwrap_err().downcast().unwrap()
}

#[monitored]
fn a_good_run_passes(monitor: &mut Monitor<PoolSpec>) {
    monitor.demand_triggers();
    for state in [pool(1, 0, Phase::Open), pool(0, 1, Phase::Draining), pool(0, 0, Phase::Closed)] {
        assert_eq!(monitor.step(&state), Verdict::Pending);
    }
}

#[monitored]
#[should_panic(expected = "requirement `prompt` is still open")]
fn the_attribute_finishes_the_monitor(link: &mut Monitor<Link>) {
    link.step(&Link { send: true, ack: false });
}

#[test]
fn a_failure_says_what_when_and_where() {
    let mut link = Link::monitor();
    link.step(&Link { send: false, ack: true });
    let first = line!();
    link.step(&Link { send: true, ack: false });
    let verdicts = [0; 3].map(|_| link.step(&Link { send: false, ack: false }));
    assert_eq!(verdicts, [Verdict::Pending, Verdict::Pending, Verdict::Violated]);
    let (file, raised, broken) = (file!(), first + 1, first + 2);
    let report = link.try_finish().unwrap_err();
    let written = report.faults[0].clause.place;
    assert!(written.starts_with(file));
    assert_eq!(
        report.to_string(),
        format!(
            "spec `Link` fails

requirement `prompt` is violated at step 4
  formula:  G(send -> F[1,3] ack)
  written:  {written}
  at fault: F[1,3] ack
  raised:   step 1, at {file}:{raised}:10
  broken:   step 4, at {file}:{broken}:40

    step  0   1   2   3   4
    send  ▁▁▁▁▆▆▆▆▁▁▁▁▁▁▁▁▁▁▁▁
    ack   ▆▆▆▆▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁"
        )
    );
}

#[test]
fn an_open_obligation_fails_unless_the_run_is_cut_short() {
    let waited = || {
        let mut monitor = PoolSpec::monitor();
        (0..100).for_each(|step| _ = monitor.step(&pool(step / 7, 0, Phase::Open)));
        monitor
    };
    let report = waited().try_finish().unwrap_err();
    let fault = &report.faults[0];
    assert_eq!(
        (&fault.cause, fault.raised.as_ref().unwrap().step),
        (&Cause::Open { steps: 100 }, 7)
    );
    assert!(report.to_string().contains("Nobody waits for ever while the pool is open."));

    let mut monitor = waited();
    monitor.cut_short();
    assert_eq!(monitor.finish().ending("served"), Some(Ending::Inconclusive));
}

#[test]
fn a_monitor_cannot_be_forgotten() {
    assert!(panic_of(|| drop(Link::monitor())).contains("dropped without `finish()`"));
    assert!(panic_of(|| drop(Link::monitor().finish())).contains("saw no step"));
}

#[test]
fn a_value_outside_its_type_is_an_error() {
    let mut monitor = PoolSpec::monitor();
    assert_eq!(monitor.step(&pool(0, 9, Phase::Open)), Verdict::Violated);
    let error = monitor.try_finish().unwrap_err().error.unwrap();
    assert!(error.ends_with("`in_use` is 9, which is not in its type `0..=8`"), "{error}");

    let mut sensor = TableMonitor::<Sensor>::new();
    let mut at = |volts| sensor.step(&Sensor { volts, phases: [Phase::Open; 2] });
    assert_eq!(
        (at(0.1 + 0.2), at(0.0), at(-0.3)),
        (Ok(Verdict::Pending), Ok(Verdict::Pending), Ok(Verdict::Pending))
    );
    assert!(at(-0.34).is_err() && at(f64::NAN).is_err());
    assert_eq!(at(0.1), Ok(Verdict::Violated));
    assert_eq!(sensor.culprit(), Some("smooth"));
}

#[test]
fn a_broken_assumption_is_the_tests_fault() {
    let mut link = Link::monitor();
    (0..5).for_each(|_| _ = link.step(&Link { send: true, ack: false }));
    let report = link.try_finish().unwrap_err();
    assert!(
        report.to_string().starts_with("spec `Link` was not tested: the test broke an assumption")
    );
    let faults: Vec<_> =
        report.faults.iter().map(|fault| (fault.clause.name, fault.is_excused)).collect();
    assert_eq!(faults, [("paced", false), ("prompt", true)]);
}

#[test]
fn triggers_that_never_fired_are_listed_and_can_be_demanded() {
    let run = |demands: bool| {
        let mut bus = Bus::monitor();
        if demands {
            bus.demand_triggers();
        }
        bus.step(&Wires { requests: &[true, false], g: [false; 2], mode: Mode::Idle });
        bus.step(&Wires {
            requests: &[false; 2],
            g: [true, false],
            mode: Mode::InUse { _owner: 0 },
        });
        bus.try_finish()
    };
    assert_eq!(Vec::from_iter(run(false).unwrap().unfired()), [("served", "r[1]")]);
    assert!(
        run(true).unwrap_err().to_string().ends_with("the trigger `r[1]` of `served` never fired")
    );
}

#[test]
fn a_lone_formula_is_a_constant() {
    const STARTS: Property = ltl!(!busy U[0,100000] ready);
    let mut monitor = STARTS.monitor();
    assert_eq!(monitor.step(&[("ready", false), ("busy", false)]), Verdict::Pending);
    assert_eq!(monitor.step(&[("busy", true), ("ready", true)]), Verdict::Satisfied);
    monitor.finish();

    let mut monitor = STARTS.monitor();
    monitor.step(&[("redy", false), ("busy", false)]);
    assert!(monitor.try_finish().unwrap_err().to_string().ends_with("`ready` was given no value"));
}

macro_rules! responds {
    ($visibility:vis $name:ident, $trigger:expr, $steps:literal) => {
        ltl! { $visibility spec $name { require r: G($trigger & armed -> F[0,$steps] done); } }
    };
}

responds!(pub(crate) Generated, left | right, 1);

#[test]
fn another_macro_can_write_a_spec() {
    let mut monitor = Generated::monitor();
    (0..3).for_each(|_| {
        _ = monitor.step(&Generated { left: true, right: false, armed: false, done: false })
    });
    monitor.finish();
}
