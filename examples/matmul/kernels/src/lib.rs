//! The device side of the matrix-product example.

use cuda_std::prelude::*;

const TILE: usize = 16;

shared!(static A: [[f32; TILE]; TILE]; static B: [[f32; TILE]; TILE]);

/// Multiplies `a` (`m` x `k`) by `b` (`k` x `n`) into `c`. Each block makes one tile of `c`.
///
/// # Safety
/// The grid is one block deep, so that each element of `c` has one writer.
#[kernel(block_dim(16, 16))]
pub unsafe fn matmul(a: &[f32], b: &[f32], c: *mut [f32], m: usize, k: usize, n: usize) {
    let (x, y) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let (row, column) =
        (thread::block_idx_y() as usize * TILE + y, thread::block_idx_x() as usize * TILE + x);
    let mut sum = 0.0;
    for start in (0..k).step_by(TILE) {
        // SAFETY: each thread writes its own elements, and barriers keep the writes from the reads.
        unsafe {
            A[y][x].write(if row < m && start + x < k { a[row * k + start + x] } else { 0.0 });
            B[y][x].write(if start + y < k && column < n { b[(start + y) * n + column] } else { 0.0 });
            thread::sync_threads();
            for i in 0..TILE {
                sum += A[y][i].read() * B[i][x].read();
            }
            thread::sync_threads();
        }
    }
    if row < m && column < n {
        // SAFETY: the caller's promise. The index is checked.
        unsafe { (*c)[row * n + column] = sum };
    }
}
