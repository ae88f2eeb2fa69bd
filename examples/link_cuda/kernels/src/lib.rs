//! The Rust half: a kernel that calls CUDA C++, and a function that CUDA C++ calls.

use cuda_std::externally_visible;
use cuda_std::prelude::*;

unsafe extern "C" {
    /// Defined in `other.cu`.
    #[cfg_attr(target_os = "cuda", nvvm::linked)]
    safe fn cpp_triangle(n: u32) -> u32;
}

#[externally_visible]
#[unsafe(no_mangle)]
pub extern "C" fn rust_square_root(n: u32) -> u32 {
    n.isqrt()
}

#[kernel]
pub fn triangles(mut out: OutSlice<u32>) {
    if let Some((i, slot)) = out.get_mut() {
        *slot = cpp_triangle(i as u32);
    }
}
