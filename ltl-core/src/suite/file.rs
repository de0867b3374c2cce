//! Reads a suite from TOML.

use toml::de::{DeTable, DeValue};

use super::space::GROUPS;
use super::text::{Cases, Names};
use super::{Detail, Dimension, MAX_BOUND, MAX_PROPOSITIONS, Selection, Space, Suite};
use crate::covering::{MAX_STRENGTH, Region};
use crate::formula::Logic;
use crate::patterns::{Class, Kind, Scope, Slot};
use crate::spec::file::{Key, Read, Value, mismatch, not_toml, string};
use crate::syntax::diagnostic::{code, one_of};
use crate::syntax::{self, Diagnostic, Span, checked};

const TABLES: [&str; 7] = ["suite", "slots", "exclude", "parts", "signals", "allowed", "forbidden"];
const KEYS: [&str; 11] = [
    "pattern",
    "scope",
    "propositions",
    "template",
    "reference",
    "prove",
    "logic",
    "strength",
    "seed",
    "array",
    "snapshot",
];

impl Suite {
    /// Reads a suite file. Spans are bytes of `source`.
    pub fn read(source: &str) -> Result<Self, Diagnostic> {
        checked(source)?;
        let file = DeTable::parse(source).map_err(|error| not_toml(source, &error))?;
        let file = file.get_ref();
        only(file, &TABLES, "table")?;
        let Some((header, head)) = file.iter().find(|(key, _)| key.get_ref() == "suite") else {
            return Err(Diagnostic::new(Span::default(), "there is no `[suite]` table"));
        };
        let head = table(head)?;
        only(head, &KEYS, "key")?;

        let mut suite = Self::of(Selection::default());
        suite.span = head.get("template").map_or(header.span(), Value::span).into();
        suite.read_settings(head)?;
        if head.contains_key("template") && !head.contains_key("pattern") {
            refuse(head, "scope", "`scope` needs a `pattern`")?;
            suite.read_slots(file)?;
        } else {
            refuse(head, "reference", "a `reference` needs a `template`, and no `pattern`")?;
            refuse(file, "signals", "a pattern's suite makes up its own signals")?;
            suite.read_selection(head, file)?;
        }
        for rule in file.get("exclude").into_iter().flat_map(list) {
            let region = suite.region(rule)?;
            suite.space.model.excluded.push(region);
        }
        suite.read_templates(head, file)?;
        Ok(suite)
    }

    fn read_settings(&mut self, head: &DeTable<'_>) -> Read {
        self.snapshot = Some(Detail::Examples);
        self.prove = head.contains_key("reference");
        for (key, value) in head {
            match (&**key.get_ref(), value.get_ref()) {
                ("propositions", _) => {
                    self.propositions = number(value, 1, MAX_PROPOSITIONS as u64)? as usize
                }
                ("strength", DeValue::String(_)) => {
                    self.strength = choice(value, "strength", &[("all", None)])?
                }
                ("strength", _) => {
                    self.strength = Some(number(value, 1, MAX_STRENGTH as u64)? as usize)
                }
                ("seed", _) => self.seed = number(value, 0, u64::MAX)?,
                ("prove", &DeValue::Boolean(prove)) => self.prove = prove,
                ("prove", _) => return Err(mismatch("`true` or `false`", value)),
                ("logic", _) => {
                    let logics =
                        [("ltl", Logic::Ltl), ("ltlf", Logic::Ltlf), ("mltl", Logic::Ltlf)];
                    self.logic = choice(value, "logic", &logics)?;
                }
                ("array", _) => {
                    let arrays =
                        [("first", [true, false]), ("second", [false, true]), ("both", [true; 2])];
                    self.arrays = choice(value, "array", &arrays)?;
                }
                ("snapshot", &DeValue::Boolean(wanted)) => {
                    self.snapshot = wanted.then_some(Detail::Examples)
                }
                ("snapshot", _) => {
                    let details = [("examples", Detail::Examples), ("all", Detail::All)];
                    self.snapshot = Some(choice(value, "kind of snapshot", &details)?);
                }
                _ => {}
            }
        }
        self.declared.1 = syntax::Scope::new(self.logic);
        Ok(())
    }

