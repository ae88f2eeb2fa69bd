//! A sum for each block: a strided loop, then a tree in shared memory.

use cuda_std::prelude::*;

shared!(static SUMS: [f32; 256]);

#[kernel]
pub unsafe fn reduce(input: &[f32], out: *mut [f32]) {
    let t = thread::thread_idx_x() as usize;
    let stride = thread::grid_dim_x() as usize * 256;
    let mut sum = 0.0;
    for i in (thread::index_1d() as usize..input.len()).step_by(stride) {
        sum += input[i];
    }
    // SAFETY: a barrier stands between each write and another thread's read.
    unsafe {
        SUMS[t].write(sum);
        thread::sync_threads();
        let mut half = 128;
        while half > 0 {
            if t < half {
                SUMS[t].write(SUMS[t].read() + SUMS[t + half].read());
            }
            thread::sync_threads();
            half /= 2;
        }
        if t == 0 {
            (*out)[thread::block_idx_x() as usize] = SUMS[0].read();
        }
    }
}
