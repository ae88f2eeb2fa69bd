//! One round of a graph's k-core decomposition: each vertex takes the h-index of its neighbours' estimates.

use core::sync::atomic::Ordering::Relaxed;

use cuda_std::group::Warp;
use cuda_std::prelude::*;

const WARPS: usize = 8;
/// The bits of the answer that one pass over the neighbours settles.
const DIGIT: u32 = 5;

shared!(static BINS: [[u32; 32]; WARPS]);

/// A warp finds the largest `h`, up to its vertex's estimate, such that `h` neighbours have at least `h`.
#[kernel(block_dim(256))]
pub fn core_numbers(starts: &[u32], targets: &[u32], estimates: &[u32], refined: &[DeviceCell<u32>]) {
    let vertex = thread::rank_in_grid() / 32;
    let Some(&limit) = estimates.get(vertex) else { return };
    let (warp, lane) = (thread::thread_idx_x() as usize / 32, thread::thread_idx_x() % 32);
    let neighbours = &targets[starts[vertex] as usize..starts[vertex + 1] as usize];
    let bins = &BINS[warp];

    let mut known = 0;
    let mut open_bits = u32::BITS - limit.leading_zeros();
    while open_bits > 0 {
        open_bits = open_bits.saturating_sub(DIGIT);
        bins[lane as usize].store(0);
        Warp::sync();
        for &neighbour in neighbours.iter().skip(lane as usize).step_by(32) {
            if let Some(excess) = estimates[neighbour as usize].checked_sub(known) {
                // The bins run downwards, so that a prefix sum counts all that reach a threshold.
                let bin = 31 - (excess >> open_bits).min(31);
                bins[bin as usize].as_atomic().fetch_add(1, Relaxed);
            }
        }
        Warp::sync();

        let threshold = known + ((31 - lane) << open_bits);
        let reaching = Warp::inclusive_sum(bins[lane as usize].load());
        let holds = Warp::ballot(threshold <= limit.min(reaching));
        known = Warp::shuffle(threshold, holds.trailing_zeros());
    }
    if lane == 0 {
        refined[vertex].store(known);
    }
}
