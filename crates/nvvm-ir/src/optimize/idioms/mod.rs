//! Gives everyday Rust the form that its C++ twin has, which is the one that later passes and libnvvm know.

pub(crate) mod bytes;
pub(crate) mod chunks;
pub(crate) mod cursors;
pub(crate) mod distances;
pub(crate) mod freezes;
pub(crate) mod high_halves;
pub(crate) mod inclusive;
pub(crate) mod moves;
pub(crate) mod offsets;
pub(crate) mod orderings;
pub(crate) mod pairs;
pub(crate) mod powers;
pub(crate) mod reductions;
pub(crate) mod small_ifs;
pub(crate) mod small_numbers;
pub(crate) mod tables;
pub(crate) mod variants;
