//! `llvm.umul.with.overflow.i128` and its signed form crash libnvvm.

// CHECK: .entry k
// CHECK: mul.hi.u64

use cuda_std::prelude::kernel;

#[kernel]
pub unsafe fn k(a: u128, b: i128, out: *mut (Option<u128>, Option<i128>)) {
    unsafe { *out = (a.checked_mul(b as u128), b.checked_mul(a as i128)) };
}
