//! A GPU has no scalable vectors.

#![feature(rustc_attrs)]
#![allow(internal_features, dead_code)]

use cuda_std::prelude::*;

#[derive(Clone, Copy)]
#[rustc_scalable_vector(4)]
struct Scalable(f32);

unsafe extern "Rust" {
    fn make() -> Scalable;
}

#[kernel]
pub unsafe fn entry() {
    let _vector = unsafe { make() }; //~ ERROR scalable vector
}
