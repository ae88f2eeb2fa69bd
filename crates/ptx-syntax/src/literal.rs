//! Numbers.

/// The value of a number token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    /// In two's complement.
    Integer(u64),
    /// The bits of an `f32`.
    Single(u32),
    /// The bits of an `f64`.
    Double(u64),
}

impl Literal {
    pub(crate) fn parse(text: &str) -> Option<Self> {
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
    pub fn bits(self, size: u8) -> u64 {
        match self {
            Self::Single(bits) if size == 8 => f64::from(f32::from_bits(bits)).to_bits(),
            Self::Double(bits) if size == 4 => (f64::from_bits(bits) as f32).to_bits().into(),
            Self::Single(bits) => bits.into(),
            Self::Integer(bits) | Self::Double(bits) => bits,
        }
    }
}
