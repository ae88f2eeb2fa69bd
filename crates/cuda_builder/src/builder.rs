//! [`CudaBuilder`] and its options.

use std::path::{Path, PathBuf};
use std::time::Duration;

use nvvm_options::Options;

use crate::session::Kind;
use crate::{Budget, Build, CudaBuilderError, NvvmArch, NvvmOption, Panics, host, pipeline};

/// The variable with more passes to skip, parted by commas. `cargo nvvm bisect` sets it.
pub const SKIP_PASSES_VAR: &str = "NVVM_SKIP_PASSES";

/// How much the PTX tells debuggers and profilers about the Rust source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DebugInfo {
    /// Nothing.
    #[default]
    None,
    /// Files and lines, which do not change the generated code.
    LineTables,
    /// Functions, variables and types too. The release pipeline keeps only the lines.
    Full,
}

/// An intermediate form to keep beside the result, under the same name with another extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EmitOption {
    /// The NVVM IR text given to libnvvm, as `.ll`.
    LlvmIr,
    /// The optimised LLVM module, as `.bc`.
    Bitcode,
}

/// The kind of file that a build gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Output {
    /// PTX, which the driver compiles at load time for the architecture or any later one.
    #[default]
    Ptx,
    /// Machine code for one architecture.
    Cubin,
    /// Machine code for each architecture, and PTX for later GPUs.
    Fatbin,
    /// The NVVM IR text given to libnvvm.
    NvvmIr,
    /// NVIDIA's LTO IR, which nvlink or nvJitLink optimises together with CUDA C++.
    LtoIr,
}

/// Compiles a kernel crate. Setters return the builder; [`build`](Self::build) does the work.
#[derive(Clone, Debug)]
pub struct CudaBuilder {
    /// See [`release`](Self::release).
    pub release: bool,
    /// See [`nvvm_opts`](Self::nvvm_opts).
    pub nvvm_opts: bool,
    /// See [`arch`](Self::arch).
    pub arch: NvvmArch,
    /// See [`ftz`](Self::ftz).
    pub ftz: bool,
    /// See [`fast_sqrt`](Self::fast_sqrt).
    pub fast_sqrt: bool,
    /// See [`fast_div`](Self::fast_div).
    pub fast_div: bool,
    /// See [`fma_contraction`](Self::fma_contraction).
    pub fma_contraction: bool,
    /// See [`debug`](Self::debug).
    pub debug: DebugInfo,
    /// See [`generate_line_info`](Self::generate_line_info).
    pub generate_line_info: bool,
    /// See [`emit_llvm_ir`](Self::emit_llvm_ir) and [`emit_llvm_bitcode`](Self::emit_llvm_bitcode).
    pub emit: Option<EmitOption>,
    /// See [`copy_to`](Self::copy_to).
    pub ptx_file_copy_path: Option<PathBuf>,
    /// See [`final_module_path`](Self::final_module_path).
    pub final_module_path: Option<PathBuf>,
    /// See [`optix`](Self::optix).
    pub optix: bool,
    /// See [`override_libm`](Self::override_libm).
    pub override_libm: bool,
    /// See [`use_constant_memory_space`](Self::use_constant_memory_space).
    pub use_constant_memory_space: bool,
    /// See [`build_args`](Self::build_args).
    pub build_args: Vec<String>,
    pub(crate) input: PathBuf,
    pub(crate) modules: Vec<String>,
    pub(crate) dependencies: Vec<String>,
    pub(crate) kind: Kind,
    pub(crate) is_debug_chosen: bool,
    pub(crate) more_archs: Vec<NvvmArch>,
    pub(crate) output: Output,
    pub(crate) panics: Option<Panics>,
    pub(crate) cuda_path: Option<PathBuf>,
    pub(crate) libdevice: bool,
    pub(crate) timeout: Option<Duration>,
    pub(crate) target_dir: Option<PathBuf>,
    pub(crate) launchers: Option<PathBuf>,
    pub(crate) cuda_sources: Vec<PathBuf>,
    pub(crate) report: bool,
    pub(crate) budget: Option<Budget>,
    pub(crate) skip_passes: Vec<String>,
    pub(crate) dump_before: Vec<String>,
    pub(crate) dump_after: Vec<String>,
}

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($value:ident: $ty:ty) => $field:ident = $new:expr;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(mut self, $value: $ty) -> Self {
            self.$field = $new;
            self
        }
    )*};
}

fn owned(words: &[impl AsRef<str>]) -> Vec<String> {
    words.iter().map(|word| word.as_ref().to_owned()).collect()
}