    fn read_selection(&mut self, head: &DeTable<'_>, file: &DeTable<'_>) -> Read {
        let mut selection = Selection { propositions: self.propositions, ..Selection::default() };
        if let Some(value) = head.get("pattern") {
            selection.kinds = distinct(value, |value| Ok(vec![kind(value)?]))?;
        }
        if let Some(value) = head.get("scope") {
            let scopes = Scope::ALL.map(|scope| (scope.name(), scope));
            selection.scopes = distinct(value, |value| Ok(vec![choice(value, "scope", &scopes)?]))?;
        }
        for (key, value) in entries(file, "slots")? {
            let Some(slot) = Slot::ALL.into_iter().find(|slot| slot.name() == key.get_ref()) else {
                return Err(unknown("slot", key.get_ref(), key.span(), Slot::ALL.map(Slot::name)));
            };
            selection.classes[slot as usize] = classes(value)?;
        }
        self.space = selection.space();
        self.selection = Some(selection);
        Ok(())
    }

    fn read_slots(&mut self, file: &DeTable<'_>) -> Read {
        (self.space, self.selection) = (Space::default(), None);
        for (key, value) in entries(file, "slots")? {
            let name = identifier(key)?;
            let is_class =
                |it: &Value<'_>| it.get_ref().as_str().and_then(Class::from_word).is_some();
            if value.get_ref().is_str() || list(value).iter().all(is_class) {
                self.space.push(Dimension::of_classes(name, &classes(value)?), false);
                self.texts.push(Vec::new());
                continue;
            }
            let (values, texts) = match value.get_ref() {
                DeValue::Table(named) if !named.is_empty() => {
                    let named = in_order(named).into_iter();
                    named
                        .map(|(key, it)| Ok((key.get_ref().to_string(), text(it)?)))
                        .collect::<Read<_>>()?
                }
                _ => {
                    let texts = distinct(value, |it| Ok(vec![text(it)?]))?;
                    (texts.clone(), texts)
                }
            };
            self.space.push(Dimension { name: name.to_owned(), values, composite: false }, false);
            self.texts.push(texts);
        }
        if self.texts.is_empty() {
            return Err(Diagnostic::new(self.span, "the template has no slots")
                .help("list their values under `[slots]`, or say which `pattern` it stands for"));
        }
        for (key, value) in entries(file, "signals")? {
            let of = match value.get_ref() {
                DeValue::Array(variants) => {
                    let variants = variants.iter().map(string).collect::<Read<Vec<_>>>()?;
                    format!("enum {{ {} }}", variants.join(", "))
                }
                _ => string(value)?.to_owned(),
            };
            let (formulas, scope) = &mut self.declared;
            let errors = scope.declare(formulas, &format!("{}={of}", key.get_ref())).err();
            if let Some(error) = errors.into_iter().flatten().next() {
                return Err(Diagnostic::new(value.span().into(), error.message));
            }
        }
        Ok(())
    }

    fn read_templates(&mut self, head: &DeTable<'_>, file: &DeTable<'_>) -> Read {
        let parts = entries(file, "parts")?;
        let slots: Vec<_> =
            self.space.dimensions.iter().map(|it| (&*it.name, it.composite)).collect();
        if let Some((key, _)) =
            parts.iter().find(|(key, _)| slots.iter().any(|it| it.0 == key.get_ref()))
        {
            return Err(Diagnostic::new(key.span().into(), "a slot has this name too"));
        }
        let names = Names {
            slots,
            parts: parts.iter().map(|(key, _)| identifier(key)).collect::<Read<_>>()?,
        };
        let read = |value: &Value<'_>| self.variants(value, &names);
        let mut examples = Vec::new();
        for (role, allowed) in [("allowed", true), ("forbidden", false)] {
            for (key, value) in entries(file, role)? {
                examples.push((key.get_ref().to_string(), allowed, read(value)?));
            }
        }
        let parts = parts.iter().map(|(_, value)| read(value)).collect::<Read<_>>()?;
        let [template, reference] =
            ["template", "reference"].map(|key| head.get(key).map(read).transpose());
        (self.template, self.reference, self.parts, self.examples) =
            (template?, reference?, parts, examples);
        if self.selection.is_none() && self.reference.is_none() && self.examples.is_empty() {
            return Err(Diagnostic::new(self.span, "nothing says what the template should mean")
                .help("give a `pattern`, a `reference` formula, or `[allowed]` and `[forbidden]` traces"));
        }
        Ok(())
    }

