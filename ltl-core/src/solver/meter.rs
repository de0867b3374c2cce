//! Accounts of work, time and memory: the whole search's, and each member's.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{Limit, Options};

/// Work between two reports to the supervisor: under half a millisecond.
const QUANTUM: u64 = 20_000;
/// A search stops this much early, so as to have given its memory back in time.
const FREEING_A_MIB: Duration = Duration::from_micros(400);

/// Why a member stops without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The search is over for everybody.
    Cancelled,
    /// It needs more memory than is left.
    Memory,
    /// It met an interval that its encoding has not unrolled far enough.
    Horizon,
    /// Its algorithm has nothing more to say.
    GaveUp,
}

/// What a member has done since its last report.
#[derive(Clone, Copy, Default)]
pub(crate) struct Report {
    pub work: u64,
    /// By how many bytes its memory has grown.
    pub growth: isize,
    /// It is well on its way, and should get more than its share.
    pub gaining: bool,
}

/// Hears of new work now and then. It may make the member wait for its turn, or stop it.
pub(crate) type Supervisor<'a> = &'a (dyn Fn(Report) -> Result<(), Stop> + Sync);

/// Every loop of a search spends here, so budgets count work and losers stop promptly.
pub(crate) struct Meter<'a> {
    supervisor: Supervisor<'a>,
    unreported: Report,
    memory: usize,
    reported_memory: usize,
    /// What it may use without asking.
    allowance: usize,
    /// Bytes that no member has yet claimed, and how many this one has.
    pool: &'a AtomicUsize,
    claimed: usize,
}

impl<'a> Meter<'a> {
    fn new(supervisor: Supervisor<'a>, allowance: usize, pool: &'a AtomicUsize) -> Self {
        Self {
            supervisor,
            unreported: Report::default(),
            memory: 0,
            reported_memory: 0,
            allowance,
            pool,
            claimed: 0,
        }
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Stop> {
        self.unreported.work += work as u64;
        if self.unreported.work < QUANTUM { Ok(()) } else { self.report() }
    }

    /// Tells the supervisor of all the work so far.
    #[cold]
    pub fn report(&mut self) -> Result<(), Stop> {
        (self.supervisor)(self.take_report())
    }

    fn take_report(&mut self) -> Report {
        let growth = self.memory.wrapping_sub(self.reported_memory).cast_signed();
        self.reported_memory = self.memory;
        Report { growth, ..std::mem::take(&mut self.unreported) }
    }

    /// Sets [`Report::gaining`].
    pub fn note_gain(&mut self) {
        self.unreported.gaining = true;
    }

    /// Gives back the memory, and returns the work not yet reported.
    pub fn close(mut self) -> Report {
        self.pool.fetch_add(self.claimed, Relaxed);
        self.memory = 0;
        self.take_report()
    }

    /// Counts memory. A failed allocation aborts the process, so members stop themselves first.
    pub fn allocate(&mut self, bytes: usize) -> Result<(), Stop> {
        self.memory = self.memory.saturating_add(bytes);
        let lacking = self.memory.saturating_sub(self.allowance + self.claimed);
        if lacking > 0 {
            let claim = self.pool.try_update(Relaxed, Relaxed, |free| free.checked_sub(lacking));
            claim.map_err(|_| Stop::Memory)?;
            self.claimed += lacking;
        }
        Ok(())
    }

    /// Counts a structure that was last counted at `counted` bytes and now has `bytes`.
    pub fn resize(&mut self, counted: &mut usize, bytes: usize) -> Result<(), Stop> {
        self.memory = self.memory.saturating_sub(std::mem::replace(counted, bytes));
        self.allocate(bytes)
    }

    /// Runs `attempt`, whose memory counts as freed afterwards.
    pub fn scoped<T>(&mut self, attempt: impl FnOnce(&mut Self) -> T) -> T {
        let memory = self.memory;
        let result = attempt(self);
        self.memory = memory;
        result
    }
}

#[derive(Default)]
struct Spent {
    work: u64,
    memory: usize,
    limit: Option<Limit>,
}

/// What a whole call of the solver may spend, and has spent.
pub(crate) struct Budget<'a> {
    pub options: &'a Options,
    started: Instant,
    spent: Mutex<Spent>,
    /// Half the memory. The other half is shared out evenly, so that no member starves the rest.
    pool: AtomicUsize,
}

impl<'a> Budget<'a> {
    pub fn new(options: &'a Options) -> Self {
        let pool = AtomicUsize::new(Self::half_memory(options));
        Self { options, started: Instant::now(), spent: Mutex::default(), pool }
    }

    /// Members count their tables, not the allocator's slack, so an eighth is held back.
    fn half_memory(options: &Options) -> usize {
        options.memory / 16 * 7
    }

    /// The meter of one of `sharers` members.
    pub fn meter<'m>(&'m self, supervisor: Supervisor<'m>, sharers: usize) -> Meter<'m> {
        Meter::new(supervisor, Self::half_memory(self.options) / sharers, &self.pool)
    }

    pub fn spend(&self, report: Report) -> Result<(), Stop> {
        let Spent { work, memory, limit } = &mut *lock(&self.spent);
        (*work, *memory) = (*work + report.work, memory.wrapping_add_signed(report.growth));
        let is_late = |&allowed: &Duration| {
            self.started.elapsed() + FREEING_A_MIB * (*memory >> 20) as u32 > allowed
        };
        *limit = limit
            .or(self.options.work.filter(|&allowed| *work > allowed).map(Limit::Work))
            .or(self.options.time.filter(is_late).map(Limit::Time));
        if limit.is_some() { Err(Stop::Cancelled) } else { Ok(()) }
    }

    pub fn work(&self) -> u64 {
        lock(&self.spent).work
    }

    pub fn limit(&self) -> Option<Limit> {
        lock(&self.spent).limit
    }
}

/// A member's panic is caught outside every lock, so no state is ever half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
