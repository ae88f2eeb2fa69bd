//! The matrix profile of a time series: each window's squared, normalised distance to the most similar other
//! window. A block takes a tile of the distance matrix, and a thread follows one diagonal through it.

use std::sync::atomic::Ordering::Relaxed;

use cuda_std::bytemuck::{Pod, Zeroable};
use cuda_std::group::Warp;
use cuda_std::prelude::*;

const TILE: usize = 256;
/// Distances are never negative, so their bits order as they do.
const FAR: u32 = u32::MAX;

/// The terms by which a covariance moves on from a window to the next, and one over the window's norm.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Terms {
    df: f64,
    dg: f64,
    inverse_norm: f64,
}

shared! {
    static ROWS: [Terms; TILE];
    static COLUMNS: [Terms; 2 * TILE];
    static ROW_BEST: [u32; TILE];
    static COLUMN_BEST: [u32; 2 * TILE];
}

#[kernel(block_dim(256))]
pub fn matrix_profile(
    series: &[f64],
    means: &[f64],
    terms: &[Terms],
    profile: &[DeviceCell<u32>],
    window: usize,
    exclusion: usize,
) {
    let t = thread::thread_idx_x() as usize;
    let first_row = thread::block_idx_y() as usize * TILE;
    let first_column = first_row + exclusion + thread::block_idx_x() as usize * TILE;
    if first_column >= terms.len() {
        return;
    }
    let terms_at = |i: usize| terms.get(i).copied().unwrap_or_default();
    ROWS[t].store(terms_at(first_row + t));
    ROW_BEST[t].store(FAR);
    for k in [t, t + TILE] {
        COLUMNS[k].store(terms_at(first_column + k));
        COLUMN_BEST[k].store(FAR);
    }
    thread::sync_threads();

    let centred = |i: usize| series[i..i + window].iter().map(move |x| x - means[i]);
    let start = first_column + t;
    let mut covariance: f64 = if start < terms.len() {
        centred(first_row).zip(centred(start)).map(|(a, b)| a * b).sum()
    } else {
        0.0
    };
    for step in 0..TILE {
        let (row, column) = (ROWS[step].load(), COLUMNS[t + step].load());
        let correlation = covariance * row.inverse_norm * column.inverse_norm;
        let distance = ((2.0 * window as f64 * (1.0 - correlation)) as f32).max(0.0);
        let key = if start + step < terms.len() { distance.to_bits() } else { FAR };
        COLUMN_BEST[t + step].as_atomic().fetch_min(key, Relaxed);
        let best = Warp::min(key);
        if t.is_multiple_of(32) {
            ROW_BEST[step].as_atomic().fetch_min(best, Relaxed);
        }
        covariance += row.df * column.dg + column.df * row.dg;
    }
    thread::sync_threads();

    let publish = |i: usize, best: u32| {
        if best != FAR {
            profile[i].as_atomic().fetch_min(best, Relaxed);
        }
    };
    publish(first_row + t, ROW_BEST[t].load());
    for k in [t, t + TILE] {
        publish(first_column + k, COLUMN_BEST[k].load());
    }
}
