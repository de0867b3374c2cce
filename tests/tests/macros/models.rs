//! The model checker on textbook models.

use std::collections::HashSet;
use std::time::Duration;

use ltl_core::model::{Failure, Limit, Model, Stateright};
use ltl_macros::ltl;
use ltlcheck_tests::models::peterson::{Lock, Mutex};
use ltlcheck_tests::models::philosophers::{Doing, EatsOnce, Exclusive, Fed, State, Table};
use ltlcheck_tests::models::retransmission::{Action, Delivery, Protocol};
use stateright::Checker as _;

fn process(&process: &usize) -> Option<usize> {
    Some(process)
}

fn table(diners: usize, has_left_hander: bool) -> Stateright<Table> {
    Stateright(Table { diners, has_left_hander })
}

#[test]
fn locks_have_their_textbook_verdicts() {
    let verdicts = |lock: Lock| {
        let checkers = [
            lock.checker(),
            lock.checker().weak_fairness(process),
            lock.checker().strong_fairness(process),
        ];
        checkers.map(|checker| checker.check::<Mutex>().broken())
    };
    // A process that waits at Peterson's lock blocks the other, so even an unfair run lets it in.
    assert_eq!(verdicts(Lock::Peterson), [None; 3]);
    assert_eq!(verdicts(Lock::TestAndSet), [Some("served"), Some("served"), None]);
    assert_eq!(verdicts(Lock::Swapped), [Some("exclusive"); 3]);

    ltl! {
        spec Recurs for ltlcheck_tests::models::peterson::State {
            signal at: [enum { Idle, Announced, Waiting, Critical }; 2];
            require again: G F(at[0] == Critical);
        }
    }
    assert_eq!(Lock::Peterson.checker().check::<Recurs>().broken(), Some("again"));
    assert!(
        Lock::Peterson.checker().weak_fairness(process).demand_triggers().check::<Recurs>().is_ok()
    );
}

#[test]
fn a_counterexample_is_a_short_lasso_of_the_users_states() {
    let report = Lock::TestAndSet.checker().weak_fairness(process).check::<Mutex>().to_string();
    insta::assert_snapshot!(report);
}

#[test]
fn philosophers_deadlock_or_starve() {
    let greedy = table(3, false);
    assert_eq!(greedy.checker().assert::<Exclusive>().dead_ends, 1);
    let stuck = &greedy.checker().forbid_dead_ends().check::<Exclusive>().counterexamples[0];
    assert!(matches!(stuck.failure, Failure::DeadEnd));
    assert_eq!((stuck.actions.len(), &stuck.states[6][..3]), (6, &[Doing::HoldingOne; 3][..]));
    assert_eq!(greedy.checker().strong_fairness(process).check::<Fed>().broken(), Some("fed"));

    let cured = table(3, true);
    assert!(cured.checker().forbid_dead_ends().check::<Exclusive>().is_ok());
    assert_eq!(cured.checker().check::<Fed>().broken(), Some("fed"));
    assert_eq!(cured.checker().weak_fairness(process).check::<Fed>().broken(), Some("fed"));
    assert!(cured.checker().strong_fairness(process).check::<Fed>().is_ok());
}

#[test]
fn a_starvation_that_stateright_misses() {
    /// With the claim that philosopher 1 eats at least once.
    struct Claimed(Table);

    impl stateright::Model for Claimed {
        type State = State;
        type Action = usize;

        fn init_states(&self) -> Vec<State> {
            self.0.init_states()
        }

        fn actions(&self, state: &State, actions: &mut Vec<usize>) {
            self.0.actions(state, actions);
        }

        fn next_state(&self, state: &State, seat: usize) -> Option<State> {
            self.0.next_state(state, seat)
        }

        fn properties(&self) -> Vec<stateright::Property<Self>> {
            vec![stateright::Property::eventually("once", |_, all: &State| all[1] == Doing::Eating)]
        }
    }

    let lock_out = || Claimed(Table { diners: 2, has_left_hander: true });
    let theirs = stateright::Model::checker(lock_out()).spawn_bfs().join();
    assert!(theirs.discovery("once").is_none());
    let ours = Stateright(lock_out()).checker().weak_fairness(process).check::<EatsOnce>();
    assert_eq!((ours.broken(), ours.states), (Some("once"), theirs.unique_state_count() as u64));
}

