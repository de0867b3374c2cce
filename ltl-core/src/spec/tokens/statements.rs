//! The statements of a `spec` block, and attributes.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};

use super::{Binding, Read, Reader, braces, eat_punct, is_punct, is_word, spell, take, trees};
use crate::formula::Side;
use crate::spec::Role;
use crate::spec::draft::{Draft, LEVELS, Remarks, Written, priority};
use crate::syntax::diagnostic::{code, one_of};
use crate::syntax::{Diagnostic, Name, TypeText};

const SIDES: [(&str, Side); 3] =
    [("input", Side::Input), ("output", Side::Output), ("signal", Side::Neutral)];

/// rustc's own lints that may be set on a spec's item, and are passed on to it.
const RUSTC_LINTS: [&str; 5] =
    ["dead_code", "unused", "missing_docs", "deprecated", "non_snake_case"];

#[derive(Default)]
pub(super) struct Attributes {
    pub remarks: Remarks,
    /// All but the levels.
    pub others: TokenStream,
    /// The name of the first that is neither a level nor a doc comment.
    foreign: Option<TokenTree>,
}

fn keywords() -> impl Iterator<Item = &'static str> + Clone {
    let declarations =
        ["logic", "const", "type", "define"].into_iter().chain(SIDES.map(|side| side.0));
    declarations.chain(Role::ALL.map(Role::name))
}

