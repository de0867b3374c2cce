//! `realize --play`: the game in a terminal, a line a step.

use ltl_core::chart::waveform;
use ltl_core::formula::{Formulas, SignalId};
use ltl_core::realize::{Machine, name};
use serde_json::json;

use super::game::{Game, Move, level};
use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::source::cannot_read;
use crate::typed;

const RULES: &str = "Each line sets your signals, as in `ready speed=3`; the rest are false or least.\n\
    `undo` takes a step back, and `quit` ends the game.";

pub fn play(
    formulas: &Formulas,
    machine: &Machine,
    console: &mut Console,
) -> Result<(), Diagnostic> {
    let mut say =
        |text: String| console.result(|| text.clone(), || json!({"reason": "game", "text": text}));
    let opponent = name(machine.player());
    say(format!("You play against the {opponent}. {RULES}"));
    let (mut history, mut lines) = (vec![Game::new(formulas, machine)], std::io::stdin().lines());
    while let Some(mut game) = history.last().cloned() {
        let known = game.opening().map(|levels| {
            format!("the {opponent} sets {}; ", show(formulas, &game.theirs, &levels))
        });
        say(format!("step {}: {}your move?", game.trace.steps(), known.unwrap_or_default()));
        let line =
            lines.next().transpose().map_err(|error| cannot_read("standard input", error))?;
        let levels = match line.as_deref().map(str::trim) {
            None | Some("quit") => break,
            Some("undo") => {
                history.truncate((history.len() - 1).max(1));
                continue;
            }
            Some(line) => read(formulas, &game.yours, line),
        };
        let Ok(levels) = levels.map_err(&mut say) else { continue };
        game.step(&levels);
        say(waveform(formulas, &game.trace, &game.signals));
        if game.is_over {
            say(format!("the {opponent} ends the trace here, and has won"));
            break;
        }
        history.push(game);
    }
    Ok(())
}

fn show(formulas: &Formulas, signals: &[SignalId], levels: &Move) -> String {
    let setting = |&it: &SignalId| {
        Some(format!("{}={}", formulas[it], formulas[it].domain.value(level(levels, it))?))
    };
    signals.iter().filter_map(setting).collect::<Vec<_>>().join(" ")
}

/// The levels that `line` gives some of `signals`, or what is wrong with it.
fn read(
    formulas: &Formulas,
    signals: &[SignalId],
    line: &str,
) -> Result<Vec<(SignalId, u64)>, String> {
    let setting = |word: &str| {
        let plain = word.strip_prefix('!').map_or((word, "true"), |name| (name, "false"));
        let (name, text) = word.split_once('=').unwrap_or(plain);
        let found = signals.iter().find(|&&it| formulas[it].to_string() == name);
        let &signal = found.ok_or_else(|| {
            format!("`{name}` is not one of yours, as in {}", show(formulas, signals, &[]))
        })?;
        let level = typed::level(&formulas[signal].domain, text);
        Ok((signal, level.ok_or_else(|| format!("`{name}` cannot be `{text}`"))?))
    };
    line.split([' ', ',', '&']).filter(|word| !word.is_empty()).map(setting).collect()
}
