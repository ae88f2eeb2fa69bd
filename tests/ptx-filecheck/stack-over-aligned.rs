//! The padding of an over-aligned frame counts in the estimate of the stack, which the suite compares with ptxas's frames.

// CHECK: .local .align 8192

use core::hint::black_box;

use cuda_std::prelude::*;

#[repr(align(8192))]
struct Page([u8; 8192]);

#[inline(never)]
fn fill(byte: u8) -> u8 {
    black_box(&Page([byte; 8192])).0[0]
}

#[kernel]
pub fn calls(byte: u8) {
    black_box(black_box(fill as fn(u8) -> u8)(byte));
}
