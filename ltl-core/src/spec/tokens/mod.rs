//! Reads the tokens of an `ltl!`, for the macro and for the scan of Rust sources alike.
//!
//! Only the frame is read as tokens. Formulas, types and traces are spelt out as text for the one
//! parser, with each byte anchored to its token.

mod spell;
mod statements;

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use super::draft::{Draft, Written};
use super::{Role, Span, Spec};
use crate::syntax::{Diagnostic, Host, Name, Text};
use statements::Attributes;

/// What stands between the brackets of an `ltl!`.
#[derive(Debug)]
pub enum Invocation {
    /// One formula, as a spec with one requirement. Both are named `formula`.
    Formula(Box<Body>),
    /// One or more `spec` blocks.
    Blocks(Vec<Block>),
}

/// `pub spec Name for Type { … }`.
#[derive(Debug)]
pub struct Block {
    /// Its attributes, but for those that set lint levels.
    pub attributes: TokenStream,
    /// Its visibility.
    pub visibility: TokenStream,
    /// Its name.
    pub name: Ident,
    /// Where the name is.
    pub name_span: Span,
    /// The type after `for`.
    pub subject: Option<TokenStream>,
    /// The closures that read signals from that type.
    pub bindings: Vec<Binding>,
    /// Signals declared as `enum Path { … }`, each with that path.
    pub enums: Vec<(String, TokenStream)>,
    /// The path after `from`, relative to the package's root, and where it is.
    pub file: Option<(String, Span)>,
    /// The spec, unless it is in a file.
    pub body: Option<Body>,
}

/// A spec that was written in Rust tokens.
#[derive(Debug)]
pub struct Body {
    /// The spec, or the mistakes in it.
    pub spec: Result<Spec, Vec<Diagnostic>>,
    texts: Vec<Text<'static>>,
}

/// `= |pool| pool.leased.len()`.
#[derive(Debug)]
pub struct Binding {
    /// The signal's name.
    pub signal: String,
    /// Where that is.
    pub span: Span,
    /// The expression after `=`.
    pub closure: TokenStream,
}

impl Body {
    /// The text of a formula or a part of one, with regular spacing.
    pub fn source(&self, span: Span) -> &str {
        let passed = self.texts.partition_point(|text| text.whole().start <= span.start);
        self.texts[..passed].last().map_or("", |text| text.slice(span).trim())
    }
}

impl Invocation {
    /// Reads `tokens`. The error is for a frame so broken that no spec's name is known.
    ///
    /// `locate` says which bytes a token with this span and this many bytes of text stands for. It
    /// is asked about the tokens in order, and its answers must rise. They make up every [`Span`].
    pub fn read(
        tokens: TokenStream,
        mut locate: impl FnMut(proc_macro2::Span, usize) -> Span,
    ) -> Result<Self, Diagnostic> {
        let mut reader = Reader {
            locate: &mut locate,
            texts: Vec::new(),
            aliases: Vec::new(),
            types: Vec::new(),
        };
        let trees = trees(tokens);
        let mut rest = &trees[..];
        if !starts_block(rest) {
            return Ok(Self::Formula(Box::new(reader.formula(rest))));
        }
        let mut blocks = Vec::new();
        while !rest.is_empty() {
            blocks.push(reader.block(&mut rest)?);
            while eat_punct(&mut rest, ';') {}
        }
        Ok(Self::Blocks(blocks))
    }
}

type Read<T = ()> = Result<T, Diagnostic>;

struct Reader<'a> {
    locate: &'a mut dyn FnMut(proc_macro2::Span, usize) -> Span,
    /// The names and formulas of the spec being read, in order.
    texts: Vec<Text<'static>>,
    /// Its named types that are Rust enums, each with the path.
    aliases: Vec<(String, TokenStream)>,
    /// Its signals, each with its type's tokens.
    types: Vec<(String, Vec<TokenTree>)>,
}

