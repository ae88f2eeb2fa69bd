//! Kernel parameters of every shape arrive whole.

#![feature(f16, f128)]

use cuda_std::prelude::kernel;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Pair(u64, u64);

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Wide(u64);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Mixed(u8, u128);

unsafe fn echo<const N: usize>(out: *mut [u64], words: [u64; N]) {
    unsafe { (&mut *out)[..N].copy_from_slice(&words) };
}

//> aligned arg=07 arg=01000000000000000200000000000000 arg=09 expect=7,1,2,9
#[kernel]
pub unsafe fn aligned(out: *mut [u64], a: u8, pair: Pair, _: (), b: u8) {
    unsafe { echo(out, [a.into(), pair.0, pair.1, b.into()]) }
}

//> over_aligned arg=01 arg=0500000000000000000000000000000000000000000000000000000000000000 arg=0300000000000000000000000000000004000000000000000600000000000000 expect=1,5,3,4,6
#[kernel]
pub unsafe fn over_aligned(out: *mut [u64], flag: bool, wide: Wide, mixed: Mixed) {
    unsafe { echo(out, [flag.into(), wide.0, mixed.0.into(), mixed.1 as u64, (mixed.1 >> 64) as u64]) }
}

//> arrays arg=010203 arg=0400000000000000000000000000000005000000000000000000000000000000 arg=01 expect=3,5,1
#[kernel]
pub unsafe fn arrays(out: *mut [u64], odd: [u8; 3], wide: [u128; 2], index: u8) {
    unsafe { echo(out, [odd[usize::from(index) + 1].into(), wide[usize::from(index)] as u64, odd[0].into()]) }
}

//> floats arg=0042 arg=00008040 arg=0000000000001440 arg=00000000000000000000000000800140 arg=feffffffffffffffffffffffffffffff expect=3,4,5,12,2
#[kernel]
pub unsafe fn floats(out: *mut [u64], a: f16, b: f32, c: f64, d: f128, e: i128) {
    unsafe { echo(out, [a as u64, b as u64, c as u64, (d + d) as u64, -e as u64]) }
}
