//! Accounts of work, time and memory: the whole search's, and each member's.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::{Limit, Options};

/// Work between two reports to the supervisor: under half a millisecond.
const QUANTUM: u64 = 20_000;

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

/// Hears of new work now and then. It may make the member wait for its turn, or stop it.
pub(crate) type Supervisor<'a> = &'a (dyn Fn(u64) -> Result<(), Stop> + Sync);

/// Every loop of a search spends here, so budgets count work and losers stop promptly.
pub(crate) struct Meter<'a> {
    supervisor: Supervisor<'a>,
    /// Since the last report.
    work: u64,
    memory: usize,
    /// What it may use without asking.
    allowance: usize,
    /// Bytes that no member has yet claimed, and how many this one has.
    pool: &'a AtomicUsize,
    claimed: usize,
}

impl<'a> Meter<'a> {
    fn new(supervisor: Supervisor<'a>, allowance: usize, pool: &'a AtomicUsize) -> Self {
        Self { supervisor, work: 0, memory: 0, allowance, pool, claimed: 0 }
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Stop> {
        self.work += work as u64;
        if self.work < QUANTUM { Ok(()) } else { self.report() }
    }

    /// Tells the supervisor of all the work so far.
    #[cold]
    pub fn report(&mut self) -> Result<(), Stop> {
        (self.supervisor)(std::mem::take(&mut self.work))
    }

    /// Gives back the memory, and returns the work not yet reported.
    pub fn close(self) -> u64 {
        self.pool.fetch_add(self.claimed, Relaxed);
        self.work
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

/// What a whole call of the solver may spend, and has spent.
pub(crate) struct Budget<'a> {
    pub options: &'a Options,
    started: Instant,
    spent: Mutex<(u64, Option<Limit>)>,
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

    pub fn spend(&self, work: u64) -> Result<(), Stop> {
        let (spent, limit) = &mut *lock(&self.spent);
        *spent += work;
        *limit = limit
            .or(self.options.work.filter(|&allowed| *spent > allowed).map(Limit::Work))
            .or(self
                .options
                .time
                .filter(|&allowed| self.started.elapsed() > allowed)
                .map(Limit::Time));
        if limit.is_some() { Err(Stop::Cancelled) } else { Ok(()) }
    }

    pub fn work(&self) -> u64 {
        lock(&self.spent).0
    }

    pub fn limit(&self) -> Option<Limit> {
        lock(&self.spent).1
    }
}

/// A member's panic is caught outside every lock, so no state is ever half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
