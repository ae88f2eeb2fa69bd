//! Decompresses bytes from 32-way interleaved rANS streams, with a warp to a chunk and a table for each page of chunks.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const THREADS: usize = 256;
const CHUNK: usize = 4096;
const PRECISION: u32 = 11;
const SLOTS: usize = 1 << PRECISION;
/// A state below this takes another word.
const FLOOR: u32 = 1 << 16;

#[repr(C)]
pub struct Header {
    states: [u32; 32],
    start: u32,
    words: u32,
}

/// What a slot decodes to: a symbol, its frequency, and the slot's place among that symbol's.
struct Entry {
    symbol: u8,
    frequency: u32,
    place: u32,
}

impl Entry {
    fn pack(self) -> u32 {
        u32::from(self.symbol) | self.frequency << 8 | self.place << 20
    }

    fn unpack(bits: u32) -> Self {
        Self { symbol: bits as u8, frequency: bits >> 8 & 0xfff, place: bits >> 20 }
    }
}

shared!(static TABLE: [u32; SLOTS]);

/// A page's model has the first slot of each symbol.
#[kernel(block_dim(256))]
pub fn rans_decode(models: &[[u16; 256]], headers: &[Header], words: &[u16], output: &[DeviceCell<u8>]) {
    let t = thread::thread_idx_x() as usize;
    let model = &models[thread::block_idx_x() as usize];
    for slot in (t..SLOTS).step_by(THREADS) {
        let symbol = model.partition_point(|&first| usize::from(first) <= slot) - 1;
        let first = u32::from(model[symbol]);
        let end = model.get(symbol + 1).map_or(SLOTS as u32, |&next| next.into());
        TABLE[slot]
            .store(Entry { symbol: symbol as u8, frequency: end - first, place: slot as u32 - first }.pack());
    }
    thread::sync_threads();

    let (index, lane) = (thread::rank_in_grid() / 32, t % 32);
    let Some(chunk) = output.chunks(CHUNK).nth(index) else { return };
    let header = &headers[index];
    let stream = &words[header.start as usize..][..header.words as usize];
    let (mut state, mut taken) = (header.states[lane], 0);
    for row in chunk.chunks(32) {
        if let Some(byte) = row.get(lane) {
            let Entry { symbol, frequency, place } = Entry::unpack(TABLE[state as usize % SLOTS].load());
            byte.store(symbol);
            state = frequency * (state >> PRECISION) + place;
        }
        let is_hungry = state < FLOOR;
        let hungry = Warp::ballot(is_hungry);
        if is_hungry {
            let ahead = (hungry & ((1 << lane) - 1)).count_ones() as usize;
            state = state << 16 | u32::from(stream[taken + ahead]);
        }
        taken += hungry.count_ones() as usize;
    }
}
