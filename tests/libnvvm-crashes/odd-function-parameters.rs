//! `i96` and `i256` in a signature crash libnvvm, and an empty result gives invalid PTX.

// CHECK: call

use cuda_std::prelude::kernel;

#[inline(never)]
fn pass<T>(value: T) -> T {
    core::hint::black_box(value)
}

#[kernel]
pub unsafe fn k(out: *mut ([u8; 3], [u32; 3], [u64; 4], [u8; 0])) {
    unsafe { *out = (pass((*out).0), pass((*out).1), pass((*out).2), pass([])) };
}
