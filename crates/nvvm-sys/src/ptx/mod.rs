//! Edits to the PTX that libnvvm and nvlink return.

mod callees;
mod negation;
mod order;
mod unrolling;

pub use callees::keep_callees;
pub use negation::widen_negations;
pub use order::sort_variables;
pub use unrolling::{LARGE_STEP, keep_loops_rolled};
