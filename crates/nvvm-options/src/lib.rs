//! The options that `cuda_builder` hands to the `nvvm-rustc` driver. Internal to the two.
//!
//! They travel as `--nvvm-NAME=VALUE` arguments, which the driver removes before rustc sees the rest;
//! `-Cllvm-args` would split a path at its spaces. Only the crate that becomes PTX needs them. The
//! architecture, pipeline and debug info are rustc's own `-Ctarget-cpu`, `-Copt-level` and `-Cdebuginfo`.

mod log;

use std::convert::identity;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

pub use log::{LOG_VAR, logger};
use nvvm_sys::NvvmOption;

/// The target that device code is compiled for.
pub const TARGET: &str = "nvptx64-nvidia-cuda";

/// The variable that names the stock rustc, which gets every invocation that is not for [`TARGET`].
pub const HOST_RUSTC_VAR: &str = "NVVM_HOST_RUSTC";

/// In the compiler's error about a missing function, these words stand before the name of a dependency.
pub const DECLARED_IN: &str = "it is declared by";

/// The kernel that runs a program's `fn main`. Its one parameter points to the output channel.
pub const PROGRAM_ENTRY: &str = "rust_program";

/// The `u32` that a module exports: the most stack that a host must reserve for any of its kernels.
pub const STACK_BYTES: &str = "RUST_STACK_BYTES";

/// The text that every module exports: a line with the format's version, 1, then for each kernel that needs a stack or a
/// shape its name, its stack in bytes, and the three sides of its block and of its cluster. 0 is any.
pub const KERNEL_NEEDS: &str = "RUST_KERNEL_NEEDS";

/// A kernel with more bytes of stack gets a warning, and they are reserved only once it is launched.
pub const LARGE_STACK: usize = 64 * 1024;

/// The text that every module exports: a line with the format's version, 1, then for each kernel with a fast entry its
/// name and the steps of its precondition.
pub const PRECONDITIONS: &str = "RUST_PRECONDITIONS";

/// The text in which a module describes its kernels' parameters.
pub const SIGNATURES: &str = "RUST_SIGNATURES";

/// What that text starts with, ahead of the format's version. It finds the text in a cubin.
pub const SIGNATURES_HEADER: &str = "rust-kernel-signatures\t";

pub use nvvm_sys::ptx::FAST_ENTRY;

const PREFIX: &str = "--nvvm-";

/// What a panic on the device reports before it fails the launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Panics {
    /// Nothing: a bare trap.
    Trap,
    /// The place, literal messages and the operands of built-in checks, with no formatting code.
    Brief,
    /// The place and any formatted message.
    Full,
}

impl Display for Panics {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Trap => "trap",
            Self::Brief => "brief",
            Self::Full => "full",
        })
    }
}

impl FromStr for Panics {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        [Self::Trap, Self::Brief, Self::Full]
            .into_iter()
            .find(|mode| mode.to_string() == text)
            .ok_or_else(|| format!("expected `trap`, `brief` or `full`, found `{text}`"))
    }
}

/// A field of [`Options`], as the values of its arguments.
trait Field {
    fn values(&self) -> Vec<String>;
    fn set(&mut self, value: &str) -> Result<(), String>;
}

fn parse<T: FromStr<Err: Display>>(value: &str) -> Result<T, String> {
    value.parse().map_err(|error: T::Err| error.to_string())
}

macro_rules! single_fields {
    ($($ty:ty: $show:expr),*) => {$(
        impl Field for $ty {
            fn values(&self) -> Vec<String> {
                vec![$show(self).to_string()]
            }

            fn set(&mut self, value: &str) -> Result<(), String> {
                parse(value).map(|value| *self = value)
            }
        }

        impl Field for Option<$ty> {
            fn values(&self) -> Vec<String> {
                self.iter().flat_map(Field::values).collect()
            }

            fn set(&mut self, value: &str) -> Result<(), String> {
                parse(value).map(|value| *self = Some(value))
            }
        }
    )*};
}

single_fields!(bool: identity, u64: identity, Panics: identity, PathBuf: Path::display);

impl<T: Display + FromStr<Err: Display>> Field for Vec<T> {
    fn values(&self) -> Vec<String> {
        self.iter().map(T::to_string).collect()
    }

    fn set(&mut self, value: &str) -> Result<(), String> {
        parse(value).map(|value| self.push(value))
    }
}

