//! Constant memory holds 64 KiB, a kernel's static shared memory 48 KiB, and a function's stack 32 MiB.

use core::mem::MaybeUninit;

use cuda_std::address_space;
use cuda_std::prelude::*;

#[address_space(constant)]
static FIRST: [u8; 40_000] = [1; 40_000]; //~ ERROR 80000 bytes of constant memory
#[address_space(constant)]
static SECOND: [u8; 40_000] = [2; 40_000];
#[address_space(shared)]
static mut TILE: MaybeUninit<[u8; 50_000]> = MaybeUninit::uninit();

#[kernel]
pub unsafe fn entry(out: *mut [*const u8; 3]) {
    //~^ ERROR 50000 bytes of static shared memory
    unsafe { *out = [FIRST.as_ptr(), SECOND.as_ptr(), (&raw const TILE).cast()] };
}

#[kernel]
pub unsafe fn stack(out: *mut u8) {
    //~^ ERROR bytes of stack
    let mut huge = [0; 1 << 33];
    unsafe { *out = core::hint::black_box(&mut huge)[5] };
}
