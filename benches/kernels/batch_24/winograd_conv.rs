//! A 3 by 3 convolution layer with bias and ReLU, by Winograd's F(2x2, 3x3) on filters transformed beforehand.

use core::array;

use cuda_std::prelude::*;
use cuda_std::vector::F32x4;

/// A block makes this many tiles of 2 by 2 outputs, for `GROUPS` groups of four filters.
const TILES: usize = 32;
const GROUPS: usize = 8;
/// The input channels that are in shared memory at a time.
const DEPTH: usize = 8;

shared!(static PATCHES: [[[f32; TILES]; 16]; DEPTH]);
shared!(static FILTERS: [[[F32x4; GROUPS]; 16]; DEPTH]);

fn spread([a, b, c, d]: [f32; 4]) -> [f32; 4] {
    [a - c, b + c, c - b, b - d]
}

fn gather([a, b, c, d]: [f32; 4]) -> [f32; 2] {
    [a + b + c, b - c - d]
}

/// Applies a transform to each row of a matrix, and then to each column. The result is transposed.
fn both_ways<const N: usize>(matrix: [[f32; 4]; 4], transform: fn([f32; 4]) -> [f32; N]) -> [[f32; N]; N] {
    let rows = matrix.map(transform);
    array::from_fn(|x| transform(rows.map(|row| row[x])))
}

#[kernel(block_dim(32, 8))]
pub fn winograd_conv(
    input: &[f32],
    filters: &[F32x4],
    biases: &[f32],
    output: &[DeviceCell<f32>],
    images: usize,
    channels: usize,
    side: usize,
) {
    let (lane, row) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let tile = thread::block_idx_x() as usize * TILES + lane;
    let first_group = thread::block_idx_y() as usize * GROUPS;
    let (across, groups) = (side / 2, biases.len() / 4);
    let (image, top, left) = (tile / (across * across), tile / across % across * 2, tile % across * 2);

    let mut sums = [[0.0; 16]; 4];
    for first in (0..channels).step_by(DEPTH) {
        let plane = (image * channels + first + row) * side * side;
        let pixel = |y: usize, x: usize| match (y.checked_sub(1), x.checked_sub(1)) {
            (Some(y), Some(x)) if image < images && y < side && x < side => input[plane + y * side + x],
            _ => 0.0,
        };
        let patch = array::from_fn(|y| array::from_fn(|x| pixel(top + y, left + x)));
        for (e, &value) in both_ways(patch, spread).as_flattened().iter().enumerate() {
            PATCHES[row][e][lane].store(value);
        }
        for part in 0..4 {
            let (e, group) = (4 * part + lane / GROUPS, lane % GROUPS);
            FILTERS[row][e][group].store(filters[((first + row) * 16 + e) * groups + first_group + group]);
        }
        thread::sync_threads();

        for channel in 0..DEPTH {
            for e in 0..16 {
                let value = PATCHES[channel][e][lane].load();
                for (sum, weight) in sums.iter_mut().zip(FILTERS[channel][e][row].load().to_array()) {
                    sum[e] += weight * value;
                }
            }
        }
        thread::sync_threads();
    }

    if image >= images {
        return;
    }
    for (k, sum) in sums.iter().enumerate() {
        let filter = 4 * (first_group + row) + k;
        let (plane, bias) = ((image * biases.len() + filter) * side * side, biases[filter]);
        let products = array::from_fn(|i| array::from_fn(|j| sum[4 * i + j]));
        for (y, values) in both_ways(products, gather).iter().enumerate() {
            for (x, value) in values.iter().enumerate() {
                output[plane + (top + y) * side + left + x].store((value + bias).max(0.0));
            }
        }
    }
}
