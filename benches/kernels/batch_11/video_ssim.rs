//! The structural similarity of a decoded video frame to its source, summed over each tile.

use std::array;

use cuda_std::group::Block;
use cuda_std::prelude::*;

const TILE_WIDTH: usize = 32;
const TILE_HEIGHT: usize = 16;
const RADIUS: usize = 5;
const COLUMNS: usize = TILE_WIDTH + 2 * RADIUS;
const ROWS: usize = TILE_HEIGHT + 2 * RADIUS;
const WINDOW: [f32; 2 * RADIUS + 1] = [
    0.001028, 0.007599, 0.036001, 0.109361, 0.213006, 0.26601, 0.213006, 0.109361, 0.036001, 0.007599,
    0.001028,
];
const C1: f32 = 6.5025;
const C2: f32 = 58.5225;

shared! {
    static SOURCE: [[f32; COLUMNS]; ROWS];
    static DECODED: [[f32; COLUMNS]; ROWS];
    static MOMENTS: [[[f32; TILE_WIDTH]; ROWS]; 5];
}

#[kernel(block_dim(32, 16))]
pub fn video_ssim(source: &[u8], decoded: &[u8], scores: &[DeviceCell<f32>], width: usize, height: usize) {
    let (tx, ty) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let (tile_x, tile_y) = (thread::block_idx_x() as usize, thread::block_idx_y() as usize);
    let (left, top) = (tile_x * TILE_WIDTH, tile_y * TILE_HEIGHT);
    for row in (ty..ROWS).step_by(TILE_HEIGHT) {
        let y = (top + row).saturating_sub(RADIUS).min(height - 1);
        for column in (tx..COLUMNS).step_by(TILE_WIDTH) {
            let x = (left + column).saturating_sub(RADIUS).min(width - 1);
            SOURCE[row][column].store(source[y * width + x].into());
            DECODED[row][column].store(decoded[y * width + x].into());
        }
    }
    thread::sync_threads();

    for row in (ty..ROWS).step_by(TILE_HEIGHT) {
        let mut sums = [0.0; 5];
        for (k, weight) in WINDOW.iter().enumerate() {
            let (a, b) = (SOURCE[row][tx + k].load(), DECODED[row][tx + k].load());
            for (sum, term) in sums.iter_mut().zip([a, b, a * a, b * b, a * b]) {
                *sum += weight * term;
            }
        }
        for (plane, sum) in MOMENTS.iter().zip(sums) {
            plane[row][tx].store(sum);
        }
    }
    thread::sync_threads();

    let [a, b, aa, bb, ab]: [f32; 5] = array::from_fn(|moment| {
        MOMENTS[moment][ty..].iter().zip(WINDOW).map(|(row, weight)| weight * row[tx].load()).sum()
    });
    let (product, squares) = (a * b, a * a + b * b);
    let similarity =
        (2.0 * product + C1) * (2.0 * (ab - product) + C2) / ((squares + C1) * (aa + bb - squares + C2));
    let total = Block::sum(if left + tx < width && top + ty < height { similarity } else { 0.0 });
    if (tx, ty) == (0, 0) {
        scores[tile_y * thread::grid_dim_x() as usize + tile_x].store(total);
    }
}
