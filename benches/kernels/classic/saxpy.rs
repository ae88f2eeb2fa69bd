//! Streaming: a grid-stride loop.

use cuda_std::prelude::*;

#[kernel]
pub unsafe fn saxpy(a: f32, x: &[f32], y: &[f32], out: *mut [f32]) {
    let stride = thread::grid_dim_x() as usize * thread::block_dim_x() as usize;
    for i in (thread::index_1d() as usize..x.len()).step_by(stride) {
        // SAFETY: each index belongs to one thread.
        unsafe { (*out)[i] = a * x[i] + y[i] };
    }
}
