//! Generalised UniFrac distances, with an exponent of a half, between all pairs of microbial samples. A block takes a
//! tile on or above the diagonal, and writes its mirror image too.

use core::array;

use cuda_std::FloatExt;
use cuda_std::prelude::*;

const SIDE: usize = 16;
const PER_THREAD: usize = 2;
const TILE: usize = SIDE * PER_THREAD;
const STAGE: usize = 32;

shared!(static ROWS: [[f32; TILE]; STAGE]);
shared!(static COLUMNS: [[f32; TILE]; STAGE]);
shared!(static LENGTHS: [f32; STAGE]);

#[derive(Clone, Copy, Default)]
struct Distance {
    unshared: f32,
    total: f32,
}

impl Distance {
    fn add_branch(&mut self, length: f32, a: f32, b: f32) {
        let sum = a + b;
        if sum > 0.0 {
            let weight = length * sum.rsqrt();
            self.unshared += weight * (a - b).abs();
            self.total += weight * sum;
        }
    }

    fn value(self) -> f32 {
        if self.total > 0.0 { self.unshared / self.total } else { 0.0 }
    }
}

/// `shares` has a row for each branch of the tree: the part of each sample that descends from it.
#[kernel(block_dim(16, 16))]
pub fn unifrac_pairs(shares: &[f32], lengths: &[f32], distances: &[DeviceCell<f32>], samples: usize) {
    let (top, left) = (thread::block_idx_y() as usize * TILE, thread::block_idx_x() as usize * TILE);
    if left < top {
        return;
    }
    let (y, x) = (thread::thread_idx_y() as usize, thread::thread_idx_x() as usize);
    let t = y * SIDE + x;
    let shares = GridView::new(shares, [lengths.len(), samples]);
    let mut pairs = [[Distance::default(); PER_THREAD]; PER_THREAD];

    for first in (0..lengths.len()).step_by(STAGE) {
        for i in (t..STAGE * TILE).step_by(SIDE * SIDE) {
            let (branch, sample) = (i / TILE, i % TILE);
            let share = |start| shares.get([first + branch, start + sample]).copied().unwrap_or(0.0);
            ROWS[branch][sample].store(share(top));
            COLUMNS[branch][sample].store(share(left));
        }
        if let Some(length) = LENGTHS.get(t) {
            length.store(lengths.get(first + t).copied().unwrap_or(0.0));
        }
        thread::sync_threads();
        for ((rows, columns), length) in ROWS.iter().zip(COLUMNS.iter()).zip(LENGTHS.iter()) {
            let length = length.load();
            let a: [f32; PER_THREAD] = array::from_fn(|i| rows[y + i * SIDE].load());
            let b: [f32; PER_THREAD] = array::from_fn(|j| columns[x + j * SIDE].load());
            for (pairs, a) in pairs.iter_mut().zip(a) {
                for (pair, b) in pairs.iter_mut().zip(b) {
                    pair.add_branch(length, a, b);
                }
            }
        }
        thread::sync_threads();
    }

    for (i, pairs) in pairs.iter().enumerate() {
        for (j, pair) in pairs.iter().enumerate() {
            let (row, column) = (top + y + i * SIDE, left + x + j * SIDE);
            if row <= column && column < samples {
                let distance = pair.value();
                distances[row * samples + column].store(distance);
                distances[column * samples + row].store(distance);
            }
        }
    }
}
