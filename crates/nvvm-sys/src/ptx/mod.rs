//! Edits to the PTX that libnvvm and nvlink return.

mod callees;
mod endings;
mod entries;
mod flow;
mod ladders;
mod negation;
mod operands;
mod order;
mod panics;
mod predicates;
mod products;
mod shared;
mod sums;
mod unrolling;
mod version;

pub use callees::keep_callees;
pub use endings::exit_after_panics;
pub use entries::{FAST_ENTRY, PRECONDITION_MARK, add_fast_entries};
pub use ladders::flatten_ladders;
pub use negation::widen_negations;
pub use order::sort_variables;
pub use panics::separate_panics;
pub use predicates::choose_predicates;
pub use products::shorten_products;
pub use shared::keep_shared_addresses;
pub use sums::predicate_sums;
pub use unrolling::{LARGE_STEP, keep_loops_rolled};
pub use version::{OLDEST_VERSION, declare_oldest_version, version_of};
