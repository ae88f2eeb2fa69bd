//! Fast simplified successive cancellation of a polar code of 1,024 bits. A warp takes one frame, and follows a schedule
//! that walks the code's pruned tree.

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const LENGTH: usize = 1024;
const WARPS: usize = 4;

// The log-likelihood ratios of the current node of each size start at that size.
shared!(static RATIOS: [[i16; 2 * LENGTH]; WARPS]);
shared!(static BITS: [[u8; LENGTH]; WARPS]);

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Operation {
    /// Works out the ratios of the left child.
    Left,
    /// Works out those of the right child, given the left one's bits.
    Right,
    /// Joins the children's bits.
    Combine,
    Frozen,
    Information,
    Repetition,
    Parity,
}

#[derive(Clone, Copy)]
#[repr(C, align(4))]
pub struct Step {
    operation: Operation,
    /// The node has `2^level` bits, from `offset` on.
    level: u8,
    offset: u16,
}

fn min_sum(a: i16, b: i16) -> i16 {
    let magnitude = a.abs().min(b.abs());
    if (a < 0) == (b < 0) { magnitude } else { -magnitude }
}

/// The ratios are of five bits. Each lane writes one word of its frame's codeword.
#[kernel(block_dim(128))]
pub fn polar_decode(received: &[[i8; LENGTH]], schedule: &[Step], mut codewords: OutSlice<u32>) {
    let Some((i, word)) = codewords.get_mut() else { return };
    let (warp, lane) = (thread::thread_idx_x() as usize / 32, thread::thread_idx_x() as usize % 32);
    let (ratios, codeword) = (&RATIOS[warp], &BITS[warp]);
    let mine = |count: usize| (lane..count).step_by(32);
    let frame = &received[i / 32];
    for k in mine(LENGTH) {
        ratios[LENGTH + k].store(frame[k].into());
    }
    Warp::sync();

    for step in schedule {
        let size = 1 << step.level;
        let half = size / 2;
        let (node, child) = (&ratios[size..2 * size], &ratios[half..size]);
        let bits = &codeword[usize::from(step.offset)..][..size];
        match step.operation {
            Operation::Left => {
                for k in mine(half) {
                    child[k].store(min_sum(node[k].load(), node[half + k].load()));
                }
            }
            Operation::Right => {
                for k in mine(half) {
                    let (a, b) = (node[k].load(), node[half + k].load());
                    child[k].store(if bits[k].load() == 0 { b + a } else { b - a });
                }
            }
            Operation::Combine => {
                mine(half).for_each(|k| bits[k].store(bits[k].load() ^ bits[half + k].load()))
            }
            Operation::Frozen => mine(size).for_each(|k| bits[k].store(0)),
            Operation::Information => mine(size).for_each(|k| bits[k].store(u8::from(node[k].load() < 0))),
            Operation::Repetition => {
                let total = Warp::sum(mine(size).map(|k| i32::from(node[k].load())).sum::<i32>());
                mine(size).for_each(|k| bits[k].store(u8::from(total < 0)));
            }
            Operation::Parity => {
                let (mut odd, mut weakest) = (false, u32::MAX);
                for k in mine(size) {
                    let ratio = node[k].load();
                    bits[k].store(u8::from(ratio < 0));
                    odd ^= ratio < 0;
                    weakest = weakest.min(u32::from(ratio.unsigned_abs()) << 16 | k as u32);
                }
                let weakest = (Warp::min(weakest) & 0xffff) as usize;
                if Warp::ballot(odd).count_ones() % 2 == 1 && weakest % 32 == lane {
                    bits[weakest].store(bits[weakest].load() ^ 1);
                }
            }
        }
        Warp::sync();
    }

    for (index, bits) in codeword.chunks_exact(32).enumerate() {
        let packed = Warp::ballot(bits[lane].load() != 0);
        if index == lane {
            *word = packed;
        }
    }
}
