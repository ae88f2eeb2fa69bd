//! `llvm.exp`, `exp2`, `log2` and `powi` crash libnvvm.

// CHECK: .entry k
// CHECK: ex2.approx

#![feature(core_intrinsics)]

use cuda_std::prelude::kernel;

use core::intrinsics::{exp2f32, expf32, log2f32, powif32};

#[kernel]
pub unsafe fn k(x: f32, n: i32, out: *mut [f32; 4]) {
    unsafe { *out = [expf32(x), exp2f32(x), log2f32(x), powif32(x, n)] };
}
