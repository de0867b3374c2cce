//! What an `ltl!` becomes: its messages, and the items or the expression that stand in its place.

use std::path::Path;

use ltl_core::compile::{Arena, Compiled, MAX_TRANSITIONS, Sources, SpecFile, compile};
use ltl_core::spec::{Block, Body, Invocation, Span, Spec};
use ltl_core::syntax::{Diagnostic, MAX_TEXT};
use proc_macro2::TokenStream;
use quote::quote;

use crate::places::{Message, Places};
use crate::{bind, check, data};

pub fn invocation(tokens: TokenStream) -> TokenStream {
    let mut places = Places::default();
    match Invocation::read(tokens, |token, length| places.locate(token, length)) {
        Ok(Invocation::Formula(body)) => formula(&body, &places),
        Ok(Invocation::Blocks(blocks)) => {
            blocks.iter().map(|block| self::block(block, &places)).collect()
        }
        Err(error) => places.error(&error.into()),
    }
}

/// A spec in the macro's own tokens.
struct Tokens<'a>(&'a Body, &'a Places);

impl Sources for Tokens<'_> {
    fn text(&self, span: Span) -> String {
        self.0.source(span).to_owned()
    }

    fn place(&self, span: Span) -> String {
        let token = self.1.token(span.start).unwrap();
        format!("{}:{}", token.file(), token.line())
    }
}

fn formula(body: &Body, places: &Places) -> TokenStream {
    let spec = match &body.spec {
        Ok(spec) => spec,
        Err(errors) => {
            let errors = errors.iter().map(|error| places.error(&error.clone().into()));
            return quote!({ #(#errors);* });
        }
    };
    let (sources, arena) = (Tokens(body, places), Arena::new());
    let (messages, tracking) = lint(spec, &sources, true);
    let messages = messages.iter().map(|message| places.item(message));
    let property = data::property(&compile(spec, &sources, MAX_TRANSITIONS, &arena));
    quote!({ #(#messages)* #tracking #property })
}

fn block(block: &Block, places: &Places) -> TokenStream {
    let expanded = match (&block.body, &block.file) {
        (Some(body), _) => match &body.spec {
            Ok(spec) => items(block, spec, &Tokens(body, places), places, |message| message),
            Err(errors) => Err(errors.iter().cloned().map(Message::from).collect()),
        },
        (_, Some((path, span))) => from_file(block, path, *span, places),
        _ => Err(Vec::new()),
    };
    // A type that is itself an error keeps rustc from complaining of each use.
    expanded.unwrap_or_else(|errors| {
        let Block { visibility, name, .. } = block;
        let mut errors = errors.iter().map(|error| places.error(error));
        let first = errors.next();
        quote! {
            #visibility type #name = <[(); #first] as ::core::iter::IntoIterator>::Item;
            #(#errors)*
        }
    })
}

fn from_file(
    block: &Block,
    path: &str,
    at: Span,
    places: &Places,
) -> Result<TokenStream, Vec<Message>> {
    let file = check::package().join(path);
    let is_too_long = file.metadata().is_ok_and(|file| file.len() > MAX_TEXT as u64);
    let read = if is_too_long {
        Err(std::io::ErrorKind::FileTooLarge.into())
    } else {
        std::fs::read_to_string(&file)
    };
    let text = read.map_err(|cause| {
        let error = Diagnostic::new(at, format!("cannot read `{path}`: {cause}"));
        vec![error.note("the path starts from the directory of the package's Cargo.toml").into()]
    })?;
    let sources = SpecFile::new(path, &text);
    let relocate = |Message { span, text, is_warning }| {
        let (first, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
        let text = format!("{first}\n  --> {}: {}{rest}", sources.place(span), sources.text(span));
        Message { span: at, text, is_warning }
    };
    let spec = Spec::from_toml(&block.name.to_string(), &text);
    let spec =
        spec.map_err(|errors| Vec::from_iter(errors.into_iter().map(Message::from).map(relocate)))?;
    let mut items = items(block, &spec, &sources, places, relocate)?;
    items.extend(track(&file));
    Ok(items)
}

fn items(
    block: &Block,
    spec: &Spec,
    sources: &dyn Sources,
    places: &Places,
    relocate: impl Fn(Message) -> Message,
) -> Result<TokenStream, Vec<Message>> {
    let arena = Arena::new();
    let compiled: Compiled<'_> = compile(spec, sources, MAX_TRANSITIONS, &arena);
    let (declaration, observe) = bind::items(block, spec, compiled.definition, places)?;
    let (messages, tracking) = lint(spec, sources, false);
    let messages = messages.into_iter().map(|message| places.item(&relocate(message)));
    let Block { attributes, name, .. } = block;
    let (property, definition) = (data::property(&compiled), compiled.definition);
    let (levels, letters, memory) =
        (definition.signals.len(), definition.letters, definition.memory);
    Ok(quote! {
        #(#messages)*
        #tracking
        #[allow(dead_code)]
        #attributes
        #declaration

        impl ::ltl_core::monitor::Specification for #name {
            const PROPERTY: ::ltl_core::Property = #property;
            type Levels = [u64; #levels];
            type Letters = [u64; #letters];
            type Memory = [i128; #memory];
        }

        #observe
        ::ltl_core::__monitor_constructor!(#name);
    })
}

/// The lints' messages, and items that have rustc look again when a manifest changes.
fn lint(spec: &Spec, sources: &dyn Sources, is_lone: bool) -> (Vec<Message>, TokenStream) {
    match check::settings() {
        Ok((levels, manifests)) => (
            check::lint(spec, &levels, sources, is_lone),
            manifests.iter().map(|manifest| track(manifest)).collect(),
        ),
        Err(text) => {
            (vec![Message { span: Span::default(), text, is_warning: false }], TokenStream::new())
        }
    }
}

fn track(file: &Path) -> TokenStream {
    let file = std::path::absolute(file).ok();
    let file = file.as_deref().and_then(Path::to_str).into_iter();
    quote!(#(const _: &[u8] = ::core::include_bytes!(#file);)*)
}
