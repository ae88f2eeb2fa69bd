//! Validates the account numbers in a file of payments as their payers typed them, a thread to each.

use cuda_std::prelude::*;

/// Each country, with the length of its numbers and whether letters may follow the check digits.
const COUNTRIES: [([u8; 2], usize, bool); 12] = [
    (*b"AT", 20, false),
    (*b"BE", 16, false),
    (*b"CH", 21, true),
    (*b"DE", 22, false),
    (*b"ES", 24, false),
    (*b"FR", 27, true),
    (*b"GB", 22, true),
    (*b"IT", 27, true),
    (*b"NL", 18, true),
    (*b"NO", 15, false),
    (*b"PL", 28, false),
    (*b"SE", 24, false),
];

enum Fault {
    Length = 1,
    Country,
    Character,
    Checksum,
}

/// Appends a digit, or a letter as two digits, to a number modulo 97.
fn append(remainder: u32, symbol: u8) -> Result<u32, Fault> {
    match symbol {
        b'0'..=b'9' => Ok((remainder * 10 + u32::from(symbol - b'0')) % 97),
        b'A'..=b'Z' => Ok((remainder * 100 + u32::from(symbol - b'A') + 10) % 97),
        _ => Err(Fault::Character),
    }
}

/// Gives the place of a valid number's country in the table.
fn validate(text: &[u8]) -> Result<usize, Fault> {
    let mut symbols = text.iter().filter(|byte| !matches!(byte, b' ' | b'-')).map(u8::to_ascii_uppercase);
    let mut head = [0; 4];
    for symbol in &mut head {
        *symbol = symbols.next().ok_or(Fault::Length)?;
    }
    let country =
        COUNTRIES.iter().position(|(code, ..)| *code == [head[0], head[1]]).ok_or(Fault::Country)?;
    let (_, expected, has_letters) = COUNTRIES[country];

    let (mut remainder, mut length) = (0, head.len());
    for symbol in symbols {
        if !has_letters && !symbol.is_ascii_digit() {
            return Err(Fault::Character);
        }
        remainder = append(remainder, symbol)?;
        length += 1;
    }
    if length != expected {
        return Err(Fault::Length);
    }
    match head.into_iter().try_fold(remainder, append)? {
        1 => Ok(country),
        _ => Err(Fault::Checksum),
    }
}

#[kernel]
pub fn iban_checks(text: &[u8], starts: &[u32], mut verdicts: OutSlice<i32>) {
    if let Some((i, verdict)) = verdicts.get_mut() {
        *verdict = match validate(&text[starts[i] as usize..starts[i + 1] as usize]) {
            Ok(country) => country as i32,
            Err(fault) => -(fault as i32),
        };
    }
}
