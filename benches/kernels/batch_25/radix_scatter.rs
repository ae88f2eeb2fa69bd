//! The scatter pass of a radix sort: ranks a tile of pairs stably by eight bits of the key, and writes them in runs.

use core::array;

use bytemuck::{Pod, Zeroable};
use cuda_std::group::{Block, Warp};
use cuda_std::prelude::*;

const BITS: u32 = 8;
const DIGITS: usize = 1 << BITS;
const THREADS: usize = DIGITS;
const WARPS: usize = THREADS / 32;
const EACH: usize = 8;
const TILE: usize = THREADS * EACH;

#[repr(C, align(8))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Pair {
    key: u32,
    value: u32,
}

impl Pair {
    /// Fills up the last tile, and sorts after all else.
    const PADDING: Self = Self { key: u32::MAX, value: 0 };

    fn digit(self, shift: u32) -> usize {
        (self.key >> shift) as usize % DIGITS
    }
}

shared! {
    static COUNTS: [[u32; DIGITS]; WARPS];
    static MOVES: [u32; DIGITS];
    static SORTED: [Pair; TILE];
}

/// The lanes that have the same digit as this one.
fn peers(digit: usize) -> u32 {
    (0..BITS).fold(u32::MAX, |same, bit| {
        let is_set = digit >> bit & 1 == 1;
        let votes = Warp::ballot(is_set);
        same & if is_set { votes } else { !votes }
    })
}

/// `offsets` says where in the output each tile's run of each digit starts.
#[kernel(block_dim(256))]
pub fn radix_scatter(input: &[Pair], offsets: &[[u32; DIGITS]], output: &[DeviceCell<Pair>], shift: u32) {
    let (t, block) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize);
    let (warp, lane) = (t / 32, t % 32);
    let tile = &input[block * TILE..input.len().min((block + 1) * TILE)];
    let pairs: [Pair; EACH] =
        array::from_fn(|k| tile.get((warp * EACH + k) * 32 + lane).copied().unwrap_or(Pair::PADDING));
    for counts in COUNTS.iter() {
        counts[t].store(0);
    }
    thread::sync_threads();

    let ranks = pairs.map(|pair| {
        let digit = pair.digit(shift);
        let (same, count) = (peers(digit), &COUNTS[warp][digit]);
        let (earlier, below) = (count.load(), (same & ((1 << lane) - 1)).count_ones());
        Warp::sync();
        if below == 0 {
            count.store(earlier + same.count_ones());
        }
        Warp::sync();
        earlier + below
    });
    thread::sync_threads();

    // Each thread turns one digit's counts into places in the tile.
    let counts: [u32; WARPS] = array::from_fn(|w| COUNTS[w][t].load());
    let mut place = Block::exclusive_sum(counts.iter().sum::<u32>());
    MOVES[t].store(offsets[block][t].wrapping_sub(place));
    for (row, count) in COUNTS.iter().zip(counts) {
        row[t].store(place);
        place += count;
    }
    thread::sync_threads();

    for (pair, rank) in pairs.into_iter().zip(ranks) {
        SORTED[(COUNTS[warp][pair.digit(shift)].load() + rank) as usize].store(pair);
    }
    thread::sync_threads();

    for i in (t..tile.len()).step_by(THREADS) {
        let pair = SORTED[i].load();
        output[MOVES[pair.digit(shift)].load().wrapping_add(i as u32) as usize].store(pair);
    }
}
