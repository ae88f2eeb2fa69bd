//! A constant that fails is an error in both pipelines, even where its code is optimised away.

use cuda_std::prelude::*;

fn needs_lanes<const N: usize>() {
    const { assert!(N > 0, "no lanes") }; //~ ERROR no lanes
}

#[kernel]
pub fn entry() {
    if false {
        needs_lanes::<0>();
    }
}
