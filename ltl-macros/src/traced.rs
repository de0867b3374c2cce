//! `#[traced]`: puts the probes of `ltl_core::locate::probe` into code.
//!
//! A probe goes only where it changes neither types nor borrows, so that code compiles with its
//! probes if it does without.

use ltl_core::locate::RECORD_VARIABLE;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, Item, Lit, Pat, Stmt, UnOp};

pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let refusal = match &*arguments.to_string() {
        "" if std::env::var_os(RECORD_VARIABLE).is_none() => return item,
        "" | "always" => match syn::parse2(item.clone()) {
            Ok(mut item @ (Item::Fn(_) | Item::Impl(_) | Item::Mod(_) | Item::Trait(_))) => {
                Tracer { sites: 0 }.visit_item_mut(&mut item);
                return quote!(#[allow(unused_parens, unused_braces, unreachable_code, clippy::all)] #item);
            }
            _ => syn::Error::new(
                Span::call_site(),
                "`#[traced]` goes on a function, an `impl`, a trait or a `mod { … }`",
            ),
        },
        _ => syn::Error::new(arguments.span(), "expected `#[traced]` or `#[traced(always)]`"),
    };
    refusal.into_compile_error().into_iter().chain(item).collect()
}

struct Tracer {
    sites: u32,
}

impl Tracer {
    /// The path of `probe`, and a new site for it.
    fn probe(&mut self, probe: &str, at: Span) -> (TokenStream, TokenStream) {
        self.sites += 1;
        let (module, probe) =
            (quote!(::ltl_core::locate::probe), syn::Ident::new(probe, Span::call_site()));
        let (line, number) = (at.unwrap().line() as u32, self.sites);
        (
            quote!(#module::#probe),
            quote!(#module::Site { file: ::core::file!(), line: #line, number: #number }),
        )
    }

    fn wrap(&mut self, probe: &str, expr: &mut Expr) {
        let (probe, site) = self.probe(probe, expr.span());
        *expr = Expr::Verbatim(quote!(#probe(#site, #expr)));
    }

    /// For a bool whose parts have been visited. One made of conditions is left to them.
    fn condition(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Paren(inner) => self.condition(&mut inner.expr),
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {}
            Expr::Let(_) | Expr::Verbatim(_) | Expr::Lit(_) => {}
            _ => self.wrap("condition", expr),
        }
    }

    /// For a value whose parts have been visited.
    fn value(&mut self, expr: &mut Expr) {
        let is_plain = match expr {
            Expr::Paren(inner) => return self.value(&mut inner.expr),
            Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_) | Lit::Bool(_)),
            Expr::Binary(binary) => {
                !matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) && !is_compound(binary.op)
            }
            Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)),
            // `Some(&temporary())` would no longer keep its temporary alive.
            Expr::Call(call) => {
                !call.args.iter().any(|argument| matches!(argument, Expr::Reference(_)))
            }
            Expr::Cast(_)
            | Expr::MethodCall(_)
            | Expr::Field(_)
            | Expr::Index(_)
            | Expr::Path(_)
            | Expr::Try(_) => true,
            _ => false,
        };
        if is_plain {
            self.wrap("value", expr);
        }
    }
}

impl VisitMut for Tracer {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Const(_) => return,
            Expr::Repeat(repeat) => return self.visit_expr_mut(&mut repeat.expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        match expr {
            Expr::If(branch) => self.condition(&mut branch.cond),
            Expr::While(repeat) => self.condition(&mut repeat.cond),
            Expr::Assign(assignment) => self.value(&mut assignment.right),
            Expr::Return(exit) => exit.expr.iter_mut().for_each(|value| self.value(value)),
            Expr::Match(choice) => choice.arms.iter_mut().for_each(|arm| self.value(&mut arm.body)),
            Expr::Binary(binary) => match binary.op {
                BinOp::And(_) | BinOp::Or(_) => [&mut binary.left, &mut binary.right]
                    .into_iter()
                    .for_each(|it| self.condition(it)),
                BinOp::Eq(_)
                | BinOp::Ne(_)
                | BinOp::Lt(_)
                | BinOp::Le(_)
                | BinOp::Gt(_)
                | BinOp::Ge(_) => self.wrap("condition", expr),
                op if is_compound(op) => self.value(&mut binary.right),
                _ => {}
            },
            _ => {}
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        for mut statement in std::mem::take(&mut block.stmts) {
            let (at, before) = (statement.span(), self.sites);
            self.visit_stmt_mut(&mut statement);
            match &mut statement {
                Stmt::Expr(expr, _) if can_be_skipped(expr) => skip(self, expr, at),
                Stmt::Expr(expr @ Expr::MethodCall(_), Some(_)) => skip(self, expr, at),
                Stmt::Expr(expr, None) => self.value(expr),
                // Any other pattern may borrow from a place, which a probe would move out of.
                Stmt::Local(local) if is_one_name(&local.pat) => {
                    local.init.iter_mut().for_each(|it| self.value(&mut it.expr))
                }
                _ => {}
            }
            if self.sites == before && !matches!(statement, Stmt::Item(_)) {
                let (probe, site) = self.probe("reach", at);
                block.stmts.push(Stmt::Expr(
                    Expr::Verbatim(quote!(#probe(#site))),
                    Some(Default::default()),
                ));
            }
            block.stmts.push(statement);
        }
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if let Pat::Guard(guarded) = pattern {
            self.visit_expr_mut(&mut guarded.guard);
            self.condition(&mut guarded.guard);
        }
    }

    // Constant contexts can call no probe.

    fn visit_item_mut(&mut self, item: &mut Item) {
        match item {
            Item::Fn(function) if function.sig.constness.is_some() => {}
            Item::Fn(_) | Item::Impl(_) | Item::Mod(_) | Item::Trait(_) => {
                visit_mut::visit_item_mut(self, item)
            }
            _ => {}
        }
    }

    fn visit_impl_item_mut(&mut self, item: &mut syn::ImplItem) {
        if matches!(item, syn::ImplItem::Fn(function) if function.sig.constness.is_none()) {
            visit_mut::visit_impl_item_mut(self, item);
        }
    }

    fn visit_trait_item_const_mut(&mut self, _: &mut syn::TraitItemConst) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
}

fn skip(tracer: &mut Tracer, expr: &mut Expr, at: Span) {
    let (probe, site) = tracer.probe("statement", at);
    *expr = Expr::Verbatim(quote!(if #probe(#site) { #expr; }));
}

/// An assignment to a plain variable may be what first gives it a value.
fn can_be_skipped(expr: &Expr) -> bool {
    match expr {
        Expr::Assign(assignment) => {
            matches!(*assignment.left, Expr::Field(_) | Expr::Index(_) | Expr::Unary(_))
        }
        Expr::Binary(binary) => is_compound(binary.op),
        _ => false,
    }
}

fn is_compound(op: BinOp) -> bool {
    let text = op.to_token_stream().to_string();
    text.ends_with('=') && !matches!(&*text, "==" | "!=" | "<=" | ">=")
}

fn is_one_name(pattern: &Pat) -> bool {
    match pattern {
        Pat::Type(typed) => is_one_name(&typed.pat),
        _ => matches!(pattern, Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none()),
    }
}
