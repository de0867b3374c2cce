//! Pieces of messages.

use ltl_core::spec::Spec;

/// As in "1 spec" and "2 specs".
pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// The names of the properties with these indices.
pub fn names<'a>(spec: &'a Spec, properties: &[usize]) -> Vec<&'a str> {
    properties.iter().map(|&it| &*spec.properties[it].name).collect()
}

/// Each line of `text`, four spaces in.
pub fn indented(text: &str) -> String {
    let lines = text.lines().map(|line| format!("    {line}").trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

/// The help for an argument that names nothing, if it looks like a formula.
pub fn if_formula(argument: &str) -> Option<String> {
    let help = "`solve`, `explain` and `simulate` take a formula after `-f`";
    argument.contains([' ', '(', '!', '&', '|', '>']).then(|| help.to_owned())
}
