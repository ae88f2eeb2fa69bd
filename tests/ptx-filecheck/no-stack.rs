//! Tables, large parameters and arrays with constant loops stay off the stack, and so does a panic.

//@ pipeline: release

// CHECK-NOT: {{[[:space:]]\.local|(ld|st)\.local}}

use cuda_std::prelude::*;

const SQUARES: [u32; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    while index < 256 {
        table[index] = (index * index) as u32;
        index += 1;
    }
    table
};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Large([u32; 128]);

#[kernel]
pub unsafe fn table(indices: &[usize], out: *mut u32) {
    unsafe { *out = SQUARES[indices[0]] };
}

#[kernel]
pub unsafe fn parameter(large: Large, indices: &[usize], out: *mut u32) {
    unsafe { *out = large.0[indices[0]] };
}

#[kernel]
pub unsafe fn schedule(input: &[u32], out: *mut u32) {
    let mut words = [0u32; 48];
    for index in 0..48 {
        words[index] =
            if index < 8 { input[index] } else { words[index - 8].rotate_left(3) ^ words[index - 3] };
    }
    unsafe { *out = words.iter().rev().fold(0, |sum, &word| sum.rotate_left(1) ^ word) };
}

#[kernel]
pub unsafe fn element_or_default(quads: &[[u32; 4]], index: usize, count: usize, out: *mut u32) {
    let default = [0; 4];
    let [[a, b, c, d]] = [index].map(|index| if index < count { quads[index] } else { default });
    unsafe { *out = a * b + c * d };
}
