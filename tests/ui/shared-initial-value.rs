//! Shared memory has no initial value.

use core::mem::MaybeUninit;

use cuda_std::address_space;
use cuda_std::prelude::*;

#[address_space(shared)]
static mut ZEROS: [u32; 4] = [0; 4]; //~ ERROR cannot have an initial value
#[address_space(shared)]
static mut FINE: MaybeUninit<[u32; 4]> = MaybeUninit::uninit();

#[kernel]
pub unsafe fn entry() {
    unsafe { FINE = MaybeUninit::new(ZEROS) };
}
