//! `llvm.fshl.i128` crashes libnvvm when it does not optimise.

// CHECK: .entry k
// CHECK: shl.b64

use cuda_std::prelude::kernel;

#[kernel]
pub unsafe fn k(a: u128, count: u32, out: *mut u128) {
    unsafe { *out = a.rotate_left(count) };
}
