//! An exported name with a dot gives invalid PTX.

// REFUSED: PTX cannot spell the exported name `a.b`

use cuda_std::prelude::kernel;

#[unsafe(export_name = "a.b")]
static DOTTED: u32 = 1;

#[kernel]
pub unsafe fn k(out: *mut u32) {
    unsafe { *out = DOTTED };
}
