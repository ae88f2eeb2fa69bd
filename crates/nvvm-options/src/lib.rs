//! The options that `cuda_builder` hands to the `nvvm-rustc` driver. Internal to the two.
//!
//! They travel as `--nvvm-NAME=VALUE` arguments, which the driver removes before rustc sees the rest;
//! `-Cllvm-args` would split a path at its spaces. Only the crate that becomes PTX needs them. The
//! architecture, pipeline and debug info are rustc's own `-Ctarget-cpu`, `-Copt-level` and `-Cdebuginfo`.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

/// The target that device code is compiled for.
pub const TARGET: &str = "nvptx64-nvidia-cuda";

/// The variable that names the stock rustc, which gets every invocation that is not for [`TARGET`].
pub const HOST_RUSTC_VAR: &str = "NVVM_HOST_RUSTC";

/// The kernel that runs a program's `fn main`. Its one parameter points to the output channel.
pub const PROGRAM_ENTRY: &str = "rust_program";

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

/// Everything about a compilation that rustc has no flag for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// The libnvvm shared library. Without it, no PTX can be made.
    pub libnvvm: Option<PathBuf>,
    /// The libdevice bitcode. Without it, a use of its functions is an error.
    pub libdevice: Option<PathBuf>,
    /// Where to keep a copy of the text given to libnvvm.
    pub keep_ir: Option<PathBuf>,
    /// Where to write the optimised LLVM module as bitcode.
    pub keep_bitcode: Option<PathBuf>,
    /// Where to write the kernels' signatures, for launchers.
    pub keep_signatures: Option<PathBuf>,
    /// Whether libnvvm optimises. By default it does unless `-Copt-level` is 0.
    pub libnvvm_opts: Option<bool>,
    /// By default `Full` at `-Copt-level=0`, else `Brief`.
    pub panics: Option<Panics>,
    /// Seconds after which libnvvm counts as hung.
    pub timeout: u64,
    /// Fuse `a * b + c`.
    pub fma: bool,
    /// Flush `f32` subnormals to zero.
    pub ftz: bool,
    /// Approximate `f32` square roots.
    pub fast_sqrt: bool,
    /// Approximate `f32` division.
    pub fast_div: bool,
    /// Send the `libm` crate's functions to libdevice.
    pub override_libm: bool,
    /// Place immutable statics in constant memory while they fit.
    pub constant_memory: bool,
    /// The kept IR becomes LTO IR for another linker.
    pub lto_ir: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            libnvvm: None,
            libdevice: None,
            keep_ir: None,
            keep_bitcode: None,
            keep_signatures: None,
            libnvvm_opts: None,
            panics: None,
            timeout: 600,
            fma: true,
            ftz: false,
            fast_sqrt: false,
            fast_div: false,
            override_libm: true,
            constant_memory: false,
            lto_ir: false,
        }
    }
}

impl Options {
    /// The driver arguments that stand for these options.
    pub fn to_args(&self) -> Vec<String> {
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
        [
            ("libnvvm", path(&self.libnvvm)),
            ("libdevice", path(&self.libdevice)),
            ("keep-ir", path(&self.keep_ir)),
            ("keep-bitcode", path(&self.keep_bitcode)),
            ("keep-signatures", path(&self.keep_signatures)),
            ("libnvvm-opts", self.libnvvm_opts.map(|on| on.to_string())),
            ("panics", self.panics.map(|mode| mode.to_string())),
            ("timeout", Some(self.timeout.to_string())),
            ("fma", Some(self.fma.to_string())),
            ("ftz", Some(self.ftz.to_string())),
            ("fast-sqrt", Some(self.fast_sqrt.to_string())),
            ("fast-div", Some(self.fast_div.to_string())),
            ("override-libm", Some(self.override_libm.to_string())),
            ("constant-memory", Some(self.constant_memory.to_string())),
            ("lto-ir", Some(self.lto_ir.to_string())),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{PREFIX}{name}={}", value?)))
        .collect()
    }

    /// Removes our arguments from a command line and returns what they say. The last mention wins.
    pub fn take_from(args: &mut Vec<String>) -> Result<Self, String> {
        let mut options = Self::default();
        for arg in args.extract_if(.., |arg| arg.starts_with(PREFIX)) {
            let (name, value) =
                arg[PREFIX.len()..].split_once('=').ok_or(format!("`{arg}` needs a value"))?;
            options.set(name, value).map_err(|why| format!("`{arg}`: {why}"))?;
        }
        Ok(options)
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        fn parse<T: FromStr<Err: Display>>(value: &str) -> Result<T, String> {
            value.parse().map_err(|error: T::Err| error.to_string())
        }
        match name {
            "libnvvm" => self.libnvvm = Some(value.into()),
            "libdevice" => self.libdevice = Some(value.into()),
            "keep-ir" => self.keep_ir = Some(value.into()),
            "keep-bitcode" => self.keep_bitcode = Some(value.into()),
            "keep-signatures" => self.keep_signatures = Some(value.into()),
            "libnvvm-opts" => self.libnvvm_opts = Some(parse(value)?),
            "panics" => self.panics = Some(parse(value)?),
            "timeout" => self.timeout = parse(value)?,
            "fma" => self.fma = parse(value)?,
            "ftz" => self.ftz = parse(value)?,
            "fast-sqrt" => self.fast_sqrt = parse(value)?,
            "fast-div" => self.fast_div = parse(value)?,
            "override-libm" => self.override_libm = parse(value)?,
            "constant-memory" => self.constant_memory = parse(value)?,
            "lto-ir" => self.lto_ir = parse(value)?,
            _ => return Err("no such option".to_owned()),
        }
        Ok(())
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
            fma: false,
            ftz: true,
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
