//! Spells tokens out as text, spaced as people write formulas.

use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenTree};

use super::Reader;
use crate::syntax::Text;

/// What the last token was, as far as the space after it goes.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    /// Nothing, an opening bracket, a prefix sign or the start of a longer symbol.
    Tight,
    Operator,
    Word,
    Close,
}

impl Reader<'_> {
    pub(super) fn text(&mut self, trees: &[TokenTree]) -> Text<'static> {
        let (mut content, mut anchors) = (String::new(), Vec::new());
        let mut last = Last::Tight;
        let mut open = vec![(Vec::from(trees).into_iter(), None)];
        while let Some((inside, close)) = open.last_mut() {
            let in_bounds = matches!(close, Some(("]", _)));
            let (spelt, span, is_spaced, now) = match inside.next() {
                None => {
                    let Some((_, Some((bracket, span)))) = open.pop() else { break };
                    (String::from(bracket), span, bracket == "}", Last::Close)
                }
                Some(TokenTree::Group(group)) => {
                    let (first, second) = brackets(&group);
                    open.push((
                        super::trees(group.stream()).into_iter(),
                        Some((second, group.span_close())),
                    ));
                    let is_applied =
                        first != "{" && last != Last::Operator && !ends_in_infix(&content);
                    let is_applied = is_applied || first == "[" && last == Last::Word;
                    let now = if first == "{" { Last::Operator } else { Last::Tight };
                    (first.to_owned(), group.span_open(), !is_applied, now)
                }
                Some(TokenTree::Punct(punct)) => {
                    let mark = punct.as_char();
                    let is_prefix = matches!(mark, '!' | '~')
                        || mark == '-' && matches!(last, Last::Tight | Last::Operator);
                    let is_tight = is_prefix
                        || punct.spacing() == Spacing::Joint
                        || mark == '.'
                        || mark == '=' && content.ends_with('.')
                        || mark == ',' && in_bounds;
                    let now = if is_tight { Last::Tight } else { Last::Operator };
                    (mark.to_string(), punct.span(), !matches!(mark, ',' | ';' | ':' | '.'), now)
                }
                Some(TokenTree::Ident(ident)) => {
                    (name_or_word(&ident), ident.span(), true, Last::Word)
                }
                Some(literal) => {
                    let spelt =
                        string(&literal).map_or_else(|| literal.to_string(), |name| quoted(&name));
                    (spelt, literal.span(), true, Last::Close)
                }
            };
            if is_spaced && last != Last::Tight {
                content.push(' ');
            }
            let place = (self.locate)(span, spelt.len());
            anchors.push((content.len(), place.start));
            content += &spelt;
            anchors.push((content.len(), place.end));
            last = now;
        }
        let mut text = Text::new(content, anchors.first().map_or(0, |first| first.1));
        anchors.into_iter().for_each(|(offset, source)| text.anchor(offset, source as usize));
        text
    }
}

/// Whether the last word is one that stands between operands, like `U` or `to`.
fn ends_in_infix(content: &str) -> bool {
    let word = &content[content.trim_end_matches(char::is_alphanumeric).len()..];
    matches!(
        word,
        "U" | "R" | "V" | "W" | "M" | "S" | "T" | "until" | "to" | "precedes" | "and" | "if"
    )
}

/// The brackets of a group. Those that `macro_rules!` puts around an expression count as parentheses.
pub(super) fn brackets(group: &Group) -> (&'static str, &'static str) {
    match group.delimiter() {
        Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
        Delimiter::Bracket => ("[", "]"),
        Delimiter::Brace => ("{", "}"),
    }
}

/// An identifier, without `r#`.
pub(super) fn word(ident: &Ident) -> String {
    let spelt = ident.to_string();
    spelt.strip_prefix("r#").map(str::to_owned).unwrap_or(spelt)
}

fn name_or_word(ident: &Ident) -> String {
    let spelt = ident.to_string();
    spelt.strip_prefix("r#").map(quoted).unwrap_or(spelt)
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The value of a string literal.
pub(super) fn string(tree: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = tree else { return None };
    match syn::Lit::new(literal.clone()) {
        syn::Lit::Str(string) => Some(string.value()),
        _ => None,
    }
}
