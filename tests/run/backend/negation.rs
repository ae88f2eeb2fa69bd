//! The negation of `i16::MIN` wraps before it is widened, compared or shifted.

#![feature(asm_experimental_arch)]

#[path = "../auxiliary/check.rs"]
mod check;

use check::*;
use cuda_std::prelude::*;

/// A zero that ptxas knows, and LLVM does not.
#[inline(always)]
fn late_zero() -> i16 {
    let zero;
    // SAFETY: this only sets a register.
    unsafe { core::arch::asm!("mov.b16 {}, 0;", out(reg16) zero) };
    zero
}

//> least arg=0080
#[kernel]
pub fn least(_: *mut [u64], x: i16) {
    check!(i32::from(x.wrapping_neg()), -32768);
    check!(i32::from(x.wrapping_abs()), -32768);
    check!(i32::from(late_zero().wrapping_sub(x)), -32768);
    check!(x.wrapping_neg() < 5, true);
    check!(x.wrapping_abs() >> 3, -4096);
    check!(late_zero().saturating_sub(x), i16::MAX);
}
