//! Shared memory cannot start with a value, and constant memory holds 64 KiB.

use cuda_std::address_space;
use cuda_std::prelude::*;

#[address_space(shared)]
static mut ZEROS: [u32; 4] = [0; 4]; //~ ERROR shared

#[address_space(constant)]
static FIRST: [u8; 40_000] = [1; 40_000]; //~ ERROR constant memory

#[address_space(constant)]
static SECOND: [u8; 40_000] = [2; 40_000];

#[kernel]
pub unsafe fn uses(out: *mut u8, index: usize) {
    let (first, second) = core::hint::black_box((&FIRST, &SECOND));
    unsafe {
        ZEROS[index % 4] = 1;
        *out = first[index % 40_000] ^ second[index % 40_000] ^ ZEROS[1] as u8;
    }
}
