//! Mistakes with `#[kernel]` and the other attributes.
//@ pipeline: release

use cuda_std::{address_space, externally_visible, gpu_only, kernel};

#[kernel]
pub fn returns() -> u32 {
    //~^ ERROR a kernel returns nothing
    1
}

#[kernel]
pub fn generic<T: Copy>(_: T) {} //~ ERROR must name its instances

#[kernel(instances(one = <u8>))] //~ ERROR takes 2 generic arguments, but this instance gives 1
pub fn counted<T: Copy, const N: usize>(_: [T; N]) {}

#[kernel]
pub fn opaque(_: impl Copy) {} //~ ERROR cannot take `impl Trait`

#[kernel]
pub async fn later() {} //~ ERROR cannot be `async`

#[kernel(launch_bounds(2048))] //~ ERROR from 1 to 1024
pub fn large() {}

#[kernel(launch_bounds(64), block_dim(64))] //~ ERROR not both
pub fn both() {}

#[kernel(threads = 64)] //~ ERROR expected `launch_bounds(..)`
pub fn unknown() {}

#[kernel] //~ ERROR goes on a function
pub struct NoFunction;

#[address_space(texture)] //~ ERROR expected `global`, `shared` or `constant`
pub static TEXELS: u32 = 0;

#[externally_visible] //~ ERROR needs `#[unsafe(no_mangle)]`
pub fn mangled() {}

#[gpu_only(always)] //~ ERROR takes no arguments
pub fn stub() {}

#[kernel]
pub fn aliased(_: &mut [f32]) {} //~ ERROR cannot be a kernel parameter

#[kernel(instances(bytes = <u8>))]
pub fn copied<T: Copy>(#[grid_constant] _: T) {} //~ ERROR as a reference
