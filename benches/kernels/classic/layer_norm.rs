//! Layer normalisation with one block of 256 threads for each row.

use cuda_std::prelude::*;
use cuda_std::warp;

shared!(static PARTIAL: [f32; 8]);

/// # Safety
/// All 256 threads of the block must call it.
unsafe fn block_sum(mut value: f32) -> f32 {
    let t = thread::thread_idx_x() as usize;
    // SAFETY: the caller's promise, and barriers stand on both sides of the reads.
    unsafe {
        for mask in [16, 8, 4, 2, 1] {
            value += warp::warp_shuffle_xor(u32::MAX, value, mask, 32).0;
        }
        if t.is_multiple_of(32) {
            PARTIAL[t / 32].write(value);
        }
        thread::sync_threads();
        let sum = PARTIAL.iter().map(|partial| partial.read()).sum();
        thread::sync_threads();
        sum
    }
}

#[kernel]
pub unsafe fn layer_norm(input: &[f32], gain: &[f32], bias: &[f32], out: *mut [f32], columns: usize) {
    let (start, t) = (thread::block_idx_x() as usize * columns, thread::thread_idx_x() as usize);
    let mine = (t..columns).step_by(256);
    // SAFETY: the whole block gets here, and each element has one writer.
    unsafe {
        let mean = block_sum(mine.clone().map(|c| input[start + c]).sum()) / columns as f32;
        let squares = mine.clone().map(|c| (input[start + c] - mean) * (input[start + c] - mean)).sum();
        let scale = 1.0 / (block_sum(squares) / columns as f32 + 1e-5).sqrt();
        for c in mine {
            (*out)[start + c] = (input[start + c] - mean) * scale * gain[c] + bias[c];
        }
    }
}
