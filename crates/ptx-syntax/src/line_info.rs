//! `.file` and `.loc`, which tie instructions to source lines.

use std::path::PathBuf;

use crate::{Error, Lexer, Token};

/// A file's number, a line and a column.
pub type Position = [u32; 3];

/// A `.loc` directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// Where the instructions that follow come from.
    pub position: Position,
    /// The call that they were inlined for.
    pub inlined_at: Option<Position>,
}

impl Location {
    /// Reads what follows `.loc`.
    pub fn read(lexer: &mut Lexer<'_>) -> Result<Self, Error> {
        let position = |lexer: &mut Lexer<'_>| Ok([lexer.small()?, lexer.small()?, lexer.small()?]);
        let mut location = Self { position: position(lexer)?, inlined_at: None };
        while lexer.eat(b',') {
            if lexer.word()? == "inlined_at" {
                location.inlined_at = Some(position(lexer)?);
            } else {
                lexer.advance();
                lexer.offset()?;
            }
        }
        Ok(location)
    }
}

/// A `.file` directive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// What a [`Position`] calls it.
    pub number: u32,
    /// Its name, joined to its folder if that is given apart.
    pub path: String,
}

impl SourceFile {
    /// Reads what follows `.file`.
    pub fn read(lexer: &mut Lexer<'_>) -> Result<Self, Error> {
        let (number, mut path) = (lexer.small()?, PathBuf::new());
        while let Token::Text(part) = lexer.next {
            path.push(unescape(part));
            lexer.advance();
        }
        // Its time and size.
        while lexer.eat(b',') {
            lexer.integer()?;
        }
        Ok(Self { number, path: path.display().to_string() })
    }
}

/// The text of a string token, with its escapes undone.
fn unescape(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    while let Some((byte, after)) = match rest {
        [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', after @ ..] => {
            Some(((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'), after))
        }
        [b'\\', byte, after @ ..] | [byte, after @ ..] => Some((*byte, after)),
        [] => None,
    } {
        bytes.push(byte);
        rest = after;
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
