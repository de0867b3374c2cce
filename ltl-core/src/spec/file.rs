//! Reads a spec from TOML.

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::draft::{Draft, LEVELS, Levels, Recording, Remarks, Written, priority};
use super::{Role, Span, Spec};
use crate::formula::Side;
use crate::syntax::diagnostic::{code, excerpt, one_of};
use crate::syntax::{Diagnostic, Host, Name, Text, TypeText, checked};

pub(crate) type Key<'a> = Spanned<DeString<'a>>;
pub(crate) type Value<'a> = Spanned<DeValue<'a>>;
pub(crate) type Read<T = ()> = Result<T, Diagnostic>;

const SIDES: [(&str, Side); 3] =
    [("inputs", Side::Input), ("outputs", Side::Output), ("signals", Side::Neutral)];

/// Whether this TOML has a `[suite]` table, and so is a pattern suite and no spec.
pub fn is_suite(source: &str) -> bool {
    source.contains("suite") && DeTable::parse_recoverable(source).0.get_ref().contains_key("suite")
}

impl Spec {
    /// Reads a spec file. Spans, in the spec and in the errors, are bytes of `source`.
    pub fn from_toml(name: &str, source: &str) -> Result<Self, Vec<Diagnostic>> {
        checked(source)?;
        let table = DeTable::parse(source).map_err(|error| not_toml(source, &error))?;
        let mut reader = Reader { source, draft: Draft::default() };
        for (key, value) in table.get_ref() {
            let read = reader.entry(key, value);
            reader.report(read);
        }
        reader.draft.finish(name, Host::Toml)
    }
}

pub(crate) fn not_toml(source: &str, error: &toml::de::Error) -> Diagnostic {
    let span = Span::from(error.span().unwrap_or_default());
    let diagnostic = Diagnostic::new(span, format!("this is not TOML: {}", error.message()));
    let start = source.floor_char_boundary(span.start as usize);
    let line = source[source[..start].rfind('\n').map_or(0, |at| at + 1)..].lines().next();
    match line.and_then(|line| line.split_once('=')) {
        _ if error.message().contains("duplicate") => diagnostic,
        Some((_, value)) if value.contains(['“', '”', '‘', '’']) => {
            diagnostic.help("write plain quotes, `\"`, in place of the typographic ones")
        }
        Some((key, value)) if !value.trim_start().starts_with(['"', '\'', '{', '[']) => diagnostic
            .help(format!("text goes in quotes: `{} = \"{}\"`", excerpt(key), excerpt(value))),
        Some((_, value)) if value.matches('"').count() > 2 && !value.contains(['{', '[']) => {
            diagnostic.help("put a formula with a quoted name in it between single quotes")
        }
        _ => diagnostic,
    }
}

struct Reader<'a> {
    source: &'a str,
    draft: Draft<'a>,
}

impl<'a> Reader<'a> {
    fn report(&mut self, read: Read) {
        read.unwrap_or_else(|error| self.draft.errors.push(error));
    }

    fn entry(&mut self, key: &'a Key<'a>, value: &'a Value<'a>) -> Read {
        let word: &str = key.get_ref();
        if let Some(role) = Role::ALL.into_iter().find(|role| role.name() == word) {
            for (key, value) in table(value)? {
                let read = self.property(role, name(key), value);
                self.report(read);
            }
        } else if let Some(&(_, side)) = SIDES.iter().find(|side| side.0 == word) {
            self.draft.has_signals |= !table(value)?.is_empty();
            self.declare(value, |this, name, value| this.signal(name, side, value))?;
        } else if let Some(levels) = levels(word, value)? {
            self.draft.levels.extend(levels);
        } else {
            match word {
                "logic" => self.draft.set_logic(string(value)?, value.span().into()),
                "snapshot" => self.draft.snapshot = truth(value)?,
                "constants" => self.declare(value, |this, name, value| {
                    let text = this.expression(value)?;
                    this.draft.declarations.constants.push((name, text));
                    Ok(())
                })?,
                "define" => self.declare(value, |this, name, value| {
                    let text = this.expression(value)?;
                    this.draft.declarations.definitions.push((name, text));
                    Ok(())
                })?,
                "types" => self.declare(value, |this, name, value| {
                    let of = this.type_text(value)?;
                    this.draft.declarations.types.push((name, of));
                    Ok(())
                })?,
                _ => {
                    // Whatever it was meant to declare must not be missed in every formula.
                    let names = value.get_ref().as_table().into_iter().flatten();
                    let names =
                        names.filter(|_| !Role::ALL.iter().any(|role| is_like(word, *role)));
                    self.draft.declarations.broken.extend(names.map(|(key, _)| name(key)));
                    return Err(unknown_entry(key, value));
                }
            }
        }
        Ok(())
    }

