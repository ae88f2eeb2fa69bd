//! Exact SHAP values of a tree ensemble. A warp explains one row. The trees' paths from root to leaf are packed into bins
//! of 32 conditions, and each lane follows one condition.

use cuda_std::atomic::Ordering::Relaxed;
use cuda_std::group::Warp;
use cuda_std::prelude::*;

const FEATURES: usize = 64;
const WARPS: usize = 4;

/// All that a path asks of one feature. A path's first element stands for the root, and asks nothing.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Condition {
    low: f32,
    high: f32,
    /// The share of the training rows that meet it.
    cover: f32,
    leaf: f32,
    feature: u32,
    /// Its place in its path.
    rank: u8,
    /// The last place in its path.
    depth: u8,
    takes_missing: u16,
}

impl Condition {
    fn admits(&self, value: f32) -> bool {
        if value.is_nan() { self.takes_missing != 0 } else { (self.low..self.high).contains(&value) }
    }
}

shared!(static SHARES: [[f32; FEATURES]; WARPS]);

#[kernel(block_dim(128))]
pub fn tree_shap(rows: &[[f32; FEATURES]], bins: &[[Condition; 32]], values: &[DeviceCell<f32>]) {
    let (warp, lane) = (thread::thread_idx_x() as usize / 32, thread::thread_idx_x() as usize % 32);
    let index = thread::block_idx_x() as usize * WARPS + warp;
    let Some(row) = rows.get(index) else { return };
    let shares = &SHARES[warp];
    for share in shares.iter().skip(lane).step_by(32) {
        share.store(0.0);
    }
    Warp::sync();

    for bin in bins {
        let condition = bin[lane];
        let (rank, depth) = (u32::from(condition.rank), u32::from(condition.depth));
        let root = lane as u32 - rank;
        let deepest = Warp::max(depth);
        let is_met = condition.admits(row[condition.feature as usize]);
        let met = if is_met { 1.0 } else { 0.0 };

        // The weight of the subsets with `rank` features, as the path grows.
        let mut weight = if rank == 0 { 1.0f32 } else { 0.0 };
        for step in 1..=deepest {
            let [cover, met] = Warp::shuffle([condition.cover, met], root + step.min(depth));
            let smaller = Warp::shuffle_up(weight, 1);
            if step <= depth {
                let without = weight * cover * step.saturating_sub(rank) as f32;
                weight = (without + met * smaller * rank as f32) / (step + 1) as f32;
            }
        }

        // Each lane takes its own feature out again.
        let mut carried = Warp::shuffle(weight, root + depth);
        let mut total = 0.0;
        for size in (0..deepest).rev() {
            let weight = Warp::shuffle(weight, root + size.min(depth));
            if size < depth {
                let absent = (depth - size) as f32 * condition.cover;
                if is_met {
                    let part = carried / (size + 1) as f32;
                    total += part;
                    carried = weight - part * absent;
                } else {
                    total += weight / absent;
                }
            }
        }
        if rank > 0 {
            let share = total * (depth + 1) as f32 * (met - condition.cover) * condition.leaf;
            shares[condition.feature as usize].as_atomic().fetch_add(share, Relaxed);
        }
    }

    Warp::sync();
    for feature in (lane..FEATURES).step_by(32) {
        values[index * FEATURES + feature].store(shares[feature].load());
    }
}
