//! Dates timbers by Baillie and Pilcher's t against a master chronology, a block to each timber.

use cuda_std::group::Block;
use cuda_std::prelude::*;

const THREADS: usize = 256;
const YEARS: usize = 2048;
const MOST_RINGS: usize = 256;
const DATES: usize = YEARS - MOST_RINGS;
/// The years over which a tree's own trend is taken.
const SPAN: usize = 5;

shared! {
    static MASTER: [f32; YEARS];
    static SAMPLE: [f32; MOST_RINGS];
}

/// The logarithm of the middle ring's width over the mean.
fn ring_index(widths: &[u16]) -> f32 {
    let total: u32 = widths.iter().map(|&width| u32::from(width)).sum();
    (SPAN as f32 * f32::from(widths[SPAN / 2]) / total as f32).ln()
}

#[kernel(block_dim(256))]
pub fn tree_rings(master: &[f32], starts: &[u32], widths: &[u16], scores: &[DeviceCell<[f32; DATES]>]) {
    let (timber, t) = (thread::block_idx_x() as usize, thread::thread_idx_x() as usize);
    let widths = &widths[starts[timber] as usize..starts[timber + 1] as usize];
    let rings = widths.len() - (SPAN - 1);
    let n = rings as f32;

    for year in (t..YEARS).step_by(THREADS) {
        MASTER[year].store(master[year]);
    }
    let index = widths.windows(SPAN).nth(t).map(ring_index);
    let mean = Block::sum(index.unwrap_or(0.0)) / n;
    let anomaly = index.map_or(0.0, |index| index - mean);
    let variation = Block::sum(anomaly * anomaly);
    SAMPLE[t].store(anomaly);
    thread::sync_threads();

    for date in (t..DATES).step_by(THREADS) {
        let (mut sum, mut squares, mut products) = (0.0, 0.0, 0.0);
        for (ours, theirs) in SAMPLE[..rings].iter().zip(&MASTER[date..]) {
            let theirs = theirs.load();
            sum += theirs;
            squares += theirs * theirs;
            products += theirs * ours.load();
        }
        let r = products / (variation * (squares - sum * sum / n)).sqrt();
        scores[timber][date].store(r * ((n - 2.0) / (1.0 - r * r)).sqrt());
    }
}
