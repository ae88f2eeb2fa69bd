//! Edits to the PTX that libnvvm and nvlink return.

mod callees;
mod negation;
mod order;

pub use callees::keep_callees;
pub use negation::widen_negations;
pub use order::sort_variables;
