//! A store that a later one overwrites still happens if a trap can come between them.

//@ arch: sm_90 sm_100
//@ options: --panics trap

use cuda_std::prelude::*;

// CHECK-LABEL: .entry checked(
// CHECK-DAG: 1111
// CHECK-DAG: 2222
#[kernel]
pub unsafe fn checked(a: &[u32], x: usize, out: *mut u32) {
    unsafe {
        *out = 1111;
        *out = a[x] + 2222;
    }
}
