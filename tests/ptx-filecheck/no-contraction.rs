//! Without contraction, a product is rounded before it is added.

//@ options: --no-fma

use cuda_std::prelude::*;

// CHECK-NOT: fma
// CHECK: mul.rn.f32
// CHECK: add.rn.f32
#[kernel]
pub unsafe fn separate(a: f32, b: f32, c: f32, out: *mut f32) {
    unsafe { *out = a * b + c };
}
