//! Sorting: each block sorts 512 keys in shared memory.

use cuda_std::prelude::*;

shared!(static KEYS: [u32; 512]);

#[kernel]
pub unsafe fn bitonic_sort(input: &[u32], out: *mut [u32]) {
    let (t, i) = (thread::thread_idx_x() as usize, thread::index_1d() as usize);
    // SAFETY: in each step one thread owns each pair, and a barrier ends the step.
    unsafe {
        KEYS[t].write(input[i]);
        thread::sync_threads();
        let mut size = 2;
        while size <= 512 {
            let mut distance = size / 2;
            while distance > 0 {
                let partner = t ^ distance;
                if partner > t {
                    let (mine, theirs) = (KEYS[t].read(), KEYS[partner].read());
                    if (mine > theirs) == (t & size == 0) {
                        KEYS[t].write(theirs);
                        KEYS[partner].write(mine);
                    }
                }
                thread::sync_threads();
                distance /= 2;
            }
            size *= 2;
        }
        (*out)[i] = KEYS[t].read();
    }
}