impl Reader<'_> {
    pub(super) fn attributes(
        &mut self,
        rest: &mut &[TokenTree],
        draft: &mut Draft<'_>,
    ) -> Attributes {
        let mut all = Attributes::default();
        while let [hash, TokenTree::Group(group), ..] = *rest
            && is_punct(hash, '#')
            && group.delimiter() == Delimiter::Bracket
        {
            let (whole, inside) = (take(rest, 2), trees(group.stream()));
            let level = LEVELS
                .iter()
                .find(|known| inside.first().is_some_and(|name| is_word(name, known.0)));
            match (&inside[..], level) {
                ([_, TokenTree::Group(list)], Some(&(_, level)))
                    if !is_for_rustc(list.stream()) =>
                {
                    for lint in trees(list.stream()).split(|tree| is_punct(tree, ',')) {
                        match lint {
                            [] => {}
                            [reason, _, _] if is_word(reason, "reason") => {}
                            [name] => {
                                all.remarks.levels.push((name.to_string(), self.place(name), level))
                            }
                            [_, more @ ..] => draft.errors.push(self.expected("`,`", more, None)),
                        }
                    }
                    continue;
                }
                ([name, TokenTree::Group(number)], _) if is_word(name, "priority") => {
                    match priority(&number.stream().to_string(), self.place(name)) {
                        Ok(priority) => all.remarks.priority = priority,
                        Err(error) => draft.errors.push(error),
                    }
                    continue;
                }
                ([name], _) if is_word(name, "snapshot") => {
                    draft.snapshot = true;
                    continue;
                }
                ([name, _, line], _) if is_word(name, "doc") => {
                    let line = spell::string(line).unwrap_or_default();
                    let words = all
                        .remarks
                        .text
                        .iter()
                        .chain([&line])
                        .flat_map(|text| text.split_whitespace());
                    all.remarks.text = Some(Vec::from_iter(words).join(" "));
                }
                _ => all.foreign = all.foreign.or(inside.first().cloned()),
            }
            all.others.extend(whole.iter().cloned());
        }
        all
    }

    pub(super) fn property_attributes(
        &mut self,
        rest: &mut &[TokenTree],
        draft: &mut Draft<'_>,
    ) -> Remarks {
        let attributes = self.attributes(rest, draft);
        if let Some(name) = &attributes.foreign {
            let error =
                Diagnostic::new(self.place(name), "this attribute cannot stand inside a spec");
            draft.errors.push(error.note(
                "doc comments can, `priority`, and `allow`, `warn` and `deny` of ltlcheck's lints",
            ));
        }
        attributes.remarks
    }

    /// Adds a block's statements to `draft`, and gives its bindings.
    pub(super) fn statements(
        &mut self,
        mut rest: &[TokenTree],
        draft: &mut Draft<'_>,
    ) -> Vec<Binding> {
        let mut bindings = Vec::new();
        while !rest.is_empty() {
            let attributes = self.property_attributes(&mut rest, draft);
            let statement = take_measured(&mut rest, statement_length);
            let is_ended = eat_punct(&mut rest, ';') || rest.is_empty();
            let Some((keyword, tail)) = statement.split_first() else { continue };
            let read = self.statement(keyword, tail, attributes, draft);
            bindings.extend(read.unwrap_or_else(|error| {
                draft.errors.push(error);
                None
            }));
            if let Some(last) = statement.last().filter(|last| !is_ended && braces(last).is_none())
            {
                let span = match last {
                    TokenTree::Group(group) => (self.locate)(group.span_close(), 1),
                    _ => self.place(last),
                };
                draft.errors.push(Diagnostic::new(span, "expected `;` after this"));
            }
        }
        bindings
    }

    fn statement(
        &mut self,
        keyword: &TokenTree,
        mut rest: &[TokenTree],
        remarks: Remarks,
        draft: &mut Draft<'_>,
    ) -> Read<Option<Binding>> {
        let word =
            if let TokenTree::Ident(word) = keyword { word.to_string() } else { String::new() };
        let role = Role::ALL.into_iter().find(|role| role.name() == word);
        let side = SIDES.iter().find(|side| side.0 == word).map(|side| side.1);
        draft.has_signals |= side.is_some();
        if !keywords().any(|known| known == word) {
            let error = self.expected("a statement", std::slice::from_ref(keyword), None);
            draft.declarations.broken.extend(self.name(&mut rest, keyword).ok());
            let error = error.did_you_mean(&word, keywords());
            return Err(error.note(format!("a statement starts with {}", one_of(keywords()))));
        }
        if let (Some(&(_, span, _)), None) = (remarks.levels.first(), role) {
            draft
                .errors
                .push(Diagnostic::new(span, "a level is set on a property or on the whole spec"));
        }
        let before = rest.first().unwrap_or(keyword);
        let name = self.name(&mut rest, keyword)?;
        if word == "logic" {
            draft.set_logic(&name.text, name.span);
            return if rest.is_empty() { Ok(None) } else { Err(self.expected("`;`", rest, None)) };
        }
        if word == "const" && rest.first().is_some_and(|first| is_punct(first, ':')) {
            take_measured(&mut rest, before_equals);
        }
        let mark = if matches!(&*word, "const" | "type") { '=' } else { ':' };
        let has_mark = eat_punct(&mut rest, mark) || word == "define" && eat_punct(&mut rest, '=');
        if !has_mark || rest.is_empty() {
            draft.declarations.broken.extend(role.is_none().then(|| name.clone()));
            let what = if has_mark { "something".to_owned() } else { format!("`{mark}`") };
            let form = if role.is_some() { "name".to_owned() } else { name.text };
            let space = if mark == '=' { " " } else { "" };
            let help = format!("write {}", code(&format!("{word} {form}{space}{mark} …;")));
            return Err(self.expected(&what, rest, Some(before)).help(help));
        }
        let declarations = &mut draft.declarations;
        match (role, side) {
            (Some(role), _) => {
                let steps = match rest {
                    [only] if role.is_example() => {
                        braces(only).map(trees).filter(|steps| !steps.is_empty())
                    }
                    _ => None,
                };
                let body = self.remembered(steps.as_deref().unwrap_or(rest));
                draft.properties.push(Written { name, role, body, remarks });
            }
            (_, Some(side)) => {
                let of = take_measured(&mut rest, before_equals);
                self.types.push((name.text.clone(), of.to_vec()));
                declarations.signals.push((name.clone(), side, self.type_text(of)));
                return (!rest.is_empty()).then(|| self.binding(name, rest, before)).transpose();
            }
            _ if word == "const" => declarations.constants.push((name, self.text(rest))),
            _ if word == "type" => {
                self.aliases.extend(enum_path(rest).map(|path| (name.text.clone(), path)));
                declarations.types.push((name, self.type_text(rest)));
            }
            _ => declarations.definitions.push((name, self.remembered(rest))),
        }
        Ok(None)
    }

    /// A type, less the path in `enum Path { … }`.
    fn type_text(&mut self, written: &[TokenTree]) -> TypeText<'static> {
        let element = element_type(written);
        let Some(path) = enum_path(&element) else { return TypeText::Text(self.text(written)) };
        let mut plain = [&element[..1], &element[1 + path.into_iter().count()..]].concat();
        if let [TokenTree::Group(array)] = written {
            let mut group = Group::new(array.delimiter(), plain.drain(..).collect());
            group.set_span(array.span());
            plain.push(group.into());
        }
        TypeText::Text(self.text(&plain))
    }

    /// The signals read so far that are Rust enums, each with the path.
    pub(super) fn enums(&mut self) -> Vec<(String, TokenStream)> {
        let aliases = std::mem::take(&mut self.aliases);
        let paths = self.types.drain(..).filter_map(|(signal, written)| {
            let element = element_type(&written);
            let alias = aliases
                .iter()
                .find(|(alias, _)| element.first().is_some_and(|first| is_word(first, alias)));
            Some((signal, enum_path(&element).or(alias.map(|(_, path)| path.clone()))?))
        });
        paths.collect()
    }

    /// `name = closure;`, as many times as there are.
    pub(super) fn bindings(&mut self, all: &[TokenTree]) -> Read<Vec<Binding>> {
        let statements = all.split(|tree| is_punct(tree, ';')).filter(|trees| !trees.is_empty());
        let read = statements.map(|mut rest| {
            let first = &rest[0];
            let name = self.name(&mut rest, first)?;
            self.binding(name, rest, first)
        });
        read.collect()
    }

    fn binding(&mut self, name: Name, mut rest: &[TokenTree], before: &TokenTree) -> Read<Binding> {
        if !eat_punct(&mut rest, '=') || rest.is_empty() {
            let help = format!("write {}", code(&format!("{} = |state| …;", name.text)));
            return Err(self.expected("`=` and a closure", rest, Some(before)).help(help));
        }
        Ok(Binding { signal: name.text, span: name.span, closure: rest.iter().cloned().collect() })
    }

    fn name(&mut self, rest: &mut &[TokenTree], before: &TokenTree) -> Read<Name> {
        let text = match rest.first() {
            Some(TokenTree::Ident(ident)) => Some(spell::word(ident)),
            other => other.and_then(spell::string),
        };
        match text {
            Some(text) => Ok(Name { text, span: self.remembered(take(rest, 1)).whole() }),
            None => Err(self.expected("a name", rest, Some(before))),
        }
    }
}

