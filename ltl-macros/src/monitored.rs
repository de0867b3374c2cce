//! `#[monitored]`: moves a test's monitors from its parameters into its body.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

pub fn expand(arguments: TokenStream, function: TokenStream) -> TokenStream {
    let refuse = |at: Span, message: &str| quote_spanned!(at=> ::core::compile_error! { #message });
    if let Some(first) = arguments.into_iter().next() {
        return refuse(first.span(), "`#[monitored]` takes no arguments");
    }
    let trees = Vec::from_iter(function);
    let keyword = trees.iter().position(|tree| is_word(tree, "fn")).unwrap_or(trees.len());
    let (head, [_, name, TokenTree::Group(parameters), output @ .., TokenTree::Group(body)]) =
        trees.split_at(keyword)
    else {
        return refuse(Span::call_site(), "`#[monitored]` goes on a function that is not generic");
    };

    let (mut kept, mut made, mut lent, mut monitors) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for parameter in split(parameters) {
        let Some((pattern, of)) = monitor_parameter(&parameter) else {
            kept.push(TokenStream::from_iter(parameter));
            continue;
        };
        let monitor = format_ident!("monitor{}", monitors.len(), span = Span::mixed_site());
        made.push(quote!(let mut #monitor = <#(#of)*>::new();));
        lent.push(quote!(let #(#pattern)* = &mut #monitor;));
        monitors.push(monitor);
    }
    if monitors.is_empty() {
        return refuse(
            parameters.span(),
            "expected a parameter like `monitor: &mut Monitor<Spec>`",
        );
    }

    let is_test = |tree: &TokenTree| {
        let TokenTree::Group(attribute) = tree else { return false };
        attribute
            .stream()
            .into_iter()
            .any(|word| matches!(word, TokenTree::Ident(word) if word.to_string().contains("test")))
    };
    let test = (kept.is_empty() && !head.iter().any(is_test)).then(|| quote!(#[test]));
    let run = match head.iter().any(|tree| is_word(tree, "async")) {
        true => quote!(async #body.await),
        false => quote!((|| #body)()),
    };
    let of = output.get(2..).map_or(quote!(()), |of| quote!(#(#of)*));
    let result = Ident::new("result", Span::mixed_site());
    let finish = monitors.iter().map(|monitor| quote_spanned!(name.span()=> #monitor.finish();));
    quote! {
        #test
        #(#head)* fn #name(#(#kept),*) #(#output)* {
            #(#made)*
            #[allow(clippy::redundant_closure_call, clippy::let_unit_value)]
            let #result: #of = { #(#lent)* #run };
            if ::ltl_core::monitor::TestResult::has_failed(&#result) {
                #(#monitors.abandon();)*
            } else {
                #(#finish)*
            }
            #result
        }
    }
}

fn is_word(tree: &TokenTree, word: &str) -> bool {
    matches!(tree, TokenTree::Ident(ident) if ident == word)
}

/// At the commas outside angle brackets.
fn split(parameters: &Group) -> Vec<Vec<TokenTree>> {
    let (mut all, mut depth, mut is_arrow) = (vec![Vec::new()], 0, false);
    for tree in
        parameters.stream().into_iter().filter(|_| parameters.delimiter() == Delimiter::Parenthesis)
    {
        let punct = if let TokenTree::Punct(punct) = &tree {
            Some((punct.as_char(), punct.spacing()))
        } else {
            None
        };
        depth += match punct {
            Some(('<', _)) => 1,
            Some(('>', _)) if !is_arrow => -1,
            _ => 0,
        };
        is_arrow = punct == Some(('-', Spacing::Joint));
        match (punct, all.last_mut()) {
            (Some((',', _)), _) if depth == 0 => all.push(Vec::new()),
            (_, last) => last.into_iter().for_each(|last| last.push(tree.clone())),
        }
    }
    all.retain(|parameter| !parameter.is_empty());
    all
}

/// The pattern and the monitor's type in `pattern: &mut Monitor<…>`.
fn monitor_parameter(parameter: &[TokenTree]) -> Option<(&[TokenTree], &[TokenTree])> {
    let is_borrow =
        |three: &[TokenTree]| three.iter().map(ToString::to_string).eq([":", "&", "mut"]);
    let (pattern, of) = parameter.split_at(parameter.windows(3).position(is_borrow)?);
    of.iter().any(|tree| is_word(tree, "Monitor")).then(|| (pattern, &of[3..]))
}
