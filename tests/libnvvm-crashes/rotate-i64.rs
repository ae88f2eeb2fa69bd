//! libnvvm does not mask the count of a 64-bit rotation.

// CHECK: and.b{{.*}}, 63;

use cuda_std::prelude::kernel;

#[kernel]
pub unsafe fn k(a: u64, count: u32, out: *mut u64) {
    unsafe { *out = a.rotate_left(count) };
}
