//! Expands a column of strings that FSST compressed. A code stands for a symbol of up to eight bytes, or says that the next
//! byte stands for itself. A warp takes a page, 32 codes at a time.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const ESCAPE: u8 = 255;
const LANES: usize = 32;

shared!(static SYMBOLS: [u64; 256]);
shared!(static LENGTHS: [u8; 256]);

#[repr(C)]
pub struct Page {
    first_code: u32,
    codes: u32,
    first_byte: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Symbol(u8),
    Literal(u8),
    Escape,
    End,
}

impl Token {
    /// Its bytes, and how many of them count.
    fn expansion(self) -> (u64, u32) {
        match self {
            Self::Symbol(code) => {
                (SYMBOLS[usize::from(code)].load(), LENGTHS[usize::from(code)].load().into())
            }
            Self::Literal(byte) => (byte.into(), 1),
            Self::Escape | Self::End => (0, 0),
        }
    }
}

#[kernel(block_dim(256))]
pub fn fsst_strings(symbols: &[u64], lengths: &[u8], pages: &[Page], codes: &[u8], text: &[DeviceCell<u8>]) {
    let t = thread::thread_idx_x() as usize;
    SYMBOLS[t].store(symbols[t]);
    LENGTHS[t].store(lengths[t]);
    thread::sync_threads();

    let Some(page) = pages.get(thread::rank_in_grid() / LANES) else { return };
    let lane = t % LANES;
    let mut written = page.first_byte as usize;
    let mut ends_in_escape = false;
    for chunk in codes[page.first_code as usize..][..page.codes as usize].chunks(LANES) {
        let code = chunk.get(lane).copied();
        // A byte is a literal if the run of escape codes just before it is odd.
        let escapes = Warp::ballot(code == Some(ESCAPE));
        let run = escapes.unbounded_shl((LANES - lane) as u32).leading_ones() as usize;
        let is_literal = (run % 2 == 1) != (run == lane && ends_in_escape);
        let token = match code {
            None => Token::End,
            Some(byte) if is_literal => Token::Literal(byte),
            Some(ESCAPE) => Token::Escape,
            Some(code) => Token::Symbol(code),
        };
        ends_in_escape = Warp::ballot(token == Token::Escape) >> 31 == 1;

        let (bytes, length) = token.expansion();
        let end = Warp::inclusive_sum(length);
        let place = &text[written + (end - length) as usize..][..length as usize];
        for (cell, byte) in place.iter().zip(bytes.to_le_bytes()) {
            cell.store(byte);
        }
        written += Warp::shuffle(end, 31) as usize;
    }
}
