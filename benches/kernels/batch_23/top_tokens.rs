//! The `k` likeliest tokens of each row of a language model's logits, by radix selection. A block takes a row.

use cuda_std::atomic::Ordering::Relaxed;
use cuda_std::group::Block;
use cuda_std::lowp::Bf16;
use cuda_std::prelude::*;

const THREADS: usize = 256;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Logits([Bf16; 8]);

impl Logits {
    /// Integers in the same order as the logits.
    fn keys(self) -> [u16; 8] {
        self.0.map(Bf16::to_bits).map(|bits| if bits & 0x8000 == 0 { bits | 0x8000 } else { !bits })
    }
}

shared!(static COUNTS: [u32; THREADS]);
shared!(static CHOICE: [u32; 2]);

/// The `rank`th greatest of the digits that `digit` gives, and its rank among its equals.
fn select(row: &[Logits], rank: u32, digit: impl Fn(u16) -> Option<u8>) -> (u8, u32) {
    let t = thread::thread_idx_x() as usize;
    COUNTS[t].store(0);
    thread::sync_threads();
    for logits in row.iter().skip(t).step_by(THREADS) {
        for digit in logits.keys().into_iter().filter_map(&digit) {
            COUNTS[usize::from(digit)].as_atomic().fetch_add(1, Relaxed);
        }
    }
    thread::sync_threads();
    let bin = THREADS - 1 - t;
    let count = COUNTS[bin].load();
    let greater = Block::exclusive_sum(count);
    if greater < rank && rank <= greater + count {
        CHOICE.store([bin as u32, rank - greater]);
    }
    thread::sync_threads();
    let [bin, rank] = CHOICE.load();
    (bin as u8, rank)
}

#[kernel(block_dim(256))]
pub fn top_tokens(logits: &[Logits], tokens: &[DeviceCell<u32>], vocabulary: usize, k: usize) {
    let (t, sequence) = (thread::thread_idx_x() as usize, thread::block_idx_x() as usize);
    let width = vocabulary / 8;
    let row = &logits[sequence * width..][..width];
    let (high, rank) = select(row, k as u32, |key| Some((key >> 8) as u8));
    let (low, ties) = select(row, rank, |key| (key >> 8 == u16::from(high)).then_some(key as u8));
    let threshold = u16::from_be_bytes([high, low]);

    // The tokens above the threshold come first, then the earliest of those at it.
    let (winners, tied) = tokens[sequence * k..][..k].split_at(k - ties as usize);
    let share = width.div_ceil(THREADS);
    let mine = || {
        let groups = row.iter().enumerate().skip(t * share).take(share);
        groups.flat_map(|(i, logits)| (8 * i as u32..).zip(logits.keys()))
    };
    let (above, equal) = mine().fold((0, 0), |(above, equal), (_, key)| {
        (above + u32::from(key > threshold), equal + u32::from(key == threshold))
    });
    let mut next_winner = Block::exclusive_sum(above) as usize;
    let mut next_tied = Block::exclusive_sum(equal) as usize;
    if above + equal == 0 {
        return;
    }
    for (token, key) in mine() {
        if key > threshold {
            winners[next_winner].store(token);
            next_winner += 1;
        } else if key == threshold && next_tied < tied.len() {
            tied[next_tied].store(token);
            next_tied += 1;
        }
    }
}
