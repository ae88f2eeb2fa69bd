//! Pools the 8-bit embeddings of each sparse feature of a recommender, with a warp for each bag.

use cuda_std::group::Warp;
use cuda_std::prelude::*;
use cuda_std::vector::{F32x4, U8x4};

/// 128 values, each `scale * code + bias`.
#[repr(C)]
pub struct Row {
    codes: [U8x4; 32],
    scale: f32,
    bias: f32,
}

#[repr(C)]
pub struct Table {
    first_row: u32,
    rows: u32,
    /// Nonzero to divide by the bag's size.
    is_mean: u32,
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub struct Lookup {
    id: u32,
    weight: f32,
}

/// Bags are ordered by table and then sample, and `pooled` by sample and then table.
#[kernel]
pub fn embedding_bags(
    rows: &[Row],
    tables: &[Table],
    offsets: &[u32],
    lookups: &[Lookup],
    pooled: &[DeviceCell<F32x4>],
    samples: usize,
) {
    let lane = thread::thread_idx_x() as usize;
    let sample = (thread::block_idx_x() * thread::block_dim_y() + thread::thread_idx_y()) as usize;
    if sample >= samples {
        return;
    }
    let feature = thread::block_idx_y() as usize;
    let table = &tables[feature];
    let bag = feature * samples + sample;
    let lookups = &lookups[offsets[bag] as usize..offsets[bag + 1] as usize];

    let mut sums = [0.0; 4];
    for chunk in lookups.chunks(32) {
        let own = chunk.get(lane).copied().unwrap_or_default();
        let place = table.first_row + own.id % table.rows;
        for source in 0..chunk.len() as u32 {
            let row = &rows[Warp::shuffle(place, source) as usize];
            let weight = Warp::shuffle(own.weight, source);
            for (sum, code) in sums.iter_mut().zip(row.codes[lane].to_array()) {
                *sum += weight * (row.scale * f32::from(code) + row.bias);
            }
        }
    }
    if table.is_mean != 0 && !lookups.is_empty() {
        let share = (lookups.len() as f32).recip();
        sums = sums.map(|sum| sum * share);
    }
    pooled[(sample * tables.len() + feature) * 32 + lane].store(sums.into());
}
