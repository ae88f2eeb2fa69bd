//! NVIDIA's side of the compiler: architectures, toolkits, libnvvm, loaded at run time, and mends to its PTX.
//!
//! libnvvm crashes on some valid input, so compilers call it through [`compile_isolated`].

mod arch;
mod child;
mod library;
mod option;
pub mod ptx;
mod search;
mod toolkit;

pub use arch::{NvvmArch, UnknownArch};
pub use child::{Compiled, Failure, Job, Worker, compile_isolated, compile_to_lto_ir, serve_if_child};
pub use library::{Libnvvm, LoadError, NvvmError, NvvmProgram};
pub use option::NvvmOption;
pub use search::{SEARCH_VARS, Search};
pub use toolkit::{CudaVersion, Origin, Toolkit, ToolkitError};
