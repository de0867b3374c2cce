//! Exit statuses.

/// How a run ended. The greatest wins, so an incomplete check outranks its findings.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
pub enum Status {
    /// Done, and nothing is denied.
    #[default]
    Clean,
    /// A denied finding or a changed snapshot.
    Denied,
    /// Something was not decided within the limits.
    Undecided,
    /// Bad input or usage, or no specs found.
    BadInput,
    /// A bug in this tool.
    Bug,
}

impl Status {
    pub fn code(self) -> u8 {
        match self {
            Self::Clean => 0,
            Self::Denied => 1,
            Self::BadInput => 2,
            Self::Undecided => 3,
            Self::Bug => 4,
        }
    }
}
