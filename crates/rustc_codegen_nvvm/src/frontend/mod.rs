//! Questions to rustc. Nothing here knows LLVM.

pub(crate) mod attrs;
pub(crate) mod checks;
pub(crate) mod coordinates;
pub(crate) mod device_types;
pub(crate) mod edits;
pub(crate) mod grid_constants;
pub(crate) mod host_filled;
pub(crate) mod library;
pub(crate) mod loops;
pub(crate) mod modules;
pub(crate) mod old_header;
pub(crate) mod symbols;
pub(crate) mod trace;
