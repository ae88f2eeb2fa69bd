//! Turns an LLVM 22 module into NVVM IR text that every libnvvm compiles correctly.
//!
//! The stages are [`optimize`], [`legalize`], [`validate`] and [`print`], in that order. This crate knows
//! nothing of rustc, and is internal to the backend: its interface may change in any release.

mod analysis;
pub mod debug_info;
pub mod intrinsics;
mod join;
mod legalize;
pub mod llvm;
mod optimize;
mod print;
mod split;
mod validate;

pub use join::join_ptx;
pub use legalize::legalize;
use nvvm_sys::NvvmArch;
pub use optimize::optimize;
pub use print::{is_ptx_name, print};
pub use split::{Part, split};
pub use validate::{Problem, validate};

/// NVVM's address spaces.
pub mod space {
    pub const GENERIC: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const SHARED: u32 = 3;
    pub const CONSTANT: u32 = 4;
}

/// What a kernel can be annotated with. Each is a string attribute of that name, holding an integer.
pub const ANNOTATIONS: &[&str] = &[
    "maxntidx",
    "maxntidy",
    "maxntidz",
    "reqntidx",
    "reqntidy",
    "reqntidz",
    "minctasm",
    "maxnreg",
    "cluster_dim_x",
    "cluster_dim_y",
    "cluster_dim_z",
    "cluster_max_blocks",
];

/// A string attribute of a kernel: the by-value parameters, from 0, that are used in place and never written.
pub const GRID_CONSTANT: &str = "grid_constant";

/// A string attribute of a kernel: its slice parameters, each as `POINTER:BYTES`, the index of the pointer, which
/// the length follows, and the size of an element that may be read at any time, or 0 if reading is not known to be safe.
pub const SLICES: &str = "slices";

/// How much debug info is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DebugLevel {
    None,
    Lines,
    /// Lines, variables and types. libnvvm must then be told not to optimise.
    Full,
}

/// What the stages need to know about a compilation.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    pub arch: NvvmArch,
    pub optimize: bool,
    pub debug: DebugLevel,
    pub fast_sqrt: bool,
    /// Whether the user gets LTO IR, and makes the PTX elsewhere.
    pub lto_ir: bool,
}

impl Config {
    /// Whether the architecture has at least this compute capability.
    pub fn at_least(&self, capability: u32) -> bool {
        self.arch.capability_value() >= capability
    }
}
