//! Only the host can write constant memory.

use cuda_std::address_space;
use cuda_std::prelude::*;

#[address_space(constant)]
#[unsafe(no_mangle)]
static mut SCALE: f32 = 1.0;

#[kernel]
pub unsafe fn entry(scale: f32) {
    //~^ ERROR writes to constant memory
    unsafe { SCALE = scale };
}
