//! The Rust examples of `docs/`. The test `cli::examples` checks that each is here, word for word.

mod the_macro {
    use ltl_macros::ltl;

    #[derive(Clone, Copy, Debug)]
    enum Phase {
        Open,
        Closed,
    }

    pub struct Pool {
        queue: Vec<u8>,
        leased: Vec<u8>,
        phase: Phase,
    }

    pub struct Bus {
        requests: [bool; 2],
        g: [bool; 2],
    }

    const SERVED: ltl_core::Property = ltl!(G(request -> F grant));
    const ENDS_IDLE: ltl_core::Property = ltl!(logic ltlf; F G !busy);

    ltl! {
        /// A connection pool.
        pub spec PoolSpec for Pool {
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
    }

    ltl! { pub spec Arbiter from "../specs/arbiter.toml"; }
    ltl! { pub spec Wired for Bus from "../specs/arbiter.toml" { r = |bus| bus.requests; } }

    macro_rules! served {
        ($request:ident) => { ltl!(G($request -> F grant)) };
    }

    #[test]
    fn the_compiler_reads_what_another_macro_completes() {
        const CALLED: ltl_core::Property = served!(call);
        let mut monitor = CALLED.monitor();
        monitor.step(&[("call", true), ("grant", false)]);
        assert!(monitor.try_finish().is_err());
    }

    #[test]
    fn each_form_gives_a_monitor() {
        use ltl_core::monitor::Verdict::Violated;
        let mut pool = PoolSpec::monitor();
        for (phase, is_wrong) in [(Phase::Closed, false), (Phase::Open, true)] {
            assert_eq!(
                pool.step(&Pool { queue: vec![], leased: vec![], phase }) == Violated,
                is_wrong
            );
        }
        let (mut arbiter, mut wired) = (Arbiter::monitor(), Wired::monitor());
        arbiter.step(&Arbiter { r: [false; 2], g: [true, false] });
        wired.step(&Bus { requests: [true, false], g: [true, false] });
        let (mut served, mut ends_idle) = (SERVED.monitor(), ENDS_IDLE.monitor());
        served.step(&[("request", true), ("grant", false)]);
        ends_idle.step(&[("busy", false)]);
        let passes = [
            pool.try_finish().is_ok(),
            arbiter.try_finish().is_ok(),
            wired.try_finish().is_ok(),
            served.try_finish().is_ok(),
            ends_idle.try_finish().is_ok(),
        ];
        assert_eq!(passes, [false, false, true, false, true]);
    }
}

mod monitors {
    use ltl_core::Monitor;
    use ltl_macros::{ltl, monitored};

    struct Sender {
        queue: Vec<u8>,
        ack: bool,
    }

    impl Sender {
        fn new() -> Self {
            Self { queue: Vec::new(), ack: false }
        }

        fn tick(&mut self) {
            self.ack = self.queue.pop().is_some();
            self.queue.extend((!self.ack).then_some(0));
        }
    }

    ltl! {
        spec Link for Sender {
            input send: bool = |s| !s.queue.is_empty();
            output ack: bool;
            require prompt: G(send -> F[1,3] ack);
        }
    }

    #[monitored]
    fn every_frame_is_acknowledged(monitor: &mut Monitor<Link>) {
        let mut sender = Sender::new();
        for _ in 0..100 {
            sender.tick();
            monitor.step(&sender);
        }
    }

    #[test]
    fn a_failure_reads_as_shown() {
        let mut monitor = Link::monitor();
        for step in 0..5 {
            monitor.step(&Sender { queue: vec![0; usize::from(step == 1)], ack: step == 0 });
        }
        let report = monitor.try_finish().unwrap_err().to_string();
        let page = include_str!("../../../docs/monitors.md");
        let shown = page.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
        for line in shown.lines().filter_map(|line| line.split("tests/").next()) {
            assert!(report.contains(line), "{line}\n{report}");
        }
    }
}

mod model_checking {
    use ltl_core::model::Model;
    use ltl_macros::ltl;
    use ltlcheck_tests::models::peterson::{self, Line, State};

    struct Lock;

    impl Model for Lock {
        type State = State;
        type Action = usize;

        fn initial_states(&self) -> Vec<State> {
            vec![State::default()]
        }
        fn actions(&self, _: &State, actions: &mut Vec<usize>) {
            actions.extend([0, 1])
        }
        fn next_state(&self, state: &State, process: &usize) -> Option<State> {
            peterson::Lock::Peterson.next_state(state, process)
        }
    }

    ltl! {
        spec Mutex for State {
            signal at: [enum Line { Idle, Announced, Waiting, Critical }; 2];
            require exclusive: G !(at[0] == Critical & at[1] == Critical);
            require served: forall i in 0..2: G(at[i] == Waiting -> F(at[i] == Critical));
        }
    }

    #[test]
    fn nobody_starves() {
        Lock.checker().weak_fairness(|&process| Some(process)).assert::<Mutex>();
    }
}