impl CudaBuilder {
    /// A builder for the crate in the folder `path`, or for one `.rs` file that may use `cuda_std`.
    pub fn new(path: impl AsRef<Path>) -> Self {
        let release = host::is_release();
        Self {
            release,
            nvvm_opts: release,
            arch: NvvmArch::default(),
            ftz: false,
            fast_sqrt: false,
            fast_div: false,
            fma_contraction: true,
            debug: DebugInfo::None,
            generate_line_info: true,
            emit: None,
            ptx_file_copy_path: None,
            final_module_path: None,
            optix: false,
            override_libm: true,
            use_constant_memory_space: false,
            build_args: Vec::new(),
            input: path.as_ref().to_owned(),
            modules: Vec::new(),
            dependencies: Vec::new(),
            kind: Kind::Kernels,
            is_debug_chosen: false,
            more_archs: Vec::new(),
            output: Output::Ptx,
            panics: None,
            cuda_path: None,
            libdevice: true,
            timeout: None,
            target_dir: None,
            launchers: None,
            cuda_sources: Vec::new(),
            report: false,
            budget: None,
            skip_passes: Vec::new(),
            dump_before: Vec::new(),
            dump_after: Vec::new(),
        }
    }

    /// Chooses the pipeline: optimised, or unoptimised with overflow checks and debug assertions. By default it
    /// follows the host's cargo profile; outside a build script it is release. This also sets `nvvm_opts`.
    #[must_use]
    pub fn release(mut self, release: bool) -> Self {
        (self.release, self.nvvm_opts) = (release, release);
        self
    }

    /// The debug info level. The default is line tables in the debug pipeline, and none in release.
    #[must_use]
    pub fn debug(mut self, level: DebugInfo) -> Self {
        (self.debug, self.is_debug_chosen) = (level, true);
        self
    }

    /// The oldest architecture that the PTX runs on, in place of any named before. The default is `Compute75`.
    #[must_use]
    pub fn arch(mut self, arch: NvvmArch) -> Self {
        (self.arch, self.more_archs) = (arch, Vec::new());
        self
    }

    /// Makes the result a fatbin with machine code for each of `archs`, and PTX for later GPUs. The crate is
    /// compiled once for each, with that architecture's `cfg(target_feature)`.
    #[must_use]
    pub fn fatbin(mut self, archs: impl IntoIterator<Item = NvvmArch>) -> Self {
        let mut archs = archs.into_iter();
        self.arch = archs.next().unwrap_or(self.arch);
        self.more_archs = archs.collect();
        self.output(Output::Fatbin)
    }

    /// Compiles a CUDA C++ file with the toolkit's nvcc, and links it with the crate through LTO. Rust declares
    /// its functions `#[nvvm::linked]`, and marks those that it may call `#[externally_visible]`.
    #[must_use]
    pub fn link_cuda(mut self, source: impl AsRef<Path>) -> Self {
        self.cuda_sources.push(source.as_ref().to_owned());
        self
    }

    /// Appends arguments to the cargo command, such as `--features`. For a single file they go to rustc.
    #[must_use]
    pub fn build_args(mut self, args: &[impl AsRef<str>]) -> Self {
        self.build_args.extend(owned(args));
        self
    }