/// Declares [`Options`]. A field's argument has its name, with dashes.
macro_rules! options {
    ($($(#[$doc:meta])* $name:ident: $ty:ty = $default:expr,)*) => {
        /// Everything about a compilation that rustc has no flag for.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct Options {
            $($(#[$doc])* pub $name: $ty,)*
        }

        impl Default for Options {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl Options {
            fn fields(&mut self) -> Vec<(String, &mut dyn Field)> {
                vec![$((stringify!($name).replace('_', "-"), &mut self.$name),)*]
            }
        }
    };
}

options! {
    /// The libnvvm shared library. Without it, no PTX can be made.
    libnvvm: Option<PathBuf> = None,
    /// The libdevice bitcode. Without it, a use of its functions is an error.
    libdevice: Option<PathBuf> = None,
    /// Where to keep a copy of the text given to libnvvm.
    keep_ir: Option<PathBuf> = None,
    /// Where to write the optimised LLVM module as bitcode.
    keep_bitcode: Option<PathBuf> = None,
    /// Where to write the kernels' signatures, for launchers.
    keep_signatures: Option<PathBuf> = None,
    /// Where compiled kernels are kept for later builds.
    cache_dir: Option<PathBuf> = None,
    /// How much that folder may hold.
    cache_bytes: u64 = 0,
    /// If there are any, the crate is the host's own, and only these of its modules are compiled.
    modules: Vec<String> = Vec::new(),
    /// Whether libnvvm optimises. By default it does unless `-Copt-level` is 0.
    libnvvm_opts: Option<bool> = None,
    /// The user's choices for libnvvm, which every route to PTX passes on.
    libnvvm_flags: Vec<NvvmOption> = Vec::new(),
    /// By default `Full` at `-Copt-level=0`, else `Brief`.
    panics: Option<Panics> = None,
    /// Seconds after which libnvvm counts as hung.
    timeout: u64 = 600,
    /// Send the `libm` crate's functions to libdevice.
    override_libm: bool = true,
    /// Place immutable statics in constant memory while they fit.
    constant_memory: bool = false,
    /// The kept IR becomes LTO IR for another linker.
    lto_ir: bool = false,
    /// Check that `core` and `alloc` have all that the backend knows of them by name.
    check_library: bool = false,
    /// The passes and stages to leave out.
    skip_passes: Vec<String> = Vec::new(),
    /// If there are any, the only passes to run. The output is the form that they leave.
    only_passes: Vec<String> = Vec::new(),
    /// The passes before which the module is written to `dump_dir`.
    dump_before: Vec<String> = Vec::new(),
    /// The passes after which it is.
    dump_after: Vec<String> = Vec::new(),
    /// A folder that exists.
    dump_dir: PathBuf = PathBuf::new(),
}

impl Options {
    /// The driver arguments that stand for these options.
    pub fn to_args(&self) -> Vec<String> {
        let arguments = |(name, field): (String, &mut dyn Field)| {
            field.values().into_iter().map(move |value| format!("{PREFIX}{name}={value}"))
        };
        self.clone().fields().into_iter().flat_map(arguments).collect()
    }

    /// Removes our arguments from a command line and returns what they say. A list takes every mention, and any
    /// other option the last.
    pub fn take_from(args: &mut Vec<String>) -> Result<Self, String> {
        let mut options = Self::default();
        for arg in args.extract_if(.., |arg| arg.starts_with(PREFIX)) {
            let (name, value) =
                arg[PREFIX.len()..].split_once('=').ok_or(format!("`{arg}` needs a value"))?;
            let field = options.fields().into_iter().find(|field| field.0 == name);
            let (_, field) = field.ok_or(format!("`{arg}`: no such option"))?;
            field.set(value).map_err(|why| format!("`{arg}`: {why}"))?;
        }
        Ok(options)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_survive_a_command_line() {
        let options = Options {
            libnvvm: Some("/a b/é=1/libnvvm.so".into()),
            panics: Some(Panics::Trap),
            libnvvm_opts: Some(false),
            libnvvm_flags: vec![NvvmOption::NoFmaContraction, NvvmOption::Ftz],
            override_libm: false,
            ..Options::default()
        };
        let mut args = [vec!["rustc".to_owned()], options.to_args(), vec!["lib.rs".to_owned()]].concat();
        assert_eq!(Options::take_from(&mut args), Ok(options));
        assert_eq!(args, ["rustc", "lib.rs"]);
    }

    #[test]
    fn a_wrong_option_is_named() {
        let error = Options::take_from(&mut vec!["--nvvm-fmaa=true".to_owned()]).unwrap_err();
        assert_eq!(error, "`--nvvm-fmaa=true`: no such option");
    }
}
