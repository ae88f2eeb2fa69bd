//! The passes that run before libnvvm sees the module, to make it faster.
//!
//! Scheduling, partial unrolling and vector accesses are left to libnvvm.

pub(crate) mod barriers;
pub(crate) mod breaks;
pub(crate) mod bulk;
pub(crate) mod cells;
pub(crate) mod checks;
pub(crate) mod choices;
pub(crate) mod constants;
pub(crate) mod copies;
pub(crate) mod counters;
pub(crate) mod defaults;
pub(crate) mod elements;
pub(crate) mod exits;
pub(crate) mod failures;
pub(crate) mod fields;
pub(crate) mod fills;
pub(crate) mod idioms;
pub(crate) mod inlining;
pub(crate) mod joins;
pub(crate) mod latches;
pub(crate) mod llvm_passes;
pub(crate) mod loads;
pub(crate) mod matches;
pub(crate) mod meetings;
pub(crate) mod narrowing;
pub(crate) mod panics;
pub(crate) mod precondition;
pub(crate) mod predicates;
pub(crate) mod raising;
pub(crate) mod recomputing;
mod references;
pub(crate) mod registers;
pub(crate) mod reloads;
pub(crate) mod selects;
pub(crate) mod shared;
pub(crate) mod slots;
pub(crate) mod small_arrays;
pub(crate) mod spaces;
pub(crate) mod subslices;
pub(crate) mod swaps;
pub(crate) mod traps;
mod twins;
pub(crate) mod unroll;
pub(crate) mod warp_numbers;
pub(crate) mod whole_warps;
