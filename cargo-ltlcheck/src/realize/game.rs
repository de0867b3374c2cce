//! `realize --play`: the user takes the loser's side, a line a step.

use ltl_core::assurance::waveform;
use ltl_core::formula::{Formulas, SignalId, Value};
use ltl_core::realize::{Machine, name};
use ltl_core::spec::Spec;
use ltl_core::syntax::is_helper;
use ltl_core::trace::Trace;
use serde_json::json;

use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::source::cannot_read;

pub fn play(spec: &Spec, machine: &Machine, console: &mut Console) -> Result<(), Diagnostic> {
    let formulas = &spec.formulas;
    let signals: Vec<_> =
        formulas.signals().filter(|(_, it)| !is_helper(it)).map(|(id, _)| id).collect();
    let (theirs, yours): (Vec<_>, Vec<_>) =
        signals.iter().partition(|&&it| formulas[it].side == machine.player());
    let say = |console: &mut Console, text: String| {
        console.result(|| text.clone(), || json!({"reason": "game", "text": text}))
    };
    let opponent = name(machine.player());
    say(
        console,
        format!(
            "You play against the {opponent}. Each line sets your signals, as in `ready speed=3`; the rest are false or least.\n`undo` takes a step back, and `quit` ends the game."
        ),
    );
    // The machine's memory and the trace before each step.
    let mut history = vec![(machine.start(), Trace::new())];
    let mut lines = std::io::stdin().lines();
    while let Some((memory, mut trace)) = history.last().cloned() {
        let known = machine.moves_first().then(|| machine.step(&memory, |_| 0).levels);
        let known = known
            .map(|levels| format!("the {opponent} sets {}; ", show(formulas, &theirs, &levels)));
        say(console, format!("step {}: {}your move?", trace.steps(), known.unwrap_or_default()));
        let line =
            lines.next().transpose().map_err(|error| cannot_read("standard input", error))?;
        let levels = match line.as_deref().map(str::trim) {
            None | Some("quit") => break,
            Some("undo") => {
                history.truncate((history.len() - 1).max(1));
                continue;
            }
            Some(line) => read(formulas, &yours, line),
        };
        let Ok(levels) = levels.map_err(|mistake| say(console, mistake)) else { continue };
        let reaction = machine.step(&memory, |signal| level(&levels, signal));
        let all = [levels, reaction.levels].concat();
        signals.iter().for_each(|&signal| trace.set(signal, level(&all, signal)));
        trace.push(1);
        say(console, waveform(formulas, &trace, &signals));
        if reaction.stops {
            say(console, format!("the {opponent} ends the trace here, and has won"));
            break;
        }
        history.push((reaction.memory, trace));
    }
    Ok(())
}

fn level(levels: &[(SignalId, u64)], signal: SignalId) -> u64 {
    levels.iter().rfind(|it| it.0 == signal).map_or(0, |it| it.1)
}

fn show(formulas: &Formulas, signals: &[SignalId], levels: &[(SignalId, u64)]) -> String {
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
        let readings = [
            text.parse().ok().map(Value::Bool),
            text.parse().ok().map(Value::Number),
            Some(Value::Variant(text)),
        ];
        let level =
            readings.into_iter().flatten().find_map(|value| formulas[signal].domain.level(value));
        Ok((signal, level.ok_or_else(|| format!("`{name}` cannot be `{text}`"))?))
    };
    line.split([' ', ',', '&']).filter(|word| !word.is_empty()).map(setting).collect()
}
