//! libnvvm's `llvm.round` sends ties to even.

// CHECK-NOT: cvt.rni
// CHECK: cvt.rzi.f32.f32
// CHECK-NOT: cvt.rni

#![feature(core_intrinsics)]

use cuda_std::prelude::kernel;

#[kernel]
pub unsafe fn k(x: f32, out: *mut f32) {
    unsafe { *out = core::intrinsics::roundf32(x) };
}
