//! Polymorphic recursion ends at the recursion limit.

#![recursion_limit = "16"]
#![allow(unconditional_recursion)]

use cuda_std::prelude::*;

#[inline(never)]
fn nest<T>(value: T) {
    nest((value,)); //~ ERROR reached the recursion limit
}

#[kernel]
pub fn entry() {
    nest(1u8);
}
