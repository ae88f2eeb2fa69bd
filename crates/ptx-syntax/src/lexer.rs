//! PTX text as a stream of tokens.

use crate::{Literal, Span};

/// Text that is not what it should be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The line of the text, from 1.
    pub line: u32,
    /// What is wrong there.
    pub message: String,
}

/// A piece of PTX, without blanks and comments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    /// A name or an opcode with its modifiers: `%tid.x`, `ld.global.L2::128B.u32`.
    Word(&'a str),
    /// `.reg`, `.u32`: one dotted name.
    Directive(&'a str),
    /// A number as it is written, without a sign.
    Number(&'a str),
    /// What stands between double quotes.
    Text(&'a str),
    /// Any other character, by its first byte.
    Mark(u8),
    /// There is no more.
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

/// A place in a text, or in a part of it, and the token there.
#[derive(Clone, Debug)]
pub struct Lexer<'a> {
    /// The whole text up to the end of this part, so that spans are the whole text's.
    text: &'a str,
    /// Where the next token ends.
    at: usize,
    /// The next token.
    pub next: Token<'a>,
    /// The line that it is on.
    pub line: u32,
    /// Where it starts.
    pub(crate) start: usize,
    /// Where the token before it ends.
    pub(crate) passed: usize,
}

/// Whether `letter` can be part of an identifier.
pub fn is_name_char(letter: char) -> bool {
    u8::try_from(letter).is_ok_and(is_name)
}

/// For each byte, whether it is among `members`.
const fn set_of(mut members: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [first, rest @ ..] = members {
        (set[*first as usize], members) = (true, rest);
    }
    set
}

fn is_name(byte: u8) -> bool {
    const NAME: &[bool; 256] = &set_of(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_$");
    NAME[usize::from(byte)]
}

/// Whether [`Lexer::until`] must look at a byte, whichever mark it seeks.
fn is_notable(byte: u8) -> bool {
    const NOTABLE: &[bool; 256] = &set_of(b"\n\"/({");
    NOTABLE[usize::from(byte)]
}

impl<'a> Lexer<'a> {
    /// The start of `text`, which may have a byte order mark and may end in NULs.
    pub fn new(text: &'a str) -> Self {
        let start = text.len() - text.trim_start_matches('\u{feff}').len();
        Self::starting(text.trim_end_matches('\0'), start, 1)
    }

    fn starting(text: &'a str, at: usize, line: u32) -> Self {
        let mut lexer = Self { text, at, next: Token::End, line, start: at, passed: at };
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
        self.at += self.text.as_bytes()[self.at..].iter().take_while(|&&byte| keep(byte)).count();
    }

    /// Moves past a string whose first quote has been passed, and returns what it holds.
    fn string(&mut self) -> &'a str {
        let start = self.at;
        while self.at < self.text.len() && self.peek(0) != b'"' {
            self.at += 1 + usize::from(self.peek(0) == b'\\' && self.peek(1) != 0);
        }
        let text = &self.text[start..self.at];
        self.at = self.text.len().min(self.at + 1);
        text
    }

    /// Returns the next token and moves past it.
    pub fn advance(&mut self) -> Token<'a> {
        self.passed = self.at;
        self.skip_blank();
        self.start = self.at;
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
            b'"' => Token::Text(self.string()),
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

    /// Moves past the next `mark`, or to the end, and returns the part before it. A closing bracket is the one that
    /// has no opening one in that part. This is much quicker than going token by token.
    pub(crate) fn until(&mut self, mark: u8) -> Self {
        let opener = match mark {
            b')' => Some(b'('),
            b'}' => Some(b'{'),
            _ => None,
        };
        let (bytes, start, line, mut depth) = (self.text.as_bytes(), self.start, self.line, 0usize);
        self.at = start;
        loop {
            self.skip_while(|byte| !is_notable(byte) && byte != mark);
            let Some(&byte) = bytes.get(self.at).filter(|&&byte| byte != mark || depth > 0) else { break };
            if byte == b'/' && matches!(self.peek(1), b'/' | b'*') {
                self.skip_blank();
                continue;
            }
            self.at += 1;
            match (byte, opener) {
                (b'\n', _) => self.line += 1,
                (b'"', _) => drop(self.string()),
                (_, Some(opener)) if byte == opener => depth += 1,
                _ if byte == mark => depth -= 1,
                _ => {}
            }
        }
        let part = Self::starting(&self.text[..self.at], start, line);
        self.at = bytes.len().min(self.at + 1);
        self.advance();
        part
    }

    /// Moves past what is left of this line.
    pub(crate) fn skip_line(&mut self, line: u32) {
        while self.line == line && self.next != Token::End {
            self.advance();
        }
    }

    /// Each token that is left, with its span.
    pub fn tokens(mut self) -> impl Iterator<Item = (Span, Token<'a>)> {
        std::iter::from_fn(move || (self.next != Token::End).then(|| (self.start..self.at, self.advance())))
    }

    /// Each [`Token::Word`] that is left.
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        self.tokens().filter_map(|(_, token)| if let Token::Word(word) = token { Some(word) } else { None })
    }

    /// An error at the next token.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error { line: self.line, message: message.into() }
    }

    /// The error that the next token is not what was `wanted`.
    pub fn unexpected(&self, wanted: &str) -> Error {
        self.error(format!("expected {wanted}, found {}", self.next))
    }

    /// Moves past `mark` if it is next, and returns whether it was.
    pub fn eat(&mut self, mark: u8) -> bool {
        let found = self.next == Token::Mark(mark);
        if found {
            self.advance();
        }
        found
    }

    /// Moves past `mark`, which must be next.
    pub fn expect(&mut self, mark: u8) -> Result<(), Error> {
        if self.eat(mark) { Ok(()) } else { Err(self.unexpected(&Token::Mark(mark).to_string())) }
    }

    /// A name.
    pub fn word(&mut self) -> Result<&'a str, Error> {
        let Token::Word(word) = self.next else { return Err(self.unexpected("a name")) };
        self.advance();
        Ok(word)
    }

    /// A number, perhaps negated.
    pub fn literal(&mut self) -> Result<Literal, Error> {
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

    /// An integer, perhaps negated.
    pub fn integer(&mut self) -> Result<u64, Error> {
        match self.literal()? {
            Literal::Integer(value) => Ok(value),
            _ => Err(self.error("expected an integer, found a float")),
        }
    }

    /// An integer of 32 bits.
    pub fn small(&mut self) -> Result<u32, Error> {
        u32::try_from(self.integer()?).map_err(|_| self.error("this number is out of range"))
    }

    /// Any `+N` and `-N` that follow a name, summed.
    pub fn offset(&mut self) -> Result<u64, Error> {
        let mut sum = 0u64;
        while self.eat(b'+') || self.next == Token::Mark(b'-') {
            sum = sum.wrapping_add(self.integer()?);
        }
        Ok(sum)
    }

    /// Moves past the next `mark`.
    pub fn skip_past(&mut self, mark: u8) -> Result<(), Error> {
        while self.next != Token::Mark(mark) && self.next != Token::End {
            self.advance();
        }
        self.expect(mark)
    }

    /// Items separated by commas, up to and past `closer`.
    pub fn list<T>(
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