#[test]
fn retransmission_delivers_over_a_strongly_fair_channel() {
    let sound = Protocol { checks_bit: true };
    assert_eq!(sound.checker().check::<Delivery>().broken(), Some("progress"));
    let lossy = sound.checker().weak_fairness(Action::task).check::<Delivery>();
    let run = &lossy.counterexamples[0];
    assert!(run.actions[run.loop_start.unwrap()..].iter().any(|action| action.task().is_none()));
    assert!(sound.checker().strong_fairness(Action::task).check::<Delivery>().is_ok());
    let repeats =
        Protocol { checks_bit: false }.checker().strong_fairness(Action::task).check::<Delivery>();
    assert_eq!(repeats.broken(), Some("once"));
}

#[test]
fn many_counterexamples_differ_and_do_not_depend_on_threads() {
    let [one, three] = [1, 3].map(|threads| {
        table(8, true).checker().threads(threads).counterexamples(20).check::<Fed>()
    });
    let runs =
        HashSet::<_>::from_iter(one.counterexamples.iter().map(|it| (&it.states, &it.actions)));
    assert_eq!((runs.len(), one.to_string()), (20, three.to_string()));
    let theirs =
        stateright::Model::checker(table(8, true).0).spawn_bfs().join().unique_state_count();
    assert_eq!(table(8, true).checker().threads(3).assert::<Exclusive>().states, theirs as u64);
}

/// Counts up for ever, or starts again.
struct Counter;

impl Model for Counter {
    type State = u64;
    type Action = bool;

    fn initial_states(&self) -> Vec<u64> {
        vec![0]
    }

    fn actions(&self, _: &u64, actions: &mut Vec<bool>) {
        actions.extend([false, true]);
    }

    fn next_state(&self, count: &u64, &resets: &bool) -> Option<u64> {
        Some(if resets { 0 } else { count + 1 })
    }
}

ltl! {
    spec Climbs for u64 {
        signal count: u64 = |count| *count;
        require high: F(count > 5);
    }

    spec Modest for u64 {
        signal huge: bool = |count| *count == u64::MAX;
        require modest: G !huge;
    }

    spec Small for u64 {
        signal count: 0..=9 = |count| *count;
        require odd: G(count != 8 | O(count == 7));
    }

    spec Idle for State {
        signal crowded: bool = |all| all[..2] == [Doing::Eating; 2];
        signal eats: bool = |all| all[2] == Doing::Eating;
        require calms: G(crowded -> F !eats);
    }

    spec Unmet for State {
        signal crowded: bool = |all| all[..2] == [Doing::Eating; 2];
        signal eats: bool = |all| all[2] == Doing::Eating;
        assume crowds: F crowded;
        require fasts: G !eats;
    }
}

#[test]
fn an_endless_model_fails_on_the_fly_or_is_undecided() {
    assert_eq!(Counter.checker().check::<Climbs>().broken(), Some("high"));
    assert!(
        Counter
            .checker()
            .check::<Small>()
            .to_string()
            .contains("`count` is 10, which is not in its type")
    );
    for (checker, limit) in [
        (Counter.checker().state_limit(1000), Limit::States(1000)),
        (Counter.checker().memory_limit(1 << 14), Limit::Memory(1 << 14)),
        (Counter.checker().time_limit(Duration::ZERO), Limit::Time(Duration::ZERO)),
    ] {
        let report = checker.check::<Modest>();
        assert_eq!((report.is_ok(), report.limit), (false, Some(limit)));
    }
}

#[test]
fn a_vacuous_pass_is_reported() {
    let model = table(3, true);
    assert_eq!(model.checker().assert::<Idle>().unfired, [("calms", "crowded")]);
    assert!(!model.checker().demand_triggers().check::<Idle>().is_ok());
    let untested = model.checker().check::<Unmet>();
    assert!(untested.has_no_run && !untested.is_ok());
}
