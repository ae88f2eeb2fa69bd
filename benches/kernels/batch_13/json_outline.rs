//! Counts the fields, strings and nesting of each record of a JSON Lines file, a warp to a record.

use cuda_std::bytemuck::{Pod, Zeroable};
use cuda_std::group::Warp;
use cuda_std::prelude::*;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Outline {
    fields: u32,
    strings: u32,
    deepest: i32,
    is_balanced: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Open,
    Close,
    Colon,
    Other,
}

impl From<u8> for Token {
    fn from(byte: u8) -> Self {
        match byte {
            b'{' | b'[' => Self::Open,
            b'}' | b']' => Self::Close,
            b':' => Self::Colon,
            _ => Self::Other,
        }
    }
}

#[kernel]
pub fn json_outline(text: &[u8], starts: &[u32], outlines: &[DeviceCell<Outline>]) {
    let (record, lane) = (thread::rank_in_grid() / 32, thread::thread_idx_x() % 32);
    let Some(outline) = outlines.get(record) else { return };
    let line = &text[starts[record] as usize..starts[record + 1] as usize];
    let below = (1u32 << lane) - 1;

    let (mut fields, mut quotes_seen, mut depth, mut deepest) = (0, 0, 0, 0);
    let (mut escape_pending, mut underflows) = (false, false);
    for piece in line.chunks(32) {
        let byte = piece.get(lane as usize).copied().unwrap_or(b' ');

        // A byte is escaped if an odd number of backslashes lead up to it.
        let run = match (!Warp::ballot(byte == b'\\') & below).checked_ilog2() {
            Some(last_other) => lane - 1 - last_other,
            None => lane + u32::from(escape_pending),
        };
        let is_escaped = run % 2 == 1;
        escape_pending = Warp::ballot(byte == b'\\' && !is_escaped) >> 31 == 1;

        let quotes = Warp::ballot(byte == b'"' && !is_escaped);
        let in_string = (quotes_seen + (quotes & below).count_ones()) % 2 == 1;
        quotes_seen += quotes.count_ones();

        let token = if in_string { Token::Other } else { Token::from(byte) };
        let (opens, closes) = (Warp::ballot(token == Token::Open), Warp::ballot(token == Token::Close));
        let change = |lanes: u32| (opens & lanes).count_ones() as i32 - (closes & lanes).count_ones() as i32;
        let level = depth + change(below);
        match token {
            Token::Open => deepest = deepest.max(level + 1),
            Token::Close => underflows |= level <= 0,
            Token::Colon if level == 1 => fields += 1,
            _ => {}
        }
        depth += change(u32::MAX);
    }

    let is_balanced = !Warp::any(underflows) && depth == 0 && quotes_seen % 2 == 0;
    let (fields, deepest) = (Warp::sum(fields), Warp::max(deepest));
    if lane == 0 {
        outline.store(Outline { fields, strings: quotes_seen / 2, deepest, is_balanced: is_balanced.into() });
    }
}
