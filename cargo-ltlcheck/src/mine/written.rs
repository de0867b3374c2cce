//! What was mined, as a spec file.

use std::collections::BTreeSet;

use ltl_core::formula::{Domain, Formula, Logic};
use ltl_core::syntax::print_domain;
use serde_json::{Map, Value, json};

use super::Recording;
use crate::spec_file::{key, quoted};

/// A property's name is its first few words.
const NAME_WORDS: usize = 4;
const LEFT_OUT_OF_NAMES: [&str; 14] = [
    "wX", "at", "most", "times", "to", "and", "before", "after", "between", "until", "precedes",
    "strictly", "responds", "within",
];

pub struct Entry<'a> {
    pub formula: Formula,
    pub text: &'a str,
    pub english: &'a str,
    /// A comment, with no text of the user's in it.
    pub remark: String,
}

/// The words of `text` as one name that is not `taken`, and is from now on.
pub fn fresh_name<'a>(
    words: impl Iterator<Item = &'a str>,
    taken: &mut BTreeSet<String>,
) -> String {
    let stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    let stem = if stem.is_empty() { "property".to_owned() } else { stem };
    let mut name = stem.clone();
    for number in 2.. {
        if taken.insert(name.clone()) {
            break;
        }
        name = format!("{stem}_{number}");
    }
    name
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_')
}

pub fn types(recording: &Recording) -> Map<String, Value> {
    recording
        .formulas
        .signals()
        .map(|(_, it)| (it.to_string(), json!(print_domain(&it.domain))))
        .collect()
}

pub fn spec_file(recording: &Recording, entries: Vec<Entry<'_>>) -> String {
    let Recording { formulas, declarations, traces, .. } = recording;
    let logic = if traces[0].iter().all(|it| it.logic() == Logic::Ltl) { "ltl" } else { "ltlf" };
    let mut file = format!(
        "# Mined from recorded traces: keep what is meant, and delete what just happened.\nlogic = \"{logic}\"\n"
    );
    let used = formulas.support(&entries.iter().map(|it| it.formula).collect::<Vec<_>>());
    let signals: Vec<_> =
        formulas.signals().filter(|(id, _)| recording.declares_all || used.contains(id)).collect();
    if signals.len() > used.len()
        || signals.iter().any(|(_, it)| matches!(it.domain, Domain::Enum(_)))
    {
        file += "allow = [\"unused_signal\"] # The traces have more than the properties name.\n";
    }
    file += "\n[signals]\n";
    for (id, signal) in signals.into_iter().filter(|(_, it)| it.index.unwrap_or(0) == 0) {
        file += &format!("{} = {}\n", key(&signal.name), declarations[id.index()]);
    }
    file += "\n[require]\n";
    let mut taken = BTreeSet::from(["logic", "allow", "warn", "deny"].map(str::to_owned));
    for Entry { text, english, remark, .. } in entries {
        let mut seen = BTreeSet::new();
        let is_telling = |word: &&str| {
            let is_operator = word.len() == 1 && word.starts_with(char::is_uppercase);
            word.starts_with(char::is_alphabetic)
                && !is_operator
                && !LEFT_OUT_OF_NAMES.contains(word)
                && seen.insert(word.to_string())
        };
        let name = key(&fresh_name(words(text).filter(is_telling).take(NAME_WORDS), &mut taken));
        file += &format!("# {remark}\n{name}.formula = {}\n", quoted(text));
        file.extend((!english.is_empty()).then(|| format!("{name}.text = {}\n", quoted(english))));
        file += "\n";
    }
    file.trim_end().to_owned()
}
