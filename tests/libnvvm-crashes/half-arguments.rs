//! When it optimises, libnvvm drops the stores of `half` arguments and results.

// CHECK: .entry k
// CHECK-COUNT-3: st.param.{{.*}}param

#![feature(f16)]

use cuda_std::prelude::kernel;

#[inline(never)]
fn product(a: f16, b: f16) -> f16 {
    a * b
}

#[inline(never)]
fn square(x: &f16) -> u32 {
    (x * x) as u32
}

#[kernel]
pub unsafe fn k(a: f16, b: f16, out: *mut u32) {
    unsafe { *out = square(&product(a, b)) };
}
