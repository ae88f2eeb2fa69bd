//! Rust operations that are one instruction.

//@ pipeline: release

#![feature(f16, stdarch_nvptx)]

use cuda_std::prelude::kernel;

// CHECK-LABEL: .entry rotate
// CHECK: shf.l.wrap.b32
#[kernel]
pub unsafe fn rotate(x: u32, count: u32, out: *mut u32) {
    unsafe { *out = x.rotate_left(count) };
}

// CHECK-LABEL: .entry saturate
// CHECK: cvt.rzi.s32.f32
// CHECK-NOT: selp
// CHECK: ret;
#[kernel]
pub unsafe fn saturate(x: f32, out: *mut i32) {
    unsafe { *out = x as i32 };
}

// CHECK-LABEL: .entry half
// CHECK: add{{(.rn)?}}.f16
#[kernel]
pub unsafe fn half(a: f16, b: f16, out: *mut f16) {
    unsafe { *out = a + b };
}

// CHECK-LABEL: .entry upstream_barrier
// CHECK: barrier.sync
#[kernel]
pub unsafe fn upstream_barrier() {
    unsafe { core::arch::nvptx::_syncthreads() };
}
