//! The bookkeeping of a readers-writer lock that prefers writers, with a bug that can be planted.

/// How many clients there are.
pub const CLIENTS: usize = 3;

/// Where a client stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Client {
    /// It wants nothing.
    #[default]
    Idle,
    /// It shares the lock.
    Reading,
    /// It has asked to write.
    Waiting,
    /// It has the lock to itself.
    Writing,
}

/// No call blocks: one that cannot have the lock says so, and is tried again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lock {
    /// By client.
    pub clients: [Client; CLIENTS],
    /// Keeps new readers out.
    is_writer_waiting: bool,
    has_bug: bool,
}

impl Lock {
    /// With the bug, a writer that gets the lock forgets that others still wait.
    pub fn new(has_bug: bool) -> Self {
        Self { has_bug, ..Self::default() }
    }

    /// Whether `client` now reads.
    pub fn try_read(&mut self, client: usize) -> bool {
        let is_open = !self.is_writer_waiting && self.count(Client::Writing) == 0;
        if is_open && self.clients[client] == Client::Idle {
            self.clients[client] = Client::Reading;
        }
        self.clients[client] == Client::Reading
    }

    /// Whether `client` now writes. An idle one that cannot, waits.
    pub fn try_write(&mut self, client: usize) -> bool {
        if matches!(self.clients[client], Client::Idle | Client::Waiting) {
            let is_free = self.count(Client::Reading) + self.count(Client::Writing) == 0;
            self.clients[client] = if is_free { Client::Writing } else { Client::Waiting };
            self.is_writer_waiting = self.count(Client::Waiting) > 0 && !(is_free && self.has_bug);
        }
        self.clients[client] == Client::Writing
    }

    /// Gives up what `client` holds.
    pub fn release(&mut self, client: usize) {
        if self.clients[client] != Client::Waiting {
            self.clients[client] = Client::Idle;
        }
    }

    /// How many clients stand there.
    pub fn count(&self, standing: Client) -> usize {
        self.clients.iter().filter(|&&client| client == standing).count()
    }
}
