//! A matrix product through 16 x 16 tiles in shared memory.

use cuda_std::prelude::*;

shared!(static A: [[f32; 16]; 16]; static B: [[f32; 16]; 16]);

#[kernel]
pub unsafe fn matmul_tiled(a: &[f32], b: &[f32], c: *mut [f32], n: usize) {
    let (tx, ty) = (thread::thread_idx_x() as usize, thread::thread_idx_y() as usize);
    let (row, column) = (thread::block_idx_y() as usize * 16 + ty, thread::block_idx_x() as usize * 16 + tx);
    let mut sum = 0.0;
    // SAFETY: barriers stand between the tiles' writes and reads, and each element of `c` has one writer.
    unsafe {
        for tile in (0..n).step_by(16) {
            A[ty][tx].write(a[row * n + tile + tx]);
            B[ty][tx].write(b[(tile + ty) * n + column]);
            thread::sync_threads();
            for k in 0..16 {
                sum += A[ty][k].read() * B[k][tx].read();
            }
            thread::sync_threads();
        }
        (*c)[row * n + column] = sum;
    }
}