    /// Reads each entry of a table of declarations.
    fn declare(
        &mut self,
        entries: &'a Value<'a>,
        read: impl Fn(&mut Self, Name, &'a Value<'a>) -> Read,
    ) -> Read {
        for (key, value) in table(entries)? {
            if let Err(error) = read(self, name(key), value) {
                self.draft.errors.push(error);
                self.draft.declarations.broken.push(name(key));
            }
        }
        Ok(())
    }

    fn signal(&mut self, name: Name, side: Side, value: &'a Value<'a>) -> Read {
        let mut of = value;
        if let DeValue::Table(entries) = value.get_ref() {
            let mut recording = Recording::default();
            for (key, value) in entries {
                let scalar =
                    || Ok((self.expression(value)?.content().to_owned(), value.span().into()));
                match &**key.get_ref() {
                    "type" => {}
                    "field" => recording.field = Some(string(value)?.to_owned()),
                    "equals" => recording.equals = Some(scalar()?),
                    "missing" => recording.missing = Some(scalar()?),
                    "hold" => recording.holds = truth(value)?,
                    _ => {
                        return Err(unknown_key(
                            &name,
                            key,
                            &["type", "field", "equals", "missing", "hold"],
                        ));
                    }
                }
            }
            of = required(&name, entries, "type")?;
            self.draft.recordings.insert(name.text.clone(), recording);
        }
        let of = self.type_text(of)?;
        self.draft.declarations.signals.push((name, side, of));
        Ok(())
    }

    fn type_text(&self, value: &'a Value<'a>) -> Read<TypeText<'a>> {
        match value.get_ref() {
            DeValue::Array(variants) => {
                let variant = |value| Ok((string(value)?.to_owned(), Value::span(value).into()));
                let variants = variants.iter().map(variant).collect::<Read<_>>();
                let help = "a list names the values of an enum; a range is written `\"0..=7\"`";
                Ok(TypeText::Variants(
                    variants.map_err(|error| error.help(help))?,
                    value.span().into(),
                ))
            }
            DeValue::String(_) => self.text(value).map(TypeText::Text),
            _ => Err(mismatch("a type", value)
                .help("a type is like `\"bool\"`, `\"0..=7\"` or `[\"idle\", \"busy\"]`")),
        }
    }

    fn property(&mut self, role: Role, name: Name, value: &'a Value<'a>) -> Read {
        let (mut body, mut remarks) = (value, Remarks::default());
        if let DeValue::Table(entries) = value.get_ref() {
            let main = if role.is_example() { "trace" } else { "formula" };
            for (key, value) in entries {
                let word: &str = key.get_ref();
                if let Some(levels) = levels(word, value)? {
                    remarks.levels.extend(levels);
                } else if word == "priority" {
                    remarks.priority = priority(&self.source[value.span()], value.span().into())?;
                } else if word == "text" {
                    remarks.text = Some(string(value)?.trim().to_owned());
                } else if word != main {
                    return Err(unknown_key(
                        &name,
                        key,
                        &[main, "text", "priority", "allow", "warn", "deny"],
                    ));
                }
            }
            body = required(&name, entries, main)?;
        }
        let body = self.text(body).map_err(|error| match &*name.text {
            "allow" | "warn" | "deny" => {
                error.help("levels for the whole spec go above its first table")
            }
            _ => error,
        })?;
        if name.text == "logic" && matches!(body.content(), "ltl" | "ltlf" | "mltl") {
            let message =
                format!("`logic` is inside `[{}]`, where it would be a property", role.name());
            return Err(Diagnostic::new(name.span, message).help("move it above the first table"));
        }
        self.draft.properties.push(Written { name, role, body, remarks });
        Ok(())
    }

    /// A string's content, or a number or bool as it is written.
    fn expression(&self, value: &'a Value<'a>) -> Read<Text<'a>> {
        match value.get_ref() {
            DeValue::Integer(_) | DeValue::Float(_) | DeValue::Boolean(_) => {
                let written = self.source[value.span()].trim_start_matches('+');
                Ok(Text::new(written, (value.span().end - written.len()) as u32))
            }
            _ => self.text(value),
        }
    }

    /// A string's content, anchored to the source after each escape.
    fn text(&self, value: &'a Value<'a>) -> Read<Text<'a>> {
        let (content, quoted) = (string(value)?, &self.source[value.span()]);
        let quotes = if quoted.starts_with("\"\"\"") || quoted.starts_with("'''") { 3 } else { 1 };
        let mut raw = &quoted[quotes..quoted.len() - quotes];
        raw = raw.strip_prefix('\n').or(raw.strip_prefix("\r\n")).unwrap_or(raw);
        let place = |rest: &str| value.span().end - quotes - rest.len();
        let (mut text, mut done) = (Text::new(content, place(raw) as u32), 0);
        while let Some((plain, escape)) = raw.split_once('\\').filter(|_| quoted.starts_with('"')) {
            done += plain.len();
            text.anchor(done, place(escape) - 1);
            let length = match escape.chars().next() {
                Some('x') => 3,
                Some('u') => 5,
                Some('U') => 9,
                Some(' ' | '\t' | '\r' | '\n') => 0,
                _ => 1,
            };
            if length == 0 {
                raw = escape.trim_ascii_start();
            } else {
                raw = escape.get(length..).unwrap_or_default();
                done = content.ceil_char_boundary(done + 1);
            }
            text.anchor(done, place(raw));
        }
        Ok(text)
    }
}

