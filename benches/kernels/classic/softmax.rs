//! Softmax with one warp for each row.

use cuda_std::prelude::*;
use cuda_std::warp;

#[kernel]
pub unsafe fn softmax(input: &[f32], out: *mut [f32], columns: usize) {
    let (start, lane) = (thread::index_1d() as usize / 32 * columns, thread::thread_idx_x() as usize % 32);
    let row = &input[start..start + columns];
    // SAFETY: whole warps get here, and each element has one writer.
    unsafe {
        let mut max = f32::NEG_INFINITY;
        for column in (lane..columns).step_by(32) {
            max = max.max(row[column]);
        }
        for mask in [16, 8, 4, 2, 1] {
            max = max.max(warp::warp_shuffle_xor(u32::MAX, max, mask, 32).0);
        }
        let mut sum = 0.0;
        for column in (lane..columns).step_by(32) {
            sum += (row[column] - max).exp();
        }
        for mask in [16, 8, 4, 2, 1] {
            sum += warp::warp_shuffle_xor(u32::MAX, sum, mask, 32).0;
        }
        for column in (lane..columns).step_by(32) {
            (*out)[start + column] = (row[column] - max).exp() / sum;
        }
    }
}