    /// A text, or a list of `{ when = …, text = … }`.
    fn variants(&self, value: &Value<'_>, names: &Names<'_>) -> Read<Cases> {
        let pieces = |text: &Value<'_>| names.pieces(string(text)?, text.span().into());
        let variant = |variant: &Value<'_>| {
            let Some(keys) = variant.get_ref().as_table() else {
                return Ok((Region::default(), pieces(variant)?));
            };
            only(keys, &["when", "text"], "key")?;
            let missing = || Diagnostic::new(variant.span().into(), "this variant has no `text`");
            let when = keys.get("when").map(|when| self.region(when)).transpose()?;
            Ok((when.unwrap_or_default(), pieces(keys.get("text").ok_or_else(missing)?)?))
        };
        let variants: Cases = list(value).iter().map(variant).collect::<Read<_>>()?;
        let default = variants.iter().position(|(when, _)| when.0.is_empty());
        match default.and_then(|at| list(value).get(at + 1)) {
            Some(unused) => {
                Err(Diagnostic::new(unused.span().into(), "this variant is never used").note(
                    "the first variant that fits a row is used, and one with no `when` fits all",
                ))
            }
            None => Ok(variants),
        }
    }

    /// A table of slots, each with a value or a list of them.
    fn region(&self, rule: &Value<'_>) -> Read<Region> {
        let dimensions = &self.space.dimensions;
        let entry = |(key, value): (&Key<'_>, &Value<'_>)| {
            let factor =
                dimensions.iter().position(|it| it.name == *key.get_ref()).ok_or_else(|| {
                    unknown(
                        "slot",
                        key.get_ref(),
                        key.span(),
                        dimensions.iter().map(|it| &*it.name),
                    )
                })?;
            Ok((factor, distinct(value, |value| values(&dimensions[factor], value))?))
        };
        table(rule)?.iter().map(entry).collect::<Read<_>>().map(Region)
    }
}

fn values(dimension: &Dimension, value: &Value<'_>) -> Read<Vec<usize>> {
    let name = text(value)?;
    let found = dimension.named(&name);
    if found.is_empty() {
        let groups = GROUPS.into_iter().chain(["all"]).filter(|_| dimension.composite);
        let known = dimension.values.iter().map(String::as_str).chain(groups);
        return Err(unknown(&format!("value of `{}`", dimension.name), &name, value.span(), known));
    }
    Ok(found)
}

fn classes(value: &Value<'_>) -> Read<Vec<Class>> {
    let all = Dimension::of_classes("a slot of classes", &Class::ALL);
    let found = distinct(value, |value| {
        values(&all, value).map_err(|mut error| {
            error.message = format!("unknown class {}", code(&text(value).unwrap_or_default()));
            error.note("a template's other values go in a list, such as `[\"a\", \"a & b\"]`")
        })
    })?;
    Ok(found.into_iter().map(|at| Class::ALL[at]).collect())
}

fn kind(value: &Value<'_>) -> Read<Kind> {
    let (name, span) = (string(value)?, value.span());
    let known: Vec<String> = Kind::all(2).map(|kind| kind.to_string()).collect();
    match Kind::from_name(name) {
        Some(kind) if kind.bound().is_some_and(|bound| bound > MAX_BOUND) => {
            Err(Diagnostic::new(span.into(), format!("a suite's patterns count up to {MAX_BOUND}")))
        }
        found => {
            found.ok_or_else(|| unknown("pattern", name, span, known.iter().map(String::as_str)))
        }
    }
}

