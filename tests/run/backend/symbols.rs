//! Assembly may name a function that is defined after it.

#![feature(asm_experimental_arch)]

use cuda_std::prelude::*;

fn answer() -> u64 {
    42
}

//> named expect=42
#[kernel]
pub unsafe fn named(out: *mut [u64]) {
    let function: fn() -> u64;
    unsafe {
        core::arch::asm!("mov.u64 {}, {};", out(reg64) function, sym answer);
        *out.cast() = function();
    }
}
