//! A grid constant is lent where it lies, as a tensor map must be, even if it is also passed on by value.
//@ arch: sm_90 sm_120
//@ pipeline: release

use cuda_std::prelude::*;

#[inline(never)]
fn bump(mut table: [u8; 64], at: usize) -> u8 {
    table[at % 64] += 1;
    table[at / 2 % 64]
}

// CHECK-LABEL: .entry lent_and_moved
// CHECK: cvta.param
#[kernel]
pub unsafe fn lent_and_moved(#[grid_constant] table: [u8; 64], at: usize, out: *mut (*const u8, u8)) {
    unsafe { *out = (table.as_ptr(), bump(table, at)) };
}
