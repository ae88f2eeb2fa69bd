//! An atomic write to constant memory is an error too, where the compiler can see it.
//@ pipeline: release

use core::sync::atomic::{AtomicU32, Ordering};

use cuda_std::address_space;
use cuda_std::prelude::*;

#[address_space(constant)]
#[unsafe(no_mangle)]
static mut COUNT: u32 = 0;

#[kernel]
pub unsafe fn entry() {
    //~^ ERROR writes to constant memory
    unsafe { AtomicU32::from_ptr(&raw mut COUNT) }.fetch_add(1, Ordering::Relaxed);
}