    setters! {
        /// Whether libnvvm optimises.
        nvvm_opts(on: bool) => nvvm_opts = on;
        /// Flushes `f32` subnormals to zero.
        ftz(on: bool) => ftz = on;
        /// Approximates `f32` square roots.
        fast_sqrt(on: bool) => fast_sqrt = on;
        /// Approximates `f32` division.
        fast_div(on: bool) => fast_div = on;
        /// Whether `a * b + c` may be rounded once, as by default. Without it, arithmetic has the CPU's bits.
        fma_contraction(on: bool) => fma_contraction = on;
        /// Has no effect, as in Rust-CUDA: use [`debug`](Self::debug).
        generate_line_info(on: bool) => generate_line_info = on;
        /// Keeps the NVVM IR beside the result, as `.ll`.
        emit_llvm_ir(on: bool) => emit = on.then_some(EmitOption::LlvmIr);
        /// Keeps the LLVM bitcode beside the result, as `.bc`.
        emit_llvm_bitcode(on: bool) => emit = on.then_some(EmitOption::Bitcode);
        /// Writes the result to this file, and makes `build` return it.
        copy_to(path: impl AsRef<Path>) => ptx_file_copy_path = Some(path.as_ref().to_owned());
        /// Writes the NVVM IR given to libnvvm to this file.
        final_module_path(path: impl AsRef<Path>) => final_module_path = Some(path.as_ref().to_owned());
        /// Has no effect: OptiX programs are not supported.
        optix(on: bool) => optix = on;
        /// Whether the `libm` crate's functions are replaced by libdevice's, as by default.
        override_libm(on: bool) => override_libm = on;
        /// Places immutable statics in constant memory while they fit.
        use_constant_memory_space(on: bool) => use_constant_memory_space = on;
        /// What a panic reports. The default is `Brief` in release and `Full` in debug.
        panics(mode: Panics) => panics = Some(mode);
        /// The CUDA toolkit's folder. No other is tried then.
        cuda_path(path: impl AsRef<Path>) => cuda_path = Some(path.as_ref().to_owned());
        /// Whether libdevice is linked, as by default. Kernels that call no maths function build without it.
        libdevice(on: bool) => libdevice = on;
        /// How long libnvvm may take before it counts as hung. The default is ten minutes.
        timeout(limit: Duration) => timeout = Some(limit);
        /// The folder for intermediate files. The default is `cuda-builder` in the host's target folder.
        target_dir(path: impl AsRef<Path>) => target_dir = Some(path.as_ref().to_owned());
        /// Writes a file for the host to `include!`, with a type `Kernels` that embeds the result and has a typed
        /// method for each kernel, on `cuda_launch`. In a build script a relative path starts at `OUT_DIR`.
        launchers(path: impl AsRef<Path>) => launchers = Some(path.as_ref().to_owned());
        /// Compiles only these modules of the host's own crate, whose root file, such as `src/main.rs`, is then the input.
        modules(names: &[impl AsRef<str>]) => modules = owned(names);
        /// Those of the host's dependencies that its [`modules`](Self::modules) use, beside `cuda_std`.
        dependencies(names: &[impl AsRef<str>]) => dependencies = owned(names);
        /// The kind of file to make. The default is PTX.
        output(kind: Output) => output = kind;
        /// Measures each kernel's [`Resources`](crate::Resources), which a build script shows as warnings.
        /// This turns line tables on.
        report(on: bool) => report = on;
        /// Fails the build if a kernel uses more than this.
        budget(budget: Budget) => budget = Some(budget);
        /// Leaves out these passes or stages of the compiler, to find one that is at fault. `cargo nvvm passes` lists
        /// them; the list may change in any release. The code can be wrong without one that is not in `optimize`.
        skip_passes(names: &[impl AsRef<str>]) => skip_passes = owned(names);
        /// Writes the module as it is before each of these passes or stages, or `all`, to the folder `nvvm-dumps`: in a
        /// build script below `OUT_DIR`, else in the working directory.
        dump_before(passes: &[impl AsRef<str>]) => dump_before = owned(passes);
        /// Likewise after each.
        dump_after(passes: &[impl AsRef<str>]) => dump_after = owned(passes);
        #[doc(hidden)]
        input(path: &Path) => input = path.to_owned();
        #[doc(hidden)]
        kind(kind: Kind) => kind = kind;
    }

    /// Compiles the kernels and returns the file that holds them.
    pub fn build(self) -> Result<PathBuf, CudaBuilderError> {
        Ok(self.build_with_details()?.path)
    }

    /// As [`build`](Self::build), and also returns the resource report.
    pub fn build_with_details(self) -> Result<Build, CudaBuilderError> {
        pipeline::run(&self)
    }

    /// What the driver is told, but for the toolkit and the files that it writes.
    pub(crate) fn options(&self) -> Options {
        let flags = [
            (self.ftz, NvvmOption::Ftz),
            (self.fast_sqrt, NvvmOption::FastSqrt),
            (self.fast_div, NvvmOption::FastDiv),
            (!self.fma_contraction, NvvmOption::NoFmaContraction),
        ];
        let (defaults, skipped) = (Options::default(), std::env::var(SKIP_PASSES_VAR).unwrap_or_default());
        Options {
            modules: self.modules.clone(),
            libnvvm_opts: (self.nvvm_opts != self.release).then_some(self.nvvm_opts),
            libnvvm_flags: flags.into_iter().filter_map(|(is_on, flag)| is_on.then_some(flag)).collect(),
            panics: self.panics,
            timeout: self.timeout.map_or(defaults.timeout, |limit| limit.as_secs().max(1)),
            override_libm: self.override_libm,
            constant_memory: self.use_constant_memory_space,
            lto_ir: self.output == Output::LtoIr,
            skip_passes: self
                .skip_passes
                .iter()
                .cloned()
                .chain(skipped.split_terminator(',').map(str::to_owned))
                // The linker's PTX has no fast entries, so the module must promise none.
                .chain((!self.cuda_sources.is_empty()).then(|| "precondition".to_owned()))
                .collect(),
            dump_before: self.dump_before.clone(),
            dump_after: self.dump_after.clone(),
            ..defaults
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_choice_of_architectures_holds() {
        let builder = CudaBuilder::new("").fatbin([NvvmArch::Compute75, NvvmArch::Compute80]);
        let builder = builder.arch(NvvmArch::Compute90);
        assert_eq!((builder.arch, builder.more_archs), (NvvmArch::Compute90, Vec::new()));
    }
}
