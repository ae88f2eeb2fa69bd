//! SQL's `LIKE` and `ILIKE` over a nullable column of UTF-8 strings. A thread tests one row against one pattern,
//! and a warp writes a word of that pattern's bitmap.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

#[repr(C)]
pub struct Predicate {
    start: u32,
    end: u32,
    ignore_case: u32,
    negated: u32,
}

enum Token {
    AnyRun,
    AnyCharacter,
    Byte(u8),
}

fn next_token(pattern: &[u8]) -> Option<(Token, &[u8])> {
    match pattern {
        [] => None,
        [b'%', rest @ ..] => Some((Token::AnyRun, rest)),
        [b'_', rest @ ..] => Some((Token::AnyCharacter, rest)),
        [b'\\', byte, rest @ ..] | [byte, rest @ ..] => Some((Token::Byte(*byte), rest)),
    }
}

/// What follows the first character.
fn skip_character(text: &[u8]) -> Option<&[u8]> {
    let width = text.first()?.leading_ones().max(1);
    text.get(width as usize..)
}

fn is_like(mut text: &[u8], mut pattern: &[u8], ignore_case: bool) -> bool {
    let same = |a: u8, b: u8| if ignore_case { a.eq_ignore_ascii_case(&b) } else { a == b };
    // Where to try again if the latest `%` has taken too little.
    let mut retry = None;
    loop {
        let advanced = match next_token(pattern) {
            None if text.is_empty() => return true,
            None => None,
            Some((Token::AnyRun, [])) => return true,
            Some((Token::AnyRun, rest)) => {
                retry = Some((text, rest));
                Some((text, rest))
            }
            Some((Token::AnyCharacter, rest)) => skip_character(text).map(|text| (text, rest)),
            Some((Token::Byte(byte), rest)) => {
                text.split_first().filter(|&(&first, _)| same(first, byte)).map(|(_, text)| (text, rest))
            }
        };
        (text, pattern) = match advanced {
            Some(state) => state,
            None => {
                retry = retry.and_then(|(text, pattern)| Some((skip_character(text)?, pattern)));
                let Some(state) = retry else { return false };
                state
            }
        };
    }
}

#[kernel]
pub fn like_filter(
    characters: &[u8],
    offsets: &[u32],
    validity: &[u32],
    patterns: &[u8],
    predicates: &[Predicate],
    bitmaps: &[DeviceCell<u32>],
) {
    let (row, rows) = (thread::index_2d().x as usize, offsets.len() - 1);
    let number = thread::block_idx_y() as usize;
    let predicate = &predicates[number];
    let is_selected = row < rows && (validity[row / 32] >> (row % 32)) & 1 == 1 && {
        let text = &characters[offsets[row] as usize..offsets[row + 1] as usize];
        let pattern = &patterns[predicate.start as usize..predicate.end as usize];
        is_like(text, pattern, predicate.ignore_case != 0) != (predicate.negated != 0)
    };
    let word = Warp::ballot(is_selected);
    if row < rows && row.is_multiple_of(32) {
        bitmaps[number * rows.div_ceil(32) + row / 32].store(word);
    }
}
