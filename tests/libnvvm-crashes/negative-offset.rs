//! A negative offset in an initialiser gives invalid PTX.

// REFUSED: cannot point in front of an object

use cuda_std::prelude::kernel;

static BYTES: [u8; 8] = [1; 8];
static mut BEFORE: *const u8 = BYTES.as_ptr().wrapping_sub(3);

#[kernel]
pub unsafe fn k(out: *mut *const u8) {
    unsafe { *out = (&raw const BEFORE).read_volatile() };
}
