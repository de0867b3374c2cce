//! Shares the cores and the budgets among members that each need a stack of their own.
//!
//! It is stride scheduling (Waldspurger and Weihl, 1995) on work, not time, so with one job the order
//! of events is always the same. The first member runs on the caller's thread, and another gets a
//! thread only when its turn first comes. Invariant: at most `jobs` members are running.

use std::sync::{Condvar, Mutex, PoisonError};
use std::thread::{self, Scope};

use crate::solver::meter::{Budget, Meter, Report, Stop, lock};

/// The work after which a member gives way. It grows with the work done, as a switch costs the caches.
const SLICE: u64 = 30_000;
const LONGEST_SLICE: u64 = 5_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Unstarted,
    Running,
    Waiting,
    Finished,
}

struct Seat {
    status: Status,
    work: u64,
    /// Work times stride. The least goes next.
    pass: u64,
    stride: u64,
}

struct Seats {
    seats: Vec<Seat>,
    over: bool,
}

impl Seats {
    fn next(&self) -> Option<usize> {
        let idle =
            |&seat: &usize| matches!(self.seats[seat].status, Status::Unstarted | Status::Waiting);
        (0..self.seats.len())
            .filter(idle)
            .min_by_key(|&seat| self.seats[seat].pass)
            .filter(|_| !self.over)
    }
}

pub(super) struct Race<'a> {
    budget: &'a Budget<'a>,

    seats: Mutex<Seats>,
    turn: Condvar,
}

/// What the member in a seat does.
type Job<'a> = dyn Fn(usize, &mut Meter<'_>) + Sync + 'a;

impl<'a> Race<'a> {
    /// A seat for each of `strides`, whose share of the work is the inverse. The others wait until
    /// the first has done `head_start`.
    pub fn new(budget: &'a Budget<'a>, strides: &[u64], head_start: u64) -> Self {
        let head_start = head_start * strides.first().unwrap_or(&0);
        let seat = |(index, &stride)| Seat {
            status: Status::Unstarted,
            work: 0,
            pass: if index == 0 { 0 } else { head_start },
            stride,
        };
        let seats = Seats { seats: strides.iter().enumerate().map(seat).collect(), over: false };
        Self { budget, seats: Mutex::new(seats), turn: Condvar::new() }
    }

    /// Runs `job` in each seat until all have finished or the race is ended. Returns each seat's work.
    pub fn run(&self, job: &Job<'_>) -> Vec<u64> {
        thread::scope(|scope| {
            let first = self.pass_on(&mut lock(&self.seats));
            first.into_iter().for_each(|first| self.work(scope, first, job));
        });
        lock(&self.seats).seats.iter().map(|seat| seat.work).collect()
    }

    /// Stops every member at its next report.
    pub fn end(&self) {
        lock(&self.seats).over = true;
        self.turn.notify_all();
    }

    /// Gives `seat` most of the work from now on.
    pub fn favour(&self, seat: usize) {
        lock(&self.seats).seats[seat].stride = 1;
    }

    fn work<'s>(&'s self, scope: &'s Scope<'s, '_>, first: usize, job: &'s Job<'s>) {
        let mut next = Some(first);
        while let Some(seat) = next {
            let supervisor = |report| self.report(scope, seat, report, job);
            let sharers = lock(&self.seats).seats.len();
            let mut meter = self.budget.meter(&supervisor, sharers);
            job(seat, &mut meter);
            let mut seats = lock(&self.seats);
            self.charge(&mut seats, seat, meter.close());
            seats.seats[seat].status = Status::Finished;
            next = self.pass_on(&mut seats);
        }
    }

    fn charge(&self, seats: &mut Seats, seat: usize, report: Report) {
        let entry = &mut seats.seats[seat];
        entry.work += report.work;
        entry.pass += report.work * if report.gaining { 1 } else { entry.stride };
        if self.budget.spend(report).is_err() {
            seats.over = true;
            self.turn.notify_all();
        }
    }

    /// Lets the next member run. Returns its seat if it has no thread yet.
    fn pass_on(&self, seats: &mut Seats) -> Option<usize> {
        let next = seats.next()?;
        if std::mem::replace(&mut seats.seats[next].status, Status::Running) == Status::Unstarted {
            return Some(next);
        }
        self.turn.notify_all();
        None
    }

    fn report<'s>(
        &'s self,
        scope: &'s Scope<'s, '_>,
        seat: usize,
        report: Report,
        job: &'s Job<'s>,
    ) -> Result<(), Stop> {
        let mut seats = lock(&self.seats);
        self.charge(&mut seats, seat, report);
        let Seat { pass, stride, work, .. } = seats.seats[seat];
        let slice = stride * (work / 4).clamp(SLICE, LONGEST_SLICE);
        while let Some(next) = seats.next().filter(|&next| seats.seats[next].pass < pass) {
            let running = seats.seats.iter().filter(|seat| seat.status == Status::Running).count();
            let crowded = running >= self.budget.options.jobs();
            if crowded && pass - seats.seats[next].pass < slice {
                break;
            }
            if let Some(next) = self.pass_on(&mut seats)
                && thread::Builder::new()
                    .spawn_scoped(scope, move || self.work(scope, next, job))
                    .is_err()
            {
                seats.seats[next].status = Status::Finished;
            } else if crowded {
                seats.seats[seat].status = Status::Waiting;
                break;
            }
        }
        let waits = |seats: &mut Seats| seats.seats[seat].status == Status::Waiting && !seats.over;
        let seats = self.turn.wait_while(seats, waits).unwrap_or_else(PoisonError::into_inner);
        if seats.over { Err(Stop::Cancelled) } else { Ok(()) }
    }
}
