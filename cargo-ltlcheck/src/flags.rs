//! The flags and values that commands share.
//!
//! A struct that is flattened has no doc comment, since clap would take that for the command's own.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};
use ltl_core::assurance::{Budget, Levels, Selector};
use ltl_core::formula::{Formulas, Logic};
use ltl_core::solver::{Engine, Options};
use ltl_core::spec::Level;
use ltl_core::syntax::{Scope, Syntax};

use crate::diagnostic::Diagnostic;
use crate::source::Source;

/// The help of every SPEC argument.
pub const SPEC: &str = "A spec: its path, its name, or `package::Name`";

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

// What a spec would declare, for a formula that stands alone.
#[derive(clap::Args)]
pub struct Declarations {
    /// The formula's traces: infinite (ltl) or finite (ltlf, mltl) [default: ltl]
    #[arg(long, value_parser = logic(), hide_possible_values = true)]
    pub logic: Option<Logic>,
    /// Declare a signal of the formula, as in `speed=0..=200`
    #[arg(long = "signal", value_name = "NAME=TYPE")]
    signals: Vec<String>,
}

impl Declarations {
    pub fn scope(&self, logic: Logic) -> Result<(Formulas, Scope), Vec<Diagnostic>> {
        let (mut formulas, mut scope) = (Formulas::new(), Scope::new(logic));
        for signal in &self.signals {
            let source = || Source::new("--signal", signal.clone());
            scope
                .declare(&mut formulas, signal)
                .map_err(|it| Diagnostic::from_syntax(&source(), &it))?;
        }
        Ok((formulas, scope))
    }
}

#[derive(clap::Args)]
pub struct Limits {
    /// Give up on a spec or formula after this many seconds
    #[arg(long, value_name = "SECS", default_value = "60", value_parser = seconds, help_heading = "Limits")]
    pub timeout: Duration,
    /// How many threads to use [default: one a core]
    #[arg(short, long, value_name = "N", help_heading = "Limits")]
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

pub fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|it| (0.0..=1.0).contains(it));
    share.ok_or("expected a number from 0 to 1, such as 0.95")
}

/// Reads one of `choices` by its name.
pub fn named<T: Copy + Send + Sync + 'static>(
    choices: &[(&'static str, T)],
) -> impl TypedValueParser<Value = T> + use<T> {
    let choices = choices.to_vec();
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(move |given| {
        choices
            .iter()
            .find(|(name, _)| *name == given)
            .map(|&(_, value)| value)
            .ok_or("unknown name")
    })
}

pub fn logic() -> impl TypedValueParser<Value = Logic> {
    named(&[("ltl", Logic::Ltl), ("ltlf", Logic::Ltlf), ("mltl", Logic::Ltlf)])
}

pub fn syntax() -> impl TypedValueParser<Value = Syntax> {
    named(&Syntax::ALL.map(|syntax| (syntax.name(), syntax)))
}

pub fn engine() -> impl TypedValueParser<Value = Engine> {
    named(&Engine::ALL.map(|engine| (engine.name(), engine)))
}
