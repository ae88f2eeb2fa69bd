//! Facts about a function that LLVM's C API does not give.

mod flow;
mod hints;
mod origin;
mod reach;
mod slices;
mod trips;

pub(crate) use flow::{Flow, Loop};
pub(crate) use origin::{Origin, origin};
pub(crate) use reach::reachable;
pub(crate) use slices::slices;
pub(crate) use trips::constant_trips;
