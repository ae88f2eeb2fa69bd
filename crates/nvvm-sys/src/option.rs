//! libnvvm's command-line options.

use std::fmt;
use std::str::FromStr;

use crate::NvvmArch;

/// An option of `nvvmCompileProgram`. `Display` and `FromStr` use libnvvm's spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NvvmOption {
    /// Full debug info. Valid only with [`NoOpts`](Self::NoOpts).
    GenDebugInfo,
    /// Line info.
    GenLineInfo,
    /// Do not optimise.
    NoOpts,
    /// The architecture to compile for.
    Arch(NvvmArch),
    /// Flush `f32` subnormals to zero.
    Ftz,
    /// Approximate `f32` square roots.
    FastSqrt,
    /// Approximate `f32` division.
    FastDiv,
    /// Fuse only the operations that are flagged `contract`.
    NoFmaContraction,
    /// Make LTO IR instead of PTX.
    GenLto,
}

impl fmt::Display for NvvmOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Arch(arch) => return write!(f, "-arch={arch}"),
            Self::GenDebugInfo => "-g",
            Self::GenLineInfo => "-generate-line-info",
            Self::NoOpts => "-opt=0",
            Self::Ftz => "-ftz=1",
            Self::FastSqrt => "-prec-sqrt=0",
            Self::FastDiv => "-prec-div=0",
            Self::NoFmaContraction => "-fma=0",
            Self::GenLto => "-gen-lto",
        })
    }
}

impl FromStr for NvvmOption {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        use NvvmOption::{FastDiv, FastSqrt, Ftz, GenDebugInfo, GenLineInfo, NoFmaContraction, NoOpts};
        if let Some(arch) = text.strip_prefix("-arch=") {
            return arch.parse().map(Self::Arch).map_err(|error| error.to_string());
        }
        [GenDebugInfo, GenLineInfo, NoOpts, Ftz, FastSqrt, FastDiv, NoFmaContraction, Self::GenLto]
            .into_iter()
            .find(|option| option.to_string() == text)
            .ok_or_else(|| format!("unknown libnvvm option `{text}`"))
    }
}
