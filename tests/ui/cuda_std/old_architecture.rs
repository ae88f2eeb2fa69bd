//! A feature that the architecture lacks is an error at the user's line, which names the one needed.

use cuda_std::lowp::Bf16;
use cuda_std::mma::{Fragment, Shape};
use cuda_std::prelude::*;
use cuda_std::{cluster, cp_async, tma, warp, wgmma};

#[kernel]
pub unsafe fn too_new(out: *mut [f32; 4], a: Fragment<Bf16, 4>, b: Fragment<Bf16, 2>) {
    unsafe {
        cp_async::wait_all(); //~ ERROR sm_80
        *out = Shape::<16, 8, 16>::mma(a, b, *out); //~ ERROR sm_80
        cluster::sync(); //~ ERROR sm_90
        tma::commit_group(); //~ ERROR sm_90
        warp::elect(warp::FULL_MASK); //~ ERROR sm_90
        wgmma::commit_group(); //~ ERROR sm_90a
    }
}
