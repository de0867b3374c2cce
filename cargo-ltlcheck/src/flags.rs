//! Flags that are more than a field: lint levels, whose order counts, and the solver's limits.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Command};
use ltl_core::assurance::{Budget, Levels, Selector};
use ltl_core::solver::Options;
use ltl_core::spec::Level;

const LEVEL_FLAGS: [(&str, char, Level, &str); 3] = [
    ("allow", 'A', Level::Allow, "Do not check for LINT"),
    ("warn", 'W', Level::Warn, "Warn of LINT"),
    ("deny", 'D', Level::Deny, "Fail on LINT; `-D warnings` fails on every warning"),
];

/// `-A`, `-W` and `-D`, in the order given.
pub struct LevelFlags(Vec<(Selector, Level)>);

impl LevelFlags {
    pub fn over(&self, mut levels: Levels) -> Levels {
        self.0.iter().for_each(|&(selector, level)| levels.set(selector, level));
        levels
    }
}

impl clap::Args for LevelFlags {
    fn augment_args(command: Command) -> Command {
        let flags = LEVEL_FLAGS.map(|(name, short, _, help)| {
            let flag = Arg::new(name).long(name).short(short).value_name("LINT").help(help);
            let flag = flag.action(ArgAction::Append).value_delimiter(',');
            flag.value_parser(str::parse::<Selector>).help_heading("Lint levels")
        });
        command.args(flags)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for LevelFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for (name, _, level, _) in LEVEL_FLAGS {
            let places = matches.indices_of(name).into_iter().flatten();
            let selectors = matches.get_many::<Selector>(name).into_iter().flatten();
            given
                .extend(places.zip(selectors).map(|(place, &selector)| (place, (selector, level))));
        }
        given.sort_by_key(|&(place, _)| place);
        Ok(Self(given.into_iter().map(|(_, flag)| flag).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

/// `m/n`: the m-th of n shares of the work, counted from 1.
#[derive(Clone, Copy)]
pub struct Partition {
    part: usize,
    parts: usize,
}

impl Partition {
    /// Whether the item with this number, counted from 0, is in this part.
    pub fn owns(self, item: usize) -> bool {
        item % self.parts == self.part - 1
    }
}

impl std::str::FromStr for Partition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(part, parts): (&str, &str)| {
            Some(Self { part: part.trim().parse().ok()?, parts: parts.trim().parse().ok()? })
        };
        let this = text.split_once('/').and_then(read);
        this.filter(|this| (1..=this.parts).contains(&this.part))
            .ok_or("expected `m/n` with m from 1 to n, such as `2/3`")
    }
}

#[derive(clap::Args)]
pub struct Limits {
    /// Give up on a spec or formula after this many seconds
    #[arg(long, value_name = "SECS", default_value = "60", value_parser = seconds)]
    pub timeout: Duration,
    /// How many threads to use
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

impl Limits {
    pub fn options(&self) -> Options {
        let default = Options::default();
        let jobs = self.jobs.map_or(default.jobs, NonZeroUsize::get);
        Options { jobs, time: Some(self.timeout), ..default }
    }

    /// For the many queries about one spec.
    pub fn budget(&self) -> Budget {
        Budget::timed(self.options())
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    // Far enough off to be no limit, and near enough to add to a clock.
    const LONGEST: f64 = 1e9;
    let seconds = text.parse::<f64>().ok().filter(|&seconds| seconds > 0.0);
    let seconds = seconds.ok_or("expected a number of seconds greater than 0")?;
    Ok(Duration::from_secs_f64(seconds.min(LONGEST)))
}
