//! Printing has no recursion, but ptxas sees a cycle among its calls through pointers. The host must be told.

// CHECK: RUST_STACK_BYTES[4] = {0, {{[1-9][0-9]*}}};

use cuda_std::prelude::*;

#[kernel]
pub fn prints(number: i32) {
    println!("{number:3}");
}
