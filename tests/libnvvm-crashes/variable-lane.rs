//! `extractelement` with a variable index crashes libnvvm 13.0 from compute_100 on.

// CHECK: .entry k
// CHECK: st.

#![feature(core_intrinsics, portable_simd)]

use cuda_std::prelude::kernel;

#[kernel]
pub unsafe fn k(lanes: &core::simd::f32x4, index: u32, out: *mut f32) {
    unsafe { *out = core::intrinsics::simd::simd_extract_dyn(*lanes, index) };
}
