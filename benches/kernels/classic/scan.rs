//! A prefix sum within each block of 256 threads, in two buffers of shared memory.

use cuda_std::prelude::*;

shared!(static BUFFERS: [[u32; 256]; 2]);

#[kernel]
pub unsafe fn scan(input: &[u32], out: *mut [u32]) {
    let (t, i) = (thread::thread_idx_x() as usize, thread::index_1d() as usize);
    // SAFETY: each step reads one buffer and writes the other, and ends with a barrier.
    unsafe {
        BUFFERS[0][t].write(input[i]);
        thread::sync_threads();
        let (mut from, mut offset) = (0, 1);
        while offset < 256 {
            let mut sum = BUFFERS[from][t].read();
            if t >= offset {
                sum = sum.wrapping_add(BUFFERS[from][t - offset].read());
            }
            from = 1 - from;
            BUFFERS[from][t].write(sum);
            thread::sync_threads();
            offset *= 2;
        }
        (*out)[i] = BUFFERS[from][t].read();
    }
}