fn name(key: &Key<'_>) -> Name {
    Name { text: key.get_ref().to_string(), span: key.span().into() }
}

fn table<'a>(value: &'a Value<'a>) -> Read<&'a DeTable<'a>> {
    value.get_ref().as_table().ok_or_else(|| {
        mismatch("a table", value)
            .help("write a header such as `[require]`, and under it `name = \"…\"`")
    })
}

pub(crate) fn string<'a>(value: &'a Value<'a>) -> Read<&'a str> {
    value.get_ref().as_str().ok_or_else(|| mismatch("a string", value))
}

fn truth(value: &Value<'_>) -> Read<bool> {
    value.get_ref().as_bool().ok_or_else(|| mismatch("`true` or `false`", value))
}

fn required<'a>(owner: &Name, entries: &'a DeTable<'a>, key: &str) -> Read<&'a Value<'a>> {
    let message = || format!("{} has no `{key}`", code(&owner.text));
    entries.get(key).ok_or_else(|| Diagnostic::new(owner.span, message()))
}

/// The lints that `value` lists, if `key` is a level.
fn levels(key: &str, value: &Value<'_>) -> Read<Option<Levels>> {
    let Some(&(_, level)) = LEVELS.iter().find(|known| known.0 == key) else { return Ok(None) };
    let lints = value.get_ref().as_array().map_or(std::slice::from_ref(value), |list| list);
    let set = |lint| Ok((string(lint)?.to_owned(), Value::span(lint).into(), level));
    lints.iter().map(set).collect::<Read<_>>().map(Some)
}

pub(crate) fn mismatch(expected: &str, found: &Value<'_>) -> Diagnostic {
    let kind = found.get_ref().type_str();
    let article = if kind.starts_with(['a', 'i']) { "an" } else { "a" };
    Diagnostic::new(found.span().into(), format!("expected {expected}, found {article} {kind}"))
}

fn unknown_key(owner: &Name, key: &Key<'_>, known: &[&str]) -> Diagnostic {
    let Name { text, span } = name(key);
    let error =
        Diagnostic::new(span, format!("unknown key {} in {}", code(&text), code(&owner.text)));
    if span.start == owner.span.end + 1
        && crate::syntax::closest(&text, known.iter().copied()).is_none()
    {
        let whole = excerpt(&format!("{}.{text}", owner.text));
        return error.help(format!("a name with a dot in it goes in quotes: `\"{whole}\"`"));
    }
    let keys = one_of(known.iter().copied());
    error.did_you_mean(&text, known.iter().copied()).note(format!("a key here is {keys}"))
}

/// Whether `word` is probably meant for the table of `role`, like `requirements` or `assumptions`.
fn is_like(word: &str, role: Role) -> bool {
    let word = word.to_lowercase();
    word.starts_with(&role.name()[..5]) || role == Role::Require && word.starts_with("guarantee")
}

fn unknown_entry(key: &Key<'_>, value: &Value<'_>) -> Diagnostic {
    let Name { text, span } = name(key);
    if text == "suite" {
        return Diagnostic::new(span, "this is a pattern suite, and not a spec");
    }
    let tables = SIDES.map(|side| side.0).into_iter().chain(["constants", "types", "define"]);
    let tables = tables.chain(Role::ALL.map(Role::name));
    let error = if value.get_ref().is_table() {
        let error = Diagnostic::new(span, format!("unknown table {}", code(&text)));
        let error = error.note(format!("a table is {}", one_of(tables.clone())));
        match Role::ALL.into_iter().find(|&role| is_like(&text, role)) {
            Some(role) => error.help(format!("did you mean `{}`?", role.name())),
            None => error.did_you_mean(&text, tables),
        }
    } else {
        let error = Diagnostic::new(span, format!("unknown key {}", code(&text)));
        error.did_you_mean(&text, ["logic", "snapshot", "allow", "warn", "deny"])
    };
    if error.helps.is_empty() && value.get_ref().is_str() {
        error.help("a property goes under a header such as `[require]`")
    } else {
        error
    }
}
