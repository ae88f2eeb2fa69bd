//! From sm_100 on, libnvvm turns a flip of the sign bit into `neg`, which need not keep a NaN's bits.

// CHECK: .entry k
// CHECK-NOT: neg.f

use cuda_std::prelude::kernel;

#[kernel]
pub unsafe fn k(single: f32, double: f64, out: *mut (f32, f64)) {
    unsafe { *out = (-single, -double) };
}
