//! A lock held to its spec: in a scripted test, with proptest, and from several threads.

use std::sync::Mutex;

use ltl_core::Monitor;
use ltl_macros::{ltl, monitored};
use ltlcheck_tests::lock::{CLIENTS, Client, Lock};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

ltl! {
    spec Fair for Lock {
        output readers: 0..=3 = |lock| lock.count(Client::Reading);
        output writers: 0..=3 = |lock| lock.count(Client::Writing);
        output waiting: bool = |lock| lock.count(Client::Waiting) > 0;

        require exclusive: G(writers > 0 -> writers == 1 & readers == 0);
        /// No reader gets in ahead of a waiting writer.
        require no_overtaking: G(waiting -> X(readers <= prev(readers, 0)));
    }
}

#[derive(Clone, Copy, Debug)]
enum Call {
    Read,
    Write,
    Release,
}

/// What a test without a spec would check.
fn call(lock: &mut Lock, call: Call, client: usize) {
    let has_it = match call {
        Call::Read => lock.try_read(client),
        Call::Write => lock.try_write(client),
        Call::Release => return lock.release(client),
    };
    let (readers, writers) = (lock.count(Client::Reading), lock.count(Client::Writing));
    assert!(writers == 0 || (writers, readers) == (1, 0));
    assert!(!has_it || readers + writers > 0);
}

fn scripts() -> impl Strategy<Value = Vec<(Call, usize)>> {
    let calls = prop_oneof![Just(Call::Read), Just(Call::Write), Just(Call::Release)];
    prop::collection::vec((calls, 0..CLIENTS), 1..40)
}

fn runner() -> TestRunner {
    let rng_seed = RngSeed::Fixed(1);
    TestRunner::new(Config { cases: 500, failure_persistence: None, rng_seed, ..Config::default() })
}

fn monitored_run(has_bug: bool, script: Vec<(Call, usize)>) -> Result<(), TestCaseError> {
    let (mut lock, mut monitor) = (Lock::new(has_bug), Fair::monitor());
    for (what, client) in script {
        call(&mut lock, what, client);
        monitor.step(&lock);
    }
    monitor.try_finish()?;
    Ok(())
}

#[test]
fn the_sound_lock_meets_its_spec() {
    runner().run(&scripts(), |script| monitored_run(false, script)).unwrap();
}

#[test]
fn assertions_miss_the_bug_that_the_spec_catches() {
    let unmonitored = runner().run(&scripts(), |script| {
        let mut lock = Lock::new(true);
        script.into_iter().for_each(|(what, client)| call(&mut lock, what, client));
        Ok(())
    });
    assert!(unmonitored.is_ok());

    let failure = runner().run(&scripts(), |script| monitored_run(true, script));
    let Err(TestError::Fail(reason, _)) = failure else { panic!("the bug was missed") };
    assert!(reason.message().contains("No reader gets in ahead of a waiting writer."), "{reason}");
}

/// The monitor sits under the same mutex as the state, so it sees the steps in their true order.
#[monitored]
fn threads_share_a_monitor(monitor: &mut Monitor<Fair>) {
    let shared = Mutex::new((Lock::new(false), monitor));
    let attempt = |what, client| {
        let (lock, monitor) = &mut *shared.lock().unwrap();
        call(lock, what, client);
        monitor.step(lock);
        lock.clients[client]
    };
    std::thread::scope(|scope| {
        for client in 0..CLIENTS {
            scope.spawn(move || {
                for what in [Call::Read, Call::Write].repeat(100) {
                    while matches!(attempt(what, client), Client::Idle | Client::Waiting) {
                        std::thread::yield_now();
                    }
                    attempt(Call::Release, client);
                }
            });
        }
    });
}
