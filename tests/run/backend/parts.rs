//! A module that is large enough to be compiled in parts keeps one copy of what its kernels have in common.

//@ pipeline: release

use core::hint::black_box as opaque;

use cuda_std::prelude::*;

shared!(static TILE: u64);

static READERS: [fn() -> u64; 2] = [|| unsafe { TILE.read() }, || unsafe { TILE.read() + 1 }];

macro_rules! fourfold {
    ($($code:tt)*) => { $($code)* $($code)* $($code)* $($code)* };
}

macro_rules! long_kernel {
    ($name:ident, $value:literal) => {
        #[kernel]
        pub unsafe fn $name(out: *mut [u64]) {
            let mut mixed = opaque(1u32);
            fourfold! { fourfold! { fourfold! { fourfold! { fourfold! {
                mixed = (mixed ^ mixed >> 7).wrapping_mul($value);
            } } } } }
            opaque(mixed);
            unsafe {
                TILE.write($value);
                (*out)[0] = READERS[opaque(1)]();
            }
        }
    };
}

//> first expect=12346
long_kernel!(first, 12345);
//> second expect=54322
long_kernel!(second, 54321);