fn unknown<'a>(
    what: &str,
    name: &str,
    span: std::ops::Range<usize>,
    known: impl IntoIterator<Item = &'a str> + Clone,
) -> Diagnostic {
    let error = Diagnostic::new(span.into(), format!("unknown {what}: {}", code(name)));
    error.note(format!("expected {}", one_of(known.clone()))).did_you_mean(name, known)
}

fn only(table: &DeTable<'_>, known: &[&str], what: &str) -> Read {
    match table.keys().find(|key| !known.contains(&&**key.get_ref())) {
        Some(key) => Err(unknown(what, key.get_ref(), key.span(), known.iter().copied())),
        None => Ok(()),
    }
}

fn refuse(table: &DeTable<'_>, name: &str, why: &str) -> Read {
    let key = table.keys().find(|key| key.get_ref() == name);
    key.map_or(Ok(()), |key| Err(Diagnostic::new(key.span().into(), why)))
}

fn table<'a>(value: &'a Value<'a>) -> Read<&'a DeTable<'a>> {
    value.get_ref().as_table().ok_or_else(|| mismatch("a table", value))
}

fn in_order<'a>(table: &'a DeTable<'a>) -> Vec<(&'a Key<'a>, &'a Value<'a>)> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}

/// Those of the table `name`, if there is one.
fn entries<'a>(file: &'a DeTable<'a>, name: &str) -> Read<Vec<(&'a Key<'a>, &'a Value<'a>)>> {
    file.get(name).map_or(Ok(Vec::new()), |value| table(value).map(in_order))
}

/// One value stands for a list of one.
fn list<'a>(value: &'a Value<'a>) -> &'a [Value<'a>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |list| list)
}

/// All that the members of a list stand for, once each.
fn distinct<T: Clone + Eq + std::hash::Hash>(
    value: &Value<'_>,
    read: impl Fn(&Value<'_>) -> Read<Vec<T>>,
) -> Read<Vec<T>> {
    let mut all = list(value).iter().map(read).collect::<Read<Vec<_>>>()?.concat();
    let mut seen = rustc_hash::FxHashSet::default();
    all.retain(|item| seen.insert(item.clone()));
    if all.is_empty() {
        return Err(Diagnostic::new(value.span().into(), "this list is empty"));
    }
    Ok(all)
}

fn choice<T: Copy>(value: &Value<'_>, what: &str, choices: &[(&str, T)]) -> Read<T> {
    let name = string(value)?;
    let found = choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1);
    found.ok_or_else(|| unknown(what, name, value.span(), choices.iter().map(|choice| choice.0)))
}

fn number(value: &Value<'_>, least: u64, most: u64) -> Read<u64> {
    let written = value.get_ref().as_integer().ok_or_else(|| mismatch("a whole number", value))?;
    let number = u64::from_str_radix(written.as_str(), written.radix()).ok();
    let outside = || Diagnostic::new(value.span().into(), format!("expected {least} to {most}"));
    number.filter(|it| (least..=most).contains(it)).ok_or_else(outside)
}

/// A string, or a number or bool as a formula writes it.
fn text(value: &Value<'_>) -> Read<String> {
    match value.get_ref() {
        DeValue::Integer(number) => Ok(number.to_string()),
        DeValue::Float(number) => Ok(number.to_string()),
        DeValue::Boolean(truth) => Ok(truth.to_string()),
        _ => string(value).map(str::to_owned),
    }
}

fn identifier<'a>(key: &'a Key<'a>) -> Read<&'a str> {
    let name: &str = key.get_ref();
    if name.starts_with(char::is_alphabetic)
        && name.chars().all(|it| it.is_alphanumeric() || it == '_')
    {
        return Ok(name);
    }
    Err(Diagnostic::new(key.span().into(), "a name here is a letter, then letters, digits and `_`"))
}
