//! `match.any.sync.i64` declared with a 64-bit result aborts libnvvm 12.9.

// REFUSED: is declared as `i64 (i32, i64)`, but its type is `i32 (i32, i64)`

#![feature(link_llvm_intrinsics)]

use cuda_std::prelude::kernel;

unsafe extern "C" {
    #[link_name = "llvm.nvvm.match.any.sync.i64"]
    fn match_any(mask: u32, value: u64) -> u64;
}

#[kernel]
pub unsafe fn k(value: u64, out: *mut u64) {
    unsafe { *out = match_any(!0, value) };
}