impl Reader<'_> {
    /// `#[allow(…)] logic ltlf; FORMULA`.
    fn formula(&mut self, mut rest: &[TokenTree]) -> Body {
        let mut draft = Draft::default();
        let remarks = self.property_attributes(&mut rest, &mut draft);
        if let [first, logic, semicolon, later @ ..] = rest
            && is_word(first, "logic")
            && is_punct(semicolon, ';')
        {
            draft.set_logic(&logic.to_string(), self.place(logic));
            rest = later;
        }
        let body = self.remembered(rest);
        let name = Name { text: "formula".to_owned(), span: body.whole() };
        draft.properties.push(Written { name, role: Role::Require, body, remarks });
        self.body(draft, "formula")
    }

    fn block(&mut self, rest: &mut &[TokenTree]) -> Read<Block> {
        let mut draft = Draft::default();
        let Attributes { remarks, others: attributes, .. } = self.attributes(rest, &mut draft);
        draft.levels = remarks.levels;
        let visibility = take(rest, visibility_length(rest)).iter().cloned().collect();
        let help = "a block is written `pub spec Name { … }`";
        let name = match *rest {
            [spec, TokenTree::Ident(name), later @ ..] if is_word(spec, "spec") => {
                *rest = later;
                name.clone()
            }
            [spec, later @ ..] if is_word(spec, "spec") => {
                return Err(self.expected("the spec's name", later, Some(spec)).help(help));
            }
            _ => return Err(self.expected("`spec`", rest, None).help(help)),
        };
        let name_span = self.place(&name.clone().into());
        let subject = eat_word(rest, "for").then(|| {
            let ends = |at: usize| {
                braces(&rest[at]).is_some()
                    || is_word(&rest[at], "from")
                        && matches!(rest.get(at + 1), Some(TokenTree::Literal(_)))
            };
            let length = (0..rest.len()).find(|&at| ends(at)).unwrap_or(rest.len());
            take(rest, length).iter().cloned().collect::<TokenStream>()
        });
        if subject.as_ref().is_some_and(TokenStream::is_empty) {
            return Err(self.expected("a type", rest, Some(&name.into())));
        }
        let mut block = Block {
            attributes,
            visibility,
            name,
            name_span,
            subject,
            bindings: Vec::new(),
            enums: Vec::new(),
            file: None,
            body: None,
        };
        let name = TokenTree::from(block.name.clone());
        if eat_word(rest, "from") {
            let Some(path) = rest.first().and_then(spell::string) else {
                return Err(self.expected("a path in quotes", rest, Some(&name)));
            };
            block.file = Some((path, self.place(&take(rest, 1)[0])));
            if let Some(&(_, span, _)) = draft.levels.first() {
                let error = Diagnostic::new(span, "a spec file sets its own lint levels");
                return Err(error.help("write `allow = [\"…\"]` at the top of the file"));
            }
            if let Some(inside) = rest.first().and_then(braces) {
                take(rest, 1);
                block.bindings = self.bindings(&trees(inside))?;
            }
        } else {
            let Some(inside) = rest.first().and_then(braces) else {
                return Err(self.expected("`{`, `for` or `from`", rest, Some(&name)).help(help));
            };
            take(rest, 1);
            block.bindings = self.statements(&trees(inside), &mut draft);
            block.enums = self.enums();
            block.body = Some(self.body(draft, &spell::word(&block.name)));
        }
        match (&block.subject, block.bindings.first()) {
            (None, Some(binding)) => {
                Err(Diagnostic::new(binding.span, "this signal is bound, but to no type")
                    .help(format!("name the type that it reads: `spec {name} for Type`")))
            }
            _ => Ok(block),
        }
    }

    fn body(&mut self, draft: Draft<'_>, name: &str) -> Body {
        Body { spec: draft.finish(name, Host::Rust), texts: std::mem::take(&mut self.texts) }
    }

    fn remembered(&mut self, trees: &[TokenTree]) -> Text<'static> {
        let text = self.text(trees);
        self.texts.push(text.clone());
        text
    }

    fn place(&mut self, tree: &TokenTree) -> Span {
        match tree {
            TokenTree::Group(group) => (self.locate)(group.span_open(), 1),
            _ => (self.locate)(tree.span(), tree.to_string().len()),
        }
    }

    /// `rest`, which follows `before`, does not start with `what`.
    fn expected(
        &mut self,
        what: &str,
        rest: &[TokenTree],
        before: Option<&TokenTree>,
    ) -> Diagnostic {
        let span = rest.first().or(before).map(|tree| self.place(tree)).unwrap_or_default();
        let found = match rest.first() {
            Some(TokenTree::Group(group)) => format!(", found `{}`", spell::brackets(group).0),
            Some(tree) => format!(", found {}", crate::syntax::diagnostic::code(&tree.to_string())),
            None => " after this".to_owned(),
        };
        Diagnostic::new(span, format!("expected {what}{found}"))
    }
}

/// The top level of `tokens`, less the invisible brackets that `macro_rules!` puts around one token
/// or a visibility.
fn trees(tokens: TokenStream) -> Vec<TokenTree> {
    let mut all = Vec::new();
    for tree in tokens {
        let inside = match &tree {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                Some(Vec::from_iter(group.stream()))
            }
            _ => None,
        };
        match inside.filter(|inside| inside.len() <= visibility_length(inside).max(1)) {
            Some(inside) => all.extend(inside),
            None => all.push(tree),
        }
    }
    all
}

fn starts_block(mut rest: &[TokenTree]) -> bool {
    while let [hash, TokenTree::Group(_), later @ ..] = rest
        && is_punct(hash, '#')
    {
        rest = later;
    }
    match rest {
        [first, next, ..] if is_word(first, "spec") => {
            braces(next).is_some()
                || matches!(next, TokenTree::Ident(_))
                    && rest.get(2).is_none_or(|third| {
                        braces(third).is_some()
                            || is_word(third, "for")
                            || is_word(third, "from")
                                && matches!(rest.get(3), Some(TokenTree::Literal(_)))
                    })
        }
        _ => visibility_length(rest) > 0 && rest.iter().take(3).any(|tree| is_word(tree, "spec")),
    }
}

fn visibility_length(rest: &[TokenTree]) -> usize {
    match rest {
        [first, TokenTree::Group(_), ..] if is_word(first, "pub") => 2,
        [first, ..] if is_word(first, "pub") => 1,
        _ => 0,
    }
}

fn take<'a>(rest: &mut &'a [TokenTree], count: usize) -> &'a [TokenTree] {
    rest.split_off(..count).unwrap_or_default()
}

fn is_word(tree: &TokenTree, word: &str) -> bool {
    matches!(tree, TokenTree::Ident(ident) if ident == word)
}

fn is_punct(tree: &TokenTree, mark: char) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.as_char() == mark)
}

fn braces(tree: &TokenTree) -> Option<TokenStream> {
    match tree {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group.stream()),
        _ => None,
    }
}

fn eat_word(rest: &mut &[TokenTree], word: &str) -> bool {
    rest.first().is_some_and(|first| is_word(first, word)) && rest.split_off_first().is_some()
}

fn eat_punct(rest: &mut &[TokenTree], mark: char) -> bool {
    rest.first().is_some_and(|first| is_punct(first, mark)) && rest.split_off_first().is_some()
}
