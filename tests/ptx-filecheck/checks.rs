//! Checks leave the fast path: loads follow each other without a branch between them.

//@ pipeline: release

use cuda_std::prelude::*;

// CHECK-LABEL: .entry guarded
// CHECK: {{ld.global.nc[^@]*ld.global.nc[^@]*ld.global.nc[^@]*ld.global.nc[^@]*ld.global.nc[^@]*ld.global.nc}}
#[kernel]
pub unsafe fn guarded(a: &[f32], b: &[f32], n: usize, out: *mut f32) {
    let mut sum = 0.0;
    for k in 0..n {
        sum += a[k] * b[k * n];
    }
    unsafe { *out = sum };
}

// CHECK-LABEL: .entry deferred
// CHECK: {{ld.global.nc[^@]*ld.global.nc[^@]*ld.global.nc[^@]*ld.global.nc[^@]*ld.global.nc[^@]*ld.global.nc}}
#[kernel]
pub unsafe fn deferred(indices: &[u32], values: &[f32], n: usize, out: *mut f32) {
    let mut sum = 0.0;
    for k in 0..n {
        sum += values[indices[k] as usize];
    }
    unsafe { *out = sum };
}

// CHECK-LABEL: .entry merged
// CHECK: {{ld.global.nc[^@]*ld.global.nc[^@]*ld.global.nc[^@]*ld.global.nc}}
#[kernel]
pub unsafe fn merged(a: &[f32], i: usize, width: usize, out: *mut f32) {
    unsafe { *out = a[i - 1] + a[i + 1] + a[i - width] + a[i + width] };
}

// CHECK-LABEL: .entry zipped
// CHECK-NOT: trap
#[kernel]
pub unsafe fn zipped(a: &[f32], b: &[f32], out: *mut f32) {
    unsafe { *out = a.iter().zip(b).map(|(a, b)| a * b).sum() };
}
