//! A release panic brings no formatting code, and its block ends the thread.

//@ pipeline: release

use cuda_std::prelude::*;

// CHECK-NOT: fmt
// CHECK: .entry speaks
// CHECK-NOT: {{fmt|noreturn}}
// CHECK: exit;
// CHECK-NOT: {{fmt|noreturn}}
// CHECK: __assertfail
// CHECK-NOT: fmt
// CHECK: trap;
// CHECK-NOT: fmt
#[kernel]
pub fn speaks(values: &[f32], index: usize) {
    assert!(values[index] > 0.0, "{} is not positive", values[index]);
    assert_eq!(values[..index].len(), u8::try_from(values.len()).unwrap().into());
}
