//! What stands in a function's body.

use crate::{Lexer, Location, Span, Token};

/// One step of a body. The braces of inner scopes are none.
#[derive(Clone, Debug)]
pub enum Statement<'a> {
    /// `name:`.
    Label(&'a str),
    /// `.loc`.
    Location(Location),
    /// Any other directive, such as a declaration, with all its tokens.
    Directive(Lexer<'a>),
    /// An instruction.
    Instruction(Instruction<'a>),
}

/// An instruction.
#[derive(Clone, Debug)]
pub struct Instruction<'a> {
    /// From its guard to its semicolon.
    pub span: Span,
    /// The predicate that decides if it runs, negated or not.
    pub guard: Option<&'a str>,
    /// The operation with its modifiers: `ld.global.u32`.
    pub opcode: &'a str,
    /// What follows that.
    pub operands: Lexer<'a>,
}

impl<'a> Instruction<'a> {
    /// The opcode without its modifiers.
    pub fn operation(&self) -> &'a str {
        self.opcode.split_once('.').map_or(self.opcode, |(operation, _)| operation)
    }
}

/// The statements of a [`Function`](crate::Function)'s body, in order.
pub fn statements(mut body: Lexer<'_>) -> impl Iterator<Item = Statement<'_>> {
    std::iter::from_fn(move || {
        while body.next != Token::End {
            if let Some(statement) = statement(&mut body) {
                return Some(statement);
            }
        }
        None
    })
}

/// Moves past at least one token.
fn statement<'a>(body: &mut Lexer<'a>) -> Option<Statement<'a>> {
    let (start, line) = (body.start, body.line);
    match body.next {
        Token::Directive("loc") => {
            body.advance();
            return Location::read(body).inspect_err(|_| body.skip_line(line)).ok().map(Statement::Location);
        }
        Token::Directive(_) => return Some(Statement::Directive(body.until(b';'))),
        _ => {}
    }
    let mut guard = None;
    if body.eat(b'@') {
        body.eat(b'!');
        guard = Some(body.word().ok()?);
    }
    let Token::Word(word) = body.advance() else { return None };
    if body.eat(b':') {
        return Some(Statement::Label(word));
    }
    let operands = body.until(b';');
    Some(Statement::Instruction(Instruction { span: start..body.passed, guard, opcode: word, operands }))
}
