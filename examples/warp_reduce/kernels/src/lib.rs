//! The device side of the warp-reduction example.

use core::sync::atomic::{AtomicU64, Ordering};

use cuda_std::prelude::*;
use cuda_std::warp::{self, FULL_MASK};

/// Adds all of `values` to `total`, with one atomic addition for each warp.
#[kernel(block_dim(256))]
pub fn sum(values: &[u32], total: &AtomicU64) {
    let mine = values.iter().skip(thread::rank_in_grid()).step_by(thread::grid_size());
    let mut sum: u64 = mine.map(|value| u64::from(*value)).sum();
    for distance in [16, 8, 4, 2, 1] {
        // SAFETY: blocks hold whole warps, and every lane gets here.
        sum += unsafe { warp::warp_shuffle_xor(FULL_MASK, sum, distance, 32) }.0;
    }
    if warp::lane_id() == 0 {
        total.fetch_add(sum, Ordering::Relaxed);
    }
}
