//! Races `realize` against slugs on the arbiter and the lift of Piterman, Pnueli and Sa'ar (2006),
//! and fails unless both call every one realizable.
//!
//! Both are found on PATH. See `docs/benchmarks.md`.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use ltl_core::formula::{Connective, Formula, Formulas, Node, Side, Unary};
use ltl_core::spec::{Role, Spec};

const ARBITER: &str = r#"
inputs.r = "bool[N]"
outputs.g = "bool[N]"
[assume]
starts = "forall i in 0..N: !r[i]"
waits = "forall i in 0..N: G((r[i] ^ g[i]) -> (r[i] <-> X r[i]))"
releases = "forall i in 0..N: G F !(r[i] & g[i])"
[require]
idle = "forall i in 0..N: !g[i]"
exclusive = "forall i in 0..N, j in 0..N if i < j: G !(g[i] & g[j])"
holds = "forall i in 0..N: G((r[i] <-> g[i]) -> (g[i] <-> X g[i]))"
answers = "forall i in 0..N: G F(r[i] <-> g[i])"
"#;

const LIFT: &str = r#"
inputs.b = "bool[N]"
outputs.f = "bool[N]"
[define]
called = "exists i in 0..N: b[i]"
[assume]
starts = "forall i in 0..N: !b[i]"
cleared = "forall i in 0..N: G(b[i] & f[i] -> X !b[i])"
kept = "forall i in 0..N: G(b[i] & !f[i] -> X b[i])"
[require]
ground = "f[0]"
one_floor = "forall i in 0..N, j in 0..N if i < j: G !(f[i] & f[j])"
moves = "forall i in 0..N: G(f[i] -> X(exists j in 0..N if i <= j + 1 & j <= i + 1: f[j]))"
up = "forall i in 1..N: G(f[i - 1] & X f[i] -> called)"
returns = "G F(f[0] | called)"
serves = "forall i in 0..N: G F(b[i] -> f[i])"
"#;

fn main() -> Result<(), Box<dyn Error>> {
    let sizes: Vec<u32> =
        std::env::args().skip(1).map(|it| it.parse()).collect::<Result<_, _>>()?;
    let scratch = tempfile::tempdir()?;
    let (ours, theirs) = (scratch.path().join("spec.toml"), scratch.path().join("spec.slugsin"));
    for (name, text) in [("arbiter", ARBITER), ("lift", LIFT)] {
        for size in &sizes {
            let text = format!("constants.N = {size}{text}");
            let spec = Spec::from_toml(name, &text).map_err(|errors| format!("{errors:?}"))?;
            std::fs::write(&ours, text)?;
            std::fs::write(&theirs, slugsin(&spec))?;
            let ours = seconds(&["cargo-ltlcheck", "realize"], &ours, "realizable\n")?;
            let theirs = seconds(&["slugs"], &theirs, "is realizable")?;
            println!("{name} {size}: {ours:.3} s, slugs {theirs:.3} s, {:.1}x", theirs / ours);
        }
    }
    Ok(())
}

fn seconds(command: &[&str], file: &Path, expected: &str) -> Result<f64, Box<dyn Error>> {
    let started = Instant::now();
    let output = Command::new(command[0]).args(&command[1..]).arg(file).output()?;
    let text = String::from_utf8([output.stdout, output.stderr].concat())?;
    if !text.contains(expected) || text.contains("unrealizable") {
        return Err(text.into());
    }
    Ok(started.elapsed().as_secs_f64())
}

fn slugsin(Spec { formulas, properties, .. }: &Spec) -> String {
    let mut text = String::new();
    for (section, side) in [("INPUT", Side::Input), ("OUTPUT", Side::Output)] {
        text += &format!("[{section}]\n");
        let signals = formulas.signals().filter(|it| it.1.side == side);
        text.extend(signals.map(|it| format!("s{}\n", it.0.index())));
    }
    for property in properties {
        let player = if property.role == Role::Assume { "ENV" } else { "SYS" };
        let mut conjuncts = vec![property.formula];
        while let Some(conjunct) = conjuncts.pop() {
            let mut add = |section, formula, prime| {
                text += &format!("[{player}_{section}]\n{}\n", prefix(formulas, formula, prime));
            };
            match formulas[conjunct] {
                Node::Connective(Connective::And, f, g) => conjuncts.extend([g, f]),
                Node::Unary(Unary::Always, _, each_step) => match formulas[each_step] {
                    Node::Unary(Unary::Eventually, _, goal) => add("LIVENESS", goal, ""),
                    _ if !prefix(formulas, each_step, "").contains('\'') => {
                        add("INIT", each_step, "");
                        add("TRANS", each_step, "'");
                    }
                    _ => add("TRANS", each_step, ""),
                },
                _ => add("INIT", conjunct, ""),
            }
        }
    }
    text
}

fn prefix(formulas: &Formulas, formula: Formula, prime: &str) -> String {
    let of = |operand| prefix(formulas, operand, prime);
    match formulas[formula] {
        Node::Const(truth) => u8::from(truth).to_string(),
        Node::Signal(signal) => format!("s{}{prime}", signal.index()),
        Node::Shift(_, _, f) => prefix(formulas, f, "'"),
        Node::Not(f) => format!("! {}", of(f)),
        Node::Connective(op, f, g) => {
            let op = match op {
                Connective::And => "&",
                Connective::Or => "|",
                Connective::Implies => "| !",
                Connective::Xor => "^",
                Connective::Iff => "! ^",
            };
            format!("{op} {} {}", of(f), of(g))
        }
        node => unreachable!("{node:?} is not in the two specs"),
    }
}
