//! 16-bit floats use their own instructions where the architecture has them.
//@ arch: sm_75 sm_80 sm_90
//@ pipeline: release

use cuda_std::lowp::*;
use cuda_std::prelude::*;

// CHECK-LABEL: .entry a_halves
// CHECK: add.rn.f16x2
// CHECK: mul.rn.f16x2
// CHECK: fma.rn.f16x2
// CHECK: sub.rn.f16 %
// CHECK: cvt.f32.f16
#[kernel]
pub unsafe fn a_halves(out: *mut f32, a: F16x2, b: F16x2) {
    let pair = ((a + b) * a).mul_add(a, b);
    unsafe { *out = (pair.x() - pair.y()).to_f32() };
}

// CHECK-LABEL: .entry b_brain_floats
// SM75-NOT: bf16
// SM80: cvt.rn.bf16x2.f32
// SM80-COUNT-3: fma.rn.bf16x2
// SM80: max.bf16x2
// SM90: cvt.rn.bf16x2.f32
// SM90: add.rn.bf16x2
// SM90: mul.rn.bf16x2
// SM90: fma.rn.bf16x2
// SM90: max.bf16x2
#[kernel]
pub unsafe fn b_brain_floats(out: *mut Bf16x2, x: f32, y: f32, b: Bf16x2) {
    let a = Bf16x2::from_f32(x, y);
    unsafe { *out = ((a + b) * a).mul_add(a, b).max(b) };
}
