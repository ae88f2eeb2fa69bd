//! Questions to rustc. Nothing here knows LLVM.

pub(crate) mod attrs;
pub(crate) mod checks;
pub(crate) mod symbols;
pub(crate) mod trace;
