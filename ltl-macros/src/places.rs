//! Leads from a spec's spans back to the tokens, so that rustc underlines the right ones.

use ltl_core::spec::Span;
use ltl_core::syntax::Diagnostic;
use proc_macro2::{Span as TokenSpan, TokenStream};
use quote::quote_spanned;

/// The tokens that were read, as if laid end to end, each with its first byte.
#[derive(Default)]
pub struct Places {
    tokens: Vec<(u32, TokenSpan)>,
    end: u32,
}

/// Something to tell the user.
pub struct Message {
    pub span: Span,
    pub text: String,
    pub is_warning: bool,
}

impl From<Diagnostic> for Message {
    fn from(error: Diagnostic) -> Self {
        let notes = error.notes.iter().map(|note| format!("\nnote: {note}"));
        let helps = error.helps.iter().map(|help| format!("\nhelp: {help}"));
        let text = notes.chain(helps).fold(error.message.clone(), |text, line| text + &line);
        Self { span: error.span(), text, is_warning: false }
    }
}

impl Places {
    pub fn locate(&mut self, token: TokenSpan, length: usize) -> Span {
        let start = self.end + 1;
        self.tokens.push((start, token));
        self.end = start + length as u32;
        Span { start, end: self.end }
    }

    /// The token that holds byte `at`.
    pub fn token(&self, at: u32) -> TokenSpan {
        let passed = self.tokens.partition_point(|&(start, _)| start <= at);
        self.tokens[..passed].last().map_or_else(TokenSpan::call_site, |&(_, token)| token)
    }

    /// `compile_error!{…}`. rustc underlines from its first token to its last.
    pub fn error(&self, message: &Message) -> TokenStream {
        let (text, [first, last]) = (&message.text, self.ends(message.span));
        let mut error = quote_spanned!(first=> ::core::compile_error!);
        error.extend(quote_spanned!(last=> { #text }));
        error
    }

    /// An item that makes rustc show `message`. A stable macro can warn only by way of a deprecation.
    pub fn item(&self, message: &Message) -> TokenStream {
        if !message.is_warning {
            return self.error(message);
        }
        let (text, at) = (&message.text, self.token(message.span.start));
        quote_spanned! {at=>
            const _: () = {
                #[deprecated(note = #text)]
                #[allow(non_upper_case_globals)]
                const ltlcheck: () = ();
                ltlcheck
            };
        }
    }

    fn ends(&self, span: Span) -> [TokenSpan; 2] {
        [self.token(span.start), self.token(span.end.max(span.start))]
    }
}
