//! A shape or type that tensor cores lack does not compile.
//@ arch: sm_90a
//@ pipeline: release

use cuda_std::lowp::{Bf16, E4m3, F16};
use cuda_std::mma::{Fragment, Shape};
use cuda_std::wgmma::Descriptor;

pub unsafe fn mixed(a: Fragment<F16, 4>, b: Fragment<Bf16, 2>) -> [f32; 4] {
    unsafe { Shape::<16, 8, 16>::mma(a, b, [0.0f32; 4]) } //~ ERROR
}

pub unsafe fn transposed_bytes(d: &mut [f32; 4], a: Descriptor<E4m3>, b: Descriptor<E4m3, true>) {
    unsafe { Shape::<64, 8, 32>::wgmma(d, a, b, true) } //~ ERROR
}

pub unsafe fn too_few_rows(d: &mut [f32; 4], a: Descriptor<F16>) {
    unsafe { Shape::<32, 8, 16>::wgmma(d, a, a, true) } //~ ERROR no `wgmma` of
}
