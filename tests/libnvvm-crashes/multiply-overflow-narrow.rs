//! From sm_100 on, libnvvm 13.5 refuses a multiplication with overflow below 64 bits unless it optimises.

// CHECK: .entry k

use cuda_std::prelude::kernel;

#[kernel]
pub unsafe fn k(a: u8, b: i16, c: u32, out: *mut (Option<u8>, Option<i16>, Option<u32>)) {
    unsafe { *out = (a.checked_mul(a), b.checked_mul(b), c.checked_mul(c)) };
}
