//! Turns an LLVM 22 module into PTX, by way of NVVM IR that every libnvvm compiles correctly.
//!
//! [`pipeline::STAGES`] lists the passes. This crate knows nothing of rustc, and is internal to the backend: its
//! interface may change in any release.

#![deny(unsafe_code)]

mod analysis;
pub mod debug_info;
pub mod intrinsics;
mod join;
mod legalize;
pub mod llvm;
mod optimize;
pub mod pipeline;
mod print;
mod split;
mod threads;
mod validate;

use std::fmt;

use nvvm_options::Options;
use nvvm_sys::{NvvmArch, NvvmOption};
pub use print::is_ptx_name;

/// NVVM's address spaces.
pub mod space {
    pub const GENERIC: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const SHARED: u32 = 3;
    pub const CONSTANT: u32 = 4;

    /// The constraint with which assembly takes an address.
    pub(crate) fn address_class(address: crate::llvm::Value) -> char {
        if address.ty().address_space() == SHARED { 'r' } else { 'l' }
    }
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

/// A string attribute of a kernel: the pointer parameters, from 0, to whose memory any bits may be written.
pub const PLAIN_OUTPUTS: &str = "plain-outputs";

/// A string attribute of a function in which some checks are deferred.
const DEFERS_CHECKS: &str = "defers-checks";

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
    pub fn new(arch: NvvmArch, optimize: bool, debug: DebugLevel, options: &Options) -> Self {
        let fast_sqrt = options.libnvvm_flags.contains(&NvvmOption::FastSqrt);
        Self { arch, optimize, debug, fast_sqrt, lto_ir: options.lto_ir }
    }

    /// Whether the architecture has at least this compute capability.
    pub fn at_least(&self, capability: u32) -> bool {
        self.arch.capability_value() >= capability
    }
}

/// Something that cannot be compiled, or that is warned of.
#[derive(Debug)]
pub struct Problem {
    /// The name of the function or variable that holds it, or nothing.
    pub symbol: String,
    pub message: String,
    pub notes: Vec<String>,
}

impl Problem {
    fn general(message: String) -> Self {
        Self { symbol: String::new(), message, notes: Vec::new() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.symbol.is_empty() {
            write!(f, "in `{}`: ", self.symbol)?;
        }
        f.write_str(&self.message)?;
        self.notes.iter().try_for_each(|note| write!(f, "\nnote: {note}"))
    }
}
