//! Tells ptxas by an `exit`, and not by `.noreturn`, that a call never returns.
//!
//! With a trap or a call of a `.noreturn` function in a kernel, ptxas spends up to half as many registers again on the same
//! code. It drops an `exit` behind such a call, so the directive has to go.

use ptx_syntax::{Lexer, Statement, Token};

use super::flow::Endings;

/// The same code, in which only an import is `.noreturn`. Nothing ever reaches the `exit`s that it adds.
pub fn exit_after_panics(ptx: &str) -> String {
    let (endings, mut edits) = (Endings::of(ptx), Vec::new());
    for item in ptx_syntax::items(ptx) {
        let Some(function) = item.function() else { continue };
        if function.never_returns && item.linkage != Some("extern") {
            let mut tokens = Lexer::new(&ptx[item.span.clone()]).tokens();
            let directive = tokens.find(|it| it.1 == Token::Directive("noreturn")).map(|it| it.0);
            edits.extend(directive.map(|it| (item.span.start + it.start..item.span.start + it.end, "")));
        }
        for statement in function.body.clone().into_iter().flat_map(ptx_syntax::statements) {
            if let Statement::Instruction(call) = statement
                && endings.has(&call)
            {
                edits.push((call.span.end..call.span.end, "\n\texit;"));
            }
        }
    }
    ptx_syntax::replace(ptx, edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_call_that_never_returns_gets_an_exit() {
        let module = |directive: &str, exit: &str| {
            format!(
                ".extern .func e() .noreturn;\n.func f() {directive};\n.func g();\n\
                 .entry k()\n{{\n{{ call g; }}\n@%p1 call f;\n{{ call.uni f, (); }}\n}}\n\
                 .func f() {directive}\n{{\ncall e;{exit}\n}}"
            )
            .replace("f, ();", &format!("f, ();{exit}"))
        };
        assert_eq!(exit_after_panics(&module(".noreturn", "")), module("", "\n\texit;"));
    }
}
