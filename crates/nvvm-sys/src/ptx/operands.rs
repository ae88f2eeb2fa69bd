//! The registers that instructions name, and the code in which a name means one value.

use std::collections::HashMap;

use ptx_syntax::{Instruction, Lexer, Statement, Token};

/// The names in an instruction's first operand, which may be a list of registers, or an address.
pub(super) fn results<'a>(instruction: &Instruction<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    let mut depth = 0;
    let is_in_first = move |token: &Token<'_>| {
        depth += i32::from(matches!(token, Token::Mark(b'{' | b'(' | b'[')));
        depth -= i32::from(matches!(token, Token::Mark(b'}' | b')' | b']')));
        depth > 0 || *token != Token::Mark(b',')
    };
    let tokens = instruction.operands.clone().tokens().map(|it| it.1).take_while(is_in_first);
    tokens.filter_map(|token| if let Token::Word(name) = token { Some(name) } else { None })
}

/// How often each name stands in a function's body.
pub(super) fn mentions(body: Lexer<'_>) -> HashMap<&str, usize> {
    let mut mentions = HashMap::new();
    body.words().for_each(|word| *mentions.entry(word).or_default() += 1);
    mentions
}

/// Whether libnvvm chose a register's name. One that a user's assembly declared may stand for several registers.
pub(super) fn is_numbered(name: &str) -> bool {
    let digits = ["%rd", "%rs", "%r", "%fd", "%f", "%p"].iter().find_map(|start| name.strip_prefix(start));
    digits.is_some_and(|it| it.parse::<u32>().is_ok())
}

/// A body's instructions, with `None` at each label or directive that is not debug information.
pub(super) fn straight_code(body: Lexer<'_>) -> Vec<Option<Instruction<'_>>> {
    let step = |statement| match statement {
        Statement::Location(_) => None,
        Statement::Label(name) if name.starts_with("$L__tmp") => None,
        Statement::Instruction(it) => Some(Some(it)),
        _ => Some(None),
    };
    ptx_syntax::statements(body).filter_map(step).collect()
}

/// Whether a brace stands between two instructions. Behind one, a name may mean another register.
pub(super) fn has_brace_between(ptx: &str, first: &Instruction<'_>, second: &Instruction<'_>) -> bool {
    ptx[first.span.end..second.span.start].contains(['{', '}'])
}
