//! The shuffle with a mode operand crashes libnvvm unless the mode is a valid literal.

// REFUSED: `llvm.nvvm.shfl.sync.i32` is not an intrinsic that every libnvvm has

#![feature(link_llvm_intrinsics)]

use cuda_std::prelude::kernel;

#[repr(C)]
struct Shuffled(u32, bool);

unsafe extern "C" {
    #[link_name = "llvm.nvvm.shfl.sync.i32"]
    fn shuffle(mask: u32, mode: u32, value: u32, lane: u32, clamp: u32) -> Shuffled;
}

#[kernel]
pub unsafe fn k(mode: u32, out: *mut u32) {
    unsafe { *out = shuffle(!0, mode, 1, 1, 31).0 };
}
