//! Facts about a function that LLVM's C API does not give.

mod flow;
mod origin;

pub(crate) use flow::{Flow, Loop};
pub(crate) use origin::{Origin, origin};
