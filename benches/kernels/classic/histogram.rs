//! A histogram of bytes, counted in shared memory first.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use cuda_std::prelude::*;

shared!(static COUNTS: [u32; 256]);

#[kernel]
pub unsafe fn histogram(bytes: &[u8], bins: *mut [u32]) {
    let t = thread::thread_idx_x() as usize;
    let stride = thread::grid_dim_x() as usize * 256;
    // SAFETY: between the barriers the counts are only changed atomically, as the bins always are.
    unsafe {
        COUNTS[t].write(0);
        thread::sync_threads();
        for i in (thread::index_1d() as usize..bytes.len()).step_by(stride) {
            AtomicU32::from_ptr(COUNTS[bytes[i] as usize].as_ptr()).fetch_add(1, Relaxed);
        }
        thread::sync_threads();
        AtomicU32::from_ptr(&raw mut (*bins)[t]).fetch_add(COUNTS[t].read(), Relaxed);
    }
}
