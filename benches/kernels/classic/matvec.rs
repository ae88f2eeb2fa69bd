//! A matrix times a vector: one warp for each row, reduced by shuffles.

use cuda_std::prelude::*;
use cuda_std::warp;

#[kernel]
pub unsafe fn matvec(matrix: &[f32], x: &[f32], out: *mut [f32], columns: usize) {
    let (row, lane) = (thread::index_1d() as usize / 32, thread::thread_idx_x() as usize % 32);
    let mut sum = 0.0;
    for column in (lane..columns).step_by(32) {
        sum += matrix[row * columns + column] * x[column];
    }
    // SAFETY: whole warps get here, and each row has one writer.
    unsafe {
        for offset in [16, 8, 4, 2, 1] {
            sum += warp::warp_shuffle_down(u32::MAX, sum, offset, 32).0;
        }
        if lane == 0 {
            (*out)[row] = sum;
        }
    }
}
