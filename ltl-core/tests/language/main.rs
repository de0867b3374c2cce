//! Reading and printing: formulas in each syntax, patterns, spec files and `ltl!` tokens.

mod formulas;
mod generators;
mod specs;
mod syntaxes;
mod tokens;

use ltl_core::syntax::Diagnostic;

/// Each error as `text at fault: message`, followed by its helps.
fn shown(source: &str, errors: &[Diagnostic]) -> Vec<String> {
    let show = |error: &Diagnostic| {
        let line = format!("{}: {}", &source[error.span().range()], error.message);
        error.helps.iter().fold(line, |line, help| format!("{line} [{help}]"))
    };
    errors.iter().map(show).collect()
}
