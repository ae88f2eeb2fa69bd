//! libnvvm's `frem` is one inexact division. The exact one has a loop.

// CHECK: .entry k
// CHECK: bra

use cuda_std::prelude::kernel;

#[kernel]
pub unsafe fn k(a: f32, b: f32, out: *mut f32) {
    unsafe { *out = a % b };
}