/// What is inside the brackets of `[T; N]`, or else the type itself.
fn element_type(written: &[TokenTree]) -> Vec<TokenTree> {
    match written {
        [TokenTree::Group(array)] if array.delimiter() == Delimiter::Bracket => {
            trees(array.stream())
        }
        _ => written.to_vec(),
    }
}

/// The path in `enum Path { … }`.
fn enum_path(written: &[TokenTree]) -> Option<TokenStream> {
    let end = written.iter().position(|tree| braces(tree).is_some())?;
    (end > 1 && is_word(&written[0], "enum")).then(|| written[1..end].iter().cloned().collect())
}

fn is_for_rustc(lints: TokenStream) -> bool {
    let is_rustc = |tree: &TokenTree| {
        is_punct(tree, ':') || RUSTC_LINTS.iter().any(|lint| is_word(tree, lint))
    };
    lints.into_iter().any(|tree| is_rustc(&tree))
}

/// Up to the `;`, or to where the next statement plainly starts if that was left out.
fn statement_length(rest: &[TokenTree]) -> usize {
    let ends = |at: usize| match &rest[at..] {
        [first, ..] if is_punct(first, ';') => true,
        _ if at < 2 => false,
        [hash, TokenTree::Group(_), ..] => is_punct(hash, '#'),
        [TokenTree::Ident(word), TokenTree::Ident(_), TokenTree::Punct(mark), ..] => {
            matches!(mark.as_char(), ':' | '=') && keywords().any(|keyword| word == keyword)
        }
        _ => false,
    };
    (0..rest.len()).find(|&at| ends(at)).unwrap_or(rest.len())
}

/// Up to the first `=` that is not the end of `..=`.
fn before_equals(rest: &[TokenTree]) -> usize {
    let follows_dots = |at: usize| matches!(&rest[..at], [.., TokenTree::Punct(dot)] if dot.as_char() == '.' && dot.spacing() == Spacing::Joint);
    (0..rest.len()).find(|&at| is_punct(&rest[at], '=') && !follows_dots(at)).unwrap_or(rest.len())
}

fn take_measured<'a>(
    rest: &mut &'a [TokenTree],
    length: fn(&[TokenTree]) -> usize,
) -> &'a [TokenTree] {
    take(rest, length(rest))
}
