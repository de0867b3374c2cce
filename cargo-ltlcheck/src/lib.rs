//! `cargo ltlcheck`: the command line, and which file serves each command.

mod cache;
mod certificate;
mod check;
mod conflicts;
mod console;
mod diagnostic;
mod diff;
mod discover;
mod draw;
mod explain;
mod explain_lint;
mod explore;
mod files;
mod findings;
mod flags;
mod formats;
mod fuzz;
mod generate;
mod init;
mod inquiry;
mod lines;
mod load;
mod locate;
mod logs;
mod mine;
mod monitor;
mod outside;
mod patterns;
mod question;
mod realize;
mod repair;
mod report;
mod simulate;
mod snapshots;
mod solve;
mod source;
mod spec_file;
mod spec_snapshot;
mod status;
mod suites;
mod typed;
mod words;

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};

use console::{Console, Format};
use diagnostic::Diagnostic;
use status::Status;

const ABOUT: &str = "\
Finds the mistakes in temporal specs. With no command, it checks every spec of the workspace:
`specs/**/*.toml` and each `ltl!`. `cargo ltlcheck init` writes a first one.";

#[derive(Parser)]
#[command(
    name = "cargo-ltlcheck",
    bin_name = "cargo ltlcheck",
    version,
    about = ABOUT,
    styles = clap_cargo::style::CLAP_STYLING,
    override_usage = "cargo ltlcheck [OPTIONS] [PATH]...\n       cargo ltlcheck <COMMAND>",
    after_help = "Exit status: 0 clean, 1 a denied finding, 2 bad input, 3 undecided, 4 a bug in ltlcheck",
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// How to print results and diagnostics
    #[arg(
        long,
        global = true,
        value_name = "FORMAT",
        default_value = "human",
        help_heading = "Messages"
    )]
    message_format: Format,
    /// When to colour the output
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        env = "CARGO_TERM_COLOR",
        hide_env_values = true,
        help_heading = "Messages"
    )]
    color: ColorChoice,
    #[command(flatten)]
    check: check::Args,
}

// Building every command's arguments would take longer than solving most formulas.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Check every spec and pattern suite of the workspace, or the given ones (the default)
    Check(check::Args),
    /// Write a first spec
    Init(init::Args),
    /// Explain a lint, a formula, or the properties of a spec
    Explain(explain::Args),
    /// Serve a page in which to play with the traces of specs
    Explore(explore::Args),
    /// Find a trace that satisfies or violates a spec's properties, under your constraints
    Simulate(Box<simulate::Args>),
    /// Say what a change to a spec means: equivalent, stronger, weaker or incomparable
    Diff(diff::Args),
    /// Decide whether any program can meet a spec, whatever its environment does
    Realize(realize::Args),
    /// Find the situations in which a consistent spec cannot be met
    Conflicts(conflicts::Args),
    /// Propose changes to the requirements that let a spec allow what it should
    Repair(repair::Args),
    /// Check recorded traces against a spec: CSV, JSON Lines or VCD
    Monitor(monitor::Args),
    /// Propose a spec from recorded traces, or separate good traces from bad
    Mine(Box<mine::Args>),
    /// Rank the lines of Rust, or the subformulas of a spec, most likely to be at fault
    Locate(locate::Args),
    /// Decide whether a formula can hold
    Solve(solve::Args),
    /// List the rows of a pattern suite, or of the catalogue of patterns
    #[command(subcommand)]
    Patterns(patterns::Command),
    /// Write formulas for testing solvers, and benchmarks for testing monitors
    #[command(subcommand)]
    Generate(generate::Command),
    /// Test ltlcheck's engines and outside solvers against each other
    Fuzz(fuzz::Args),
    /// Print a script that completes `cargo-ltlcheck` in a shell
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
}

/// Runs a command line, the program's name first. This is a library only so that it can be fuzzed.
pub fn run(arguments: impl Iterator<Item = OsString>) -> ExitCode {
    let cli = parse_arguments(arguments).unwrap_or_else(|error| error.exit());
    match cli.color {
        ColorChoice::Auto => {}
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    let mut console = Console::new(cli.message_format);
    let command = cli.command.unwrap_or(Command::Check(cli.check));
    let outcome = catch_unwind(AssertUnwindSafe(|| match &command {
        Command::Check(args) => check::run(args, &mut console),
        Command::Realize(args) => realize::run(args, &mut console),
        Command::Solve(args) => solve::run(args, &mut console),
        Command::Patterns(command) => patterns::run(command, &mut console),
        Command::Diff(args) => diff::run(args, &mut console),
        Command::Monitor(args) => monitor::run(args, &mut console),
        Command::Simulate(args) => simulate::run(args, &mut console),
        Command::Explore(args) => explore::run(args, &mut console),
        Command::Locate(args) => locate::run(args, &mut console),
        Command::Generate(command) => generate::run(command, &mut console),
        Command::Explain(args) => explain::run(args, &mut console),
        Command::Conflicts(args) => conflicts::run(args, &mut console),
        Command::Repair(args) => repair::run(args, &mut console),
        Command::Fuzz(args) => fuzz::run(args, &mut console),
        Command::Mine(args) => mine::run(args, &mut console),
        Command::Init(args) => init::run(args, &mut console),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "cargo-ltlcheck", &mut script);
            console.print(&String::from_utf8_lossy(&script));
            Ok(())
        }
    }));
    let panicked =
        |_| Err(Diagnostic::new(Status::Bug, "ltlcheck panicked, which is a bug in it").into());
    for diagnostic in outcome.unwrap_or_else(panicked).err().iter().flatten() {
        console.report(diagnostic);
    }
    console.finish().code().into()
}

fn commands() -> Vec<String> {
    Cli::command().get_subcommands().map(|it| it.get_name().to_owned()).collect()
}

fn parse_arguments(arguments: impl Iterator<Item = OsString>) -> Result<Cli, clap::Error> {
    // Cargo passes the subcommand's own name first.
    let arguments =
        arguments.enumerate().filter(|(at, argument)| *at != 1 || argument != "ltlcheck");
    let mut command = Cli::command();
    let matches = command.try_get_matches_from_mut(arguments.map(|(_, argument)| argument))?;
    if let Some(name) = matches.subcommand_name() {
        let given = |id: &str| matches.value_source(id) == Some(ValueSource::CommandLine);
        let early =
            command.get_arguments().filter(|arg| matches.ids().any(|id| id == arg.get_id()));
        let early = early.filter(|arg| !arg.is_global_set() && given(arg.get_id().as_str()));
        let early = early.map(ToString::to_string).next();
        if let Some(early) = early {
            let message =
                format!("`{early}` comes before the command `{name}`; put the command first");
            return Err(command.error(ErrorKind::ArgumentConflict, message));
        }
    }
    Cli::from_arg_matches(&matches)
}
