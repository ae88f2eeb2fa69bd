//! libnvvm's command-line options.

use std::fmt;
use std::str::FromStr;

use crate::NvvmArch;

/// Declares [`NvvmOption`], from each flag's spelling and, if CUDA C++ that is linked in must agree with it, nvcc's.
macro_rules! flags {
    ($($(#[$doc:meta])* $name:ident = $text:literal $(or $nvcc:literal)?,)*) => {
        /// An option of `nvvmCompileProgram`. `Display` and `FromStr` use libnvvm's spelling.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum NvvmOption {
            /// The architecture to compile for.
            Arch(NvvmArch),
            $($(#[$doc])* $name,)*
        }

        impl NvvmOption {
            /// The same option for nvcc.
            #[doc(hidden)]
            pub fn for_nvcc(self) -> Option<&'static str> {
                match self {
                    $($(Self::$name => Some($nvcc),)?)*
                    _ => None,
                }
            }
        }

        impl fmt::Display for NvvmOption {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    Self::Arch(arch) => write!(f, "-arch={arch}"),
                    $(Self::$name => f.write_str($text),)*
                }
            }
        }

        impl FromStr for NvvmOption {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                match (text, text.strip_prefix("-arch=")) {
                    (_, Some(arch)) => arch.parse().map(Self::Arch).map_err(|error| error.to_string()),
                    $(($text, _) => Ok(Self::$name),)*
                    _ => Err(format!("unknown libnvvm option `{text}`")),
                }
            }
        }
    };
}

flags! {
    /// Full debug info. Valid only with [`NoOpts`](Self::NoOpts).
    GenDebugInfo = "-g",
    /// Line info.
    GenLineInfo = "-generate-line-info",
    /// Do not optimise.
    NoOpts = "-opt=0",
    /// Flush `f32` subnormals to zero.
    Ftz = "-ftz=1" or "--ftz=true",
    /// Approximate `f32` square roots.
    FastSqrt = "-prec-sqrt=0" or "--prec-sqrt=false",
    /// Approximate `f32` division.
    FastDiv = "-prec-div=0" or "--prec-div=false",
    /// Fuse only the operations that are flagged `contract`.
    NoFmaContraction = "-fma=0" or "--fmad=false",
    /// Make LTO IR instead of PTX.
    GenLto = "-gen-lto",
}
