//! The collectives treat subnormal numbers as the kernel's own arithmetic does.

//@ options: --ftz

use cuda_std::group::Warp;
use cuda_std::prelude::*;

//> sum block=32 arg=01000000 expect=1
#[kernel]
pub fn sum(out: &[DeviceCell<u64>], tiny: f32) {
    let bits = Warp::sum(tiny).to_bits();
    if thread::thread_idx_x() == 0 {
        out[0].store(u64::from(bits) + 1);
    }
}
