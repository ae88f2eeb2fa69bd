//! Takes the address of each shared variable once, at the start of a function.
//!
//! libnvvm takes it again in each block that needs it, as if that were free. From sm_90 on it holds the block's place in its
//! cluster, and costs three instructions and a wait for a special register.

use ptx_syntax::{Instruction, ItemKind, Lexer, Span, Statement, Token};

/// Gives each shared variable whose address a function takes one register that holds it throughout.
pub fn keep_shared_addresses(ptx: &str) -> String {
    let (mut outer, mut edits) = (Vec::new(), Vec::new());
    for item in ptx_syntax::items(ptx) {
        match item.kind {
            ItemKind::Variable(_) => outer.extend(shared_variable(Lexer::new(&ptx[item.span]))),
            ItemKind::Function(it) => edits.extend(it.body.into_iter().flat_map(|body| edit(body, &outer))),
            _ => {}
        }
    }
    ptx_syntax::replace(ptx, edits)
}

fn shared_variable(declaration: Lexer<'_>) -> Option<&str> {
    let mut heading = declaration.clone().tokens().take(2);
    heading.any(|it| it.1 == Token::Directive("shared")).then(|| declaration.words().next())?
}

fn edit<'a>(body: Lexer<'a>, outer: &[&'a str]) -> Vec<(Span, String)> {
    // The function's own declarations come first. Any behind a brace are those of a user's assembly.
    let (mut names, mut rest, mut start) = (outer.to_vec(), body.clone(), 0);
    while matches!(rest.next, Token::Directive("reg" | "local" | "shared")) {
        names.extend(shared_variable(rest.clone()));
        let end = rest.clone().tokens().find(|it| it.1 == Token::Mark(b';'));
        let (Some((span, _)), Ok(())) = (end, rest.skip_past(b';')) else { break };
        start = span.end;
    }
    let (mut used, mut edits) = (Vec::new(), Vec::new());
    for statement in ptx_syntax::statements(body) {
        let Statement::Instruction(instruction) = statement else { continue };
        let Some((span, name)) = moved_word(&instruction).filter(|it| names.contains(&it.1)) else {
            continue;
        };
        if !used.contains(&name) {
            used.push(name);
        }
        edits.push((span, format!("%address${name}")));
    }
    let take =
        |name: &&str| format!("\n\t.reg .b32 \t%address${name};\n\tmov.u32 \t%address${name}, {name};");
    edits.insert(0, (start..start, used.iter().map(take).collect()));
    if start > 0 && !used.is_empty() { edits } else { Vec::new() }
}

/// What a `mov.u32` reads, if that is a name.
fn moved_word<'a>(instruction: &Instruction<'a>) -> Option<(Span, &'a str)> {
    let tokens =
        (instruction.opcode == "mov.u32").then(|| Vec::from_iter(instruction.operands.clone().tokens()))?;
    let [_, _, (ref span, Token::Word(name))] = tokens[..] else { return None };
    Some((span.clone(), name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(code: &str) -> String {
        let ptx =
            format!(".shared .b8 outer[4]; .global .b8 far[4]; .entry k() {{ .reg .b32 %r<3>; {code} }}");
        let ptx = keep_shared_addresses(&ptx);
        Vec::from_iter(ptx[ptx.find("%r<3>;").unwrap() + 6..ptx.len() - 1].split_whitespace()).join(" ")
    }

    #[test]
    fn each_address_is_taken_once() {
        assert_eq!(
            edited(".shared .b8 own[4]; L: mov.u32 %r1, own; mov.u32 %r2, outer; mov.u32 %r1, own;"),
            ".shared .b8 own[4]; .reg .b32 %address$own; mov.u32 %address$own, own; \
             .reg .b32 %address$outer; mov.u32 %address$outer, outer; \
             L: mov.u32 %r1, %address$own; mov.u32 %r2, %address$outer; mov.u32 %r1, %address$own;"
        );
    }

    #[test]
    fn any_other_move_stays() {
        for code in
            ["mov.u32 %r1, far;", "mov.u64 %rd1, outer;", "{ .shared .b8 inner[4]; mov.u32 %r1, inner; }"]
        {
            assert_eq!(edited(code), code);
        }
    }
}
