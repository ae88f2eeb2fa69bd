//! Converts documents from UTF-8 to UTF-16, with a warp for each document.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

/// The bytes that a lane takes at a time.
const RUN: usize = 4;

#[repr(C)]
pub struct Document {
    start: u32,
    length: u32,
    destination: u32,
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// The character that starts here, if one does. A malformed one becomes U+FFFD.
fn decode(bytes: &[u8]) -> Option<char> {
    let (&lead, rest) = bytes.split_first()?;
    let (more, bits, least) = match lead {
        0x00..=0x7f => return Some(char::from(lead)),
        0x80..=0xbf => return None,
        0xc0..=0xdf => (1, lead & 0x1f, 0x80),
        0xe0..=0xef => (2, lead & 0x0f, 0x800),
        0xf0..=0xf7 => (3, lead & 0x07, 0x1_0000),
        _ => return Some(char::REPLACEMENT_CHARACTER),
    };
    let append = |code: u32, &byte: &u8| is_continuation(byte).then(|| (code << 6) | u32::from(byte & 0x3f));
    let character = rest
        .get(..more)
        .and_then(|tail| tail.iter().try_fold(u32::from(bits), append))
        .filter(|&code| code >= least)
        .and_then(char::from_u32);
    Some(character.unwrap_or(char::REPLACEMENT_CHARACTER))
}

#[kernel]
pub fn utf16_transcode(text: &[u8], documents: &[Document], units: &[DeviceCell<u16>]) {
    let lane = thread::thread_idx_x() as usize % 32;
    let Some(document) = documents.get(thread::rank_in_grid() / 32) else { return };
    let text = &text[document.start as usize..][..document.length as usize];
    let mut written = document.destination as usize;
    for first in (0..text.len()).step_by(32 * RUN) {
        let characters: [Option<char>; RUN] =
            std::array::from_fn(|k| text.get(first + lane * RUN + k..).and_then(decode));
        let count = characters.iter().flatten().map(|character| character.len_utf16() as u32).sum::<u32>();
        let end = Warp::inclusive_sum(count);
        let mut place = written + (end - count) as usize;
        for character in characters.into_iter().flatten() {
            for &unit in character.encode_utf16(&mut [0; 2]).iter() {
                units[place].store(unit);
                place += 1;
            }
        }
        written += Warp::shuffle(end, 31) as usize;
    }
}
