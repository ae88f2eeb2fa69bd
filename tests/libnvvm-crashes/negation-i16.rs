//! ptxas does not wrap the result of a 16-bit negation. Only a GPU shows that, in `tests/run/backend/negation.rs`.

//@ arch: sm_90 sm_100

// CHECK-NOT: {{(neg|abs|sub)\.s16}}
// CHECK: neg.s32 %wide0
// CHECK-NOT: {{(neg|abs|sub)\.s16}}

use cuda_std::prelude::kernel;

#[kernel]
pub unsafe fn k(x: i16, y: i16, out: *mut [i32; 4]) {
    let results = [x.wrapping_neg(), y.wrapping_abs(), x.wrapping_sub(y), x.wrapping_mul(y).wrapping_mul(-1)];
    unsafe { *out = [results[0].into(), results[1].into(), results[2].into(), results[3].into()] };
}
