use ltl_core::formula::{Formulas, Logic};
use ltl_core::syntax::Syntax::{self, *};
use ltl_core::syntax::{Scope, parse, print, print_in};

fn read(syntax: Syntax, logic: Logic, text: &str) -> String {
    let (mut formulas, mut scope) = (Formulas::new(), Scope::new(logic));
    scope.declare(&mut formulas, "n=0..=9").unwrap();
    match scope.formula(&mut formulas, text, syntax) {
        Ok(formula) => print(&formulas, formula),
        Err(errors) => crate::shown(text, &errors).concat(),
    }
}

#[test]
fn each_syntax_groups_and_spells_as_its_tool_does() {
    for (syntax, text, native) in [
        (Black, "a & b -> c", "a & (b -> c)"),
        (Black, "true & True & {x y} U Fuel U c", "\"true\" & true & ((\"x y\" U \"Fuel\") U c)"),
        (Spot, "Fuel & GFa & X1 & aUb & a.b", "F uel & G F a & X1 & aUb & \"a.b\""),
        (Spot, "a -> b <-> c", "a -> (b <-> c)"),
        (Spot, "a U b W c xor ()1 * fALSE /* no */", "(a U (b W c)) ^ (X true & false)"),
        (Spot, "F[1:2]G[3..4!]X[5]F[6,]a", "F[1,2] G[3,4] X[5] X[6] F a"),
        (Spin, "ltl p { [](a -> b -> <>c) }", "G((a -> b) -> F c)"),
        (Spin, "a && b | c U d until e", "a & (((b | c) U d) U e)"),
        (Spin, "always (n + 1 == 2 implies X r[1])", "G(n + 1 == 2 -> X r[1])"),
        (NuSmv, "LTLSPEC a -> b -> c <-> d; -- why", "a -> (b -> (c <-> d))"),
        (NuSmv, "a xnor b | c-1 xor d V e", "((a <-> b) | \"c-1\") ^ (d R e)"),
        (NuSmv, "G n mod 2 = 0 & O[1,2] TRUE", "G(n % 2 == 0) & O[1,2] true"),
        (Mltl, "G[3]a0U[1,2]a1 -> a2 -> a0", "(G[0,3] a0 U[1,2] a1 -> a2) -> a0"),
        (Mltl, "# both\r\nF[1,1] a0\r\n\r\n(a1 | a2)\r\n", "F[1,1] a0 & (a1 | a2)"),
    ] {
        assert_eq!(read(syntax, Logic::Ltl, text), native);
    }
}

#[test]
fn spot_is_weak_at_the_end_of_a_finite_trace() {
    for (text, native) in [
        ("X a & X[!] b & X[2] c & X[2!] d", "wX a & X b & wX[2] c & X[2] d"),
        ("F[2:3!] a & G[2:3] b & G[1:] c", "F[2,3] a & G[2,3] b & wX G c"),
        ("F[2:3] a", "F[2,3] a | wX[3] false"),
        ("G[2:3!] a", "G[2,3] a & X[3] true"),
    ] {
        assert_eq!(read(Spot, Logic::Ltlf, text), native);
    }
}

#[test]
fn what_a_tool_cannot_read_is_refused() {
    for (syntax, text, expected) in [
        (Black, "a & b U c | d", "needs parentheses"),
        (Spot, "F[3] a", "]: expected `:`"),
        (Spot, "a U[0,1] b", "`U` takes no interval"),
        (Spin, "G a", "[Spin writes `[]` for `G`, and `<>` for `F`]"),
        (Spin, "[] n == 1", "expected a formula, found a number"),
        (NuSmv, "a U[0,1] b", "`U` takes no interval"),
        (Mltl, "G a0", "every temporal operator has bounds"),
        (Mltl, "G[0,M] a0", "M: the mission time `M` has no value here"),
        (Mltl, "a0 a1", "a1: expected an operator"),
    ] {
        let error = read(syntax, Logic::Ltl, text);
        assert!(error.contains(expected), "{text}: {error}");
    }
}

#[test]
fn what_a_syntax_lacks_is_rewritten_or_named() {
    for (syntax, native, expected) in [
        (Black, "F[1,2] a", "(X (a | (X a)))"),
        (Spot, "X a & wX[2] \"Fuel1\"", "((X[!] a) & (X[2] \"Fuel1\"))"),
        (Spin, "a M r[0]", "(r[0] U (a && r[0]))"),
        (NuSmv, "wX a", "(! (X (! a)))"),
        (Mltl, "X a0 ^ Z a1", "(! ((F[1,1] a0) <-> (H[1,1] a1)))"),
        (Spot, "O a", "the `spot` syntax has no `O`"),
        (Mltl, "G a0", "the `mltl` syntax has no `G` without bounds"),
        (Mltl, "req", "the `mltl` syntax has no way to write the name `req`"),
        (NuSmv, "init", "the `nusmv` syntax has no way to write the name `init`"),
        (Spin, "F[0,4000000000] a", "the `spin` syntax has no way to say this within the limits"),
    ] {
        let (formulas, formula) = parse(native, Native, Logic::Ltlf).unwrap();
        let printed = print_in(&formulas, formula, syntax, Logic::Ltlf);
        let printed = printed.unwrap_or_else(|error| error.to_string());
        assert!(printed.starts_with(expected), "{native}: {printed}");
    }
}
