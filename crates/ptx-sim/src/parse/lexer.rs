//! PTX text as a stream of tokens.

use crate::error::Error;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    /// A name or an opcode with its modifiers: `%tid.x`, `ld.global.L2::128B.u32`.
    Word(&'a str),
    /// `.reg`, `.u32`: one dotted name.
    Directive(&'a str),
    Number(&'a str),
    /// What stands between double quotes.
    Text(&'a str),
    Mark(u8),
    End,
}

impl std::fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Word(text) | Self::Number(text) => write!(f, "`{text}`"),
            Self::Directive(name) => write!(f, "`.{name}`"),
            Self::Text(_) => f.write_str("a string"),
            Self::Mark(mark) => write!(f, "`{}`", mark.escape_ascii()),
            Self::End => f.write_str("the end of the text"),
        }
    }
}

pub(crate) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// The next token, and the line that it is on.
    pub(crate) next: Token<'a>,
    pub(crate) line: u32,
}

fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$')
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
        let mut lexer = Self { text, at: 0, next: Token::End, line: 1 };
        lexer.advance();
        lexer
    }

    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    fn skip_blank(&mut self) {
        loop {
            let closer = match (self.peek(0), self.peek(1)) {
                (b'/', b'/') => "\n",
                (b'/', b'*') => "*/",
                (byte, _) if byte.is_ascii_whitespace() => {
                    self.line += u32::from(byte == b'\n');
                    self.at += 1;
                    continue;
                }
                _ => return,
            };
            let rest = &self.text[self.at + 2..];
            let comment = rest.find(closer).map_or(rest, |end| &rest[..end + closer.len()]);
            self.line += comment.bytes().filter(|&byte| byte == b'\n').count() as u32;
            self.at += 2 + comment.len();
        }
    }

    fn skip_while(&mut self, keep: impl Fn(u8) -> bool) {
        while keep(self.peek(0)) {
            self.at += 1;
        }
    }

    /// Returns the next token and moves past it.
    pub(crate) fn advance(&mut self) -> Token<'a> {
        self.skip_blank();
        let (start, first) = (self.at, self.peek(0));
        let Some(character) = self.text[start..].chars().next() else {
            return std::mem::replace(&mut self.next, Token::End);
        };
        self.at += character.len_utf8();
        let token = match first {
            b'.' if is_name(self.peek(0)) => {
                self.skip_while(is_name);
                Token::Directive(&self.text[start + 1..self.at])
            }
            b'0'..=b'9' => {
                self.skip_while(|byte| is_name(byte) || byte == b'.');
                let so_far = &self.text[start..self.at];
                let decimal = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
                if matches!(self.peek(0), b'+' | b'-') && so_far.strip_suffix(['e', 'E']).is_some_and(decimal)
                {
                    self.at += 1;
                    self.skip_while(is_name);
                }
                Token::Number(&self.text[start..self.at])
            }
            b'"' => {
                while self.at < self.text.len() && self.peek(0) != b'"' {
                    self.at += 1 + usize::from(self.peek(0) == b'\\' && self.peek(1) != 0);
                }
                let text = &self.text[start + 1..self.at];
                self.at = self.text.len().min(self.at + 1);
                Token::Text(text)
            }
            _ if is_name(first) || first == b'%' => {
                self.skip_while(|byte| is_name(byte) || byte == b'.');
                while self.peek(0) == b':' && self.peek(1) == b':' {
                    self.at += 2;
                    self.skip_while(|byte| is_name(byte) || byte == b'.');
                }
                Token::Word(&self.text[start..self.at])
            }
            _ => Token::Mark(first),
        };
        std::mem::replace(&mut self.next, token)
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Error {
        Error::Syntax { line: self.line, message: message.into() }
    }

    pub(crate) fn unexpected(&self, wanted: &str) -> Error {
        self.error(format!("expected {wanted}, found {}", self.next))
    }

    pub(crate) fn eat(&mut self, mark: u8) -> bool {
        let found = self.next == Token::Mark(mark);
        if found {
            self.advance();
        }
        found
    }

    pub(crate) fn expect(&mut self, mark: u8) -> Result<(), Error> {
        if self.eat(mark) { Ok(()) } else { Err(self.unexpected(&Token::Mark(mark).to_string())) }
    }

    pub(crate) fn word(&mut self) -> Result<&'a str, Error> {
        let Token::Word(word) = self.next else { return Err(self.unexpected("a name")) };
        self.advance();
        Ok(word)
    }

    /// A number, perhaps negated.
    pub(crate) fn literal(&mut self) -> Result<Literal, Error> {
        let negative = self.eat(b'-');
        let literal = if let Token::Number(text) = self.next { Literal::parse(text) } else { None };
        let literal = literal.ok_or_else(|| self.unexpected("a number"))?;
        self.advance();
        Ok(match literal {
            Literal::Integer(value) if negative => Literal::Integer(value.wrapping_neg()),
            Literal::Single(bits) if negative => Literal::Single(bits ^ (1 << 31)),
            Literal::Double(bits) if negative => Literal::Double(bits ^ (1 << 63)),
            literal => literal,
        })
    }

    pub(crate) fn integer(&mut self) -> Result<u64, Error> {
        match self.literal()? {
            Literal::Integer(value) => Ok(value),
            _ => Err(self.error("expected an integer, found a float")),
        }
    }

    pub(crate) fn small(&mut self) -> Result<u32, Error> {
        u32::try_from(self.integer()?).map_err(|_| self.error("this number is out of range"))
    }

    /// Any `+N` and `-N` that follow a name, summed.
    pub(crate) fn offset(&mut self) -> Result<u64, Error> {
        let mut sum = 0u64;
        while self.eat(b'+') || self.next == Token::Mark(b'-') {
            sum = sum.wrapping_add(self.integer()?);
        }
        Ok(sum)
    }

    /// Moves past the next `mark`.
    pub(crate) fn skip_past(&mut self, mark: u8) -> Result<(), Error> {
        while self.next != Token::Mark(mark) && self.next != Token::End {
            self.advance();
        }
        self.expect(mark)
    }

    /// Items separated by commas, up to and past `closer`.
    pub(crate) fn list<T>(
        &mut self,
        closer: u8,
        mut item: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        while !self.eat(closer) {
            if !items.is_empty() {
                self.expect(b',')?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Literal {
    Integer(u64),
    Single(u32),
    Double(u64),
}

impl Literal {
    fn parse(text: &str) -> Option<Self> {
        let integer = |digits: &str, radix| u64::from_str_radix(digits.trim_end_matches('U'), radix).ok();
        match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => integer(&text[2..], 16).map(Self::Integer),
            [b'0', b'b' | b'B', ..] => integer(&text[2..], 2).map(Self::Integer),
            [b'0', b'f' | b'F', ..] => u32::from_str_radix(&text[2..], 16).ok().map(Self::Single),
            [b'0', b'd' | b'D', ..] => integer(&text[2..], 16).map(Self::Double),
            _ if text.contains(['.', 'e', 'E']) => {
                text.parse::<f64>().ok().map(|x| Self::Double(x.to_bits()))
            }
            [b'0', ..] => integer(text, 8).map(Self::Integer),
            _ => integer(text, 10).map(Self::Integer),
        }
    }

    /// The bits of this literal as an operand of `size` bytes.
    pub(crate) fn bits(self, size: u8) -> u64 {
        match self {
            Self::Single(bits) if size == 8 => f64::from(f32::from_bits(bits)).to_bits(),
            Self::Double(bits) if size == 4 => (f64::from_bits(bits) as f32).to_bits().into(),
            Self::Single(bits) => bits.into(),
            Self::Integer(bits) | Self::Double(bits) => bits,
        }
    }
}

/// The text of a string token, with its escapes undone.
pub(crate) fn unescape(text: &str) -> String {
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
