//! The stages from MIR to PTX, in order. `-Ztime-passes` times each.

use std::path::{Path, PathBuf};
use std::time::Duration;

use nvvm_ir::debug_info::DebugTables;
use nvvm_ir::intrinsics::SYSTEM_CALLS;
use nvvm_ir::llvm::Module;
use nvvm_ir::{Config, DebugLevel};
use nvvm_options::Options;
use nvvm_sys::{Failure, NvvmArch, NvvmOption, Worker};
use rustc_middle::ty::TyCtxt;
use rustc_session::config::{DebugInfo, OptLevel};

use crate::backend::parse_arch;
use crate::{culprit, lower};

#[derive(Default)]
pub(crate) struct Output {
    /// The text given to libnvvm.
    pub(crate) ir: String,
    pub(crate) ptx: String,
}

/// Compiles everything that the crate's kernels reach. It does not return after an error.
pub(crate) fn compile_crate(
    tcx: TyCtxt<'_>,
    arch: NvvmArch,
    options: &Options,
    worker: Option<Worker>,
) -> Output {
    let (sess, dcx) = (tcx.sess, tcx.dcx());
    let optimize = sess.opts.optimize != OptLevel::No;
    let debug = match sess.opts.debuginfo {
        DebugInfo::None => DebugLevel::None,
        // libnvvm crashes if it optimises a module with variables, so that gets lines alone.
        DebugInfo::Full if !optimize && options.libnvvm_opts != Some(true) => DebugLevel::Full,
        _ => DebugLevel::Lines,
    };
    let config = Config { arch, optimize, debug, fast_sqrt: options.fast_sqrt };
    nvvm_ir::llvm::discard_value_names();

    let program = sess.time("nvvm_lower", || lower::lower(tcx, &config, options));
    dcx.abort_if_errors();
    let verify = |stage: &str| {
        if let Err(why) = sess.time("nvvm_verify", || program.module.verify()) {
            dcx.bug(format!("{stage} made invalid LLVM IR: {why}"));
        }
    };
    verify("lowering");
    sess.time("nvvm_optimize", || nvvm_ir::optimize(&program.module, &config));
    if let Some(path) = &options.keep_bitcode {
        write(path, program.module.bitcode()).unwrap_or_else(|error| dcx.fatal(error));
    }
    sess.time("nvvm_legalize", || nvvm_ir::legalize(&program.module, &config));
    verify("optimising or legalising");
    for problem in sess.time("nvvm_validate", || nvvm_ir::validate(&program.module, &config)) {
        program.error_in(&problem.symbol, problem.message).emit();
    }
    dcx.abort_if_errors();
    let ir = sess.time("nvvm_print", || nvvm_ir::print(&program.module, &config, &program.debug_tables));

    let job = Libnvvm { config: &config, options };
    let ptx = sess.time("nvvm_libnvvm", || job.compile(&ir, worker)).unwrap_or_else(|failure| {
        let kept = tcx.output_filenames(()).with_extension("nvvm.ll");
        let (symbol, notes) = job.explain(&failure, &ir, kept);
        let mut error = program.error_in(&symbol.unwrap_or_default(), failure.to_string());
        for note in notes {
            error.note(note);
        }
        error.emit().raise_fatal()
    });
    for name in undefined_functions(&ptx).filter(|name| !program.imports.iter().any(|import| import == name))
    {
        program.error_in(name, missing_function(name, options)).emit();
    }
    dcx.abort_if_errors();
    Output { ir, ptx }
}

/// Runs LLVM 22 text through the same stages, for tests of what Rust cannot express.
pub(crate) fn compile_llvm(
    input: &Path,
    output: &Path,
    cpu: Option<&str>,
    optimize: bool,
    options: &Options,
) -> Result<(), String> {
    let config =
        Config { arch: parse_arch(cpu)?, optimize, debug: DebugLevel::None, fast_sqrt: options.fast_sqrt };
    let text = std::fs::read_to_string(input)
        .map_err(|error| format!("cannot read {}: {error}", input.display()))?;
    let module = Module::parse(&text)?;
    module.verify()?;
    nvvm_ir::optimize(&module, &config);
    nvvm_ir::legalize(&module, &config);
    let problems: Vec<_> = nvvm_ir::validate(&module, &config)
        .iter()
        .map(|it| format!("in `{}`: {}", it.symbol, it.message))
        .collect();
    if !problems.is_empty() {
        return Err(problems.join("\nerror: "));
    }
    let (ir, job) =
        (nvvm_ir::print(&module, &config, &DebugTables::default()), Libnvvm { config: &config, options });
    let ptx = job.compile(&ir, None).map_err(|failure| {
        let (_, notes) = job.explain(&failure, &ir, output.with_extension("nvvm.ll"));
        format!("{failure}\nnote: {}", notes.join("\nnote: "))
    })?;
    match undefined_functions(&ptx).next() {
        Some(name) => Err(missing_function(name, options)),
        None => write(output, &ptx),
    }
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), String> {
    std::fs::write(path, contents).map_err(|error| format!("cannot write {}: {error}", path.display()))
}

/// The functions that the PTX calls and neither it nor the CUDA driver defines.
fn undefined_functions(ptx: &str) -> impl Iterator<Item = &str> {
    let names = ptx
        .lines()
        .filter(|line| line.starts_with(".extern .func"))
        .filter_map(|line| line.trim_end_matches(['(', ')', ';']).split_whitespace().next_back());
    names.filter(|name| SYSTEM_CALLS.iter().all(|(known, _)| known != name))
}

fn missing_function(name: &str, options: &Options) -> String {
    match options.libdevice {
        Some(_) => format!("libdevice has no function `{name}`"),
        None => format!("`{name}` is in libdevice, which this build does without"),
    }
}

struct Libnvvm<'a> {
    config: &'a Config,
    options: &'a Options,
}

impl Libnvvm<'_> {
    fn flags(&self) -> Vec<NvvmOption> {
        let Self { config, options } = self;
        let flags = [
            (true, NvvmOption::Arch(config.arch)),
            (!options.libnvvm_opts.unwrap_or(config.optimize), NvvmOption::NoOpts),
            (config.debug == DebugLevel::Full, NvvmOption::GenDebugInfo),
            (config.debug == DebugLevel::Lines, NvvmOption::GenLineInfo),
            (options.ftz, NvvmOption::Ftz),
            (options.fast_sqrt, NvvmOption::FastSqrt),
            (options.fast_div, NvvmOption::FastDiv),
            (!options.fma, NvvmOption::NoFmaContraction),
        ];
        flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1).collect()
    }

    fn run(&self, ir: &str, worker: Option<Worker>) -> Result<String, Failure> {
        let library =
            self.options.libnvvm.as_deref().ok_or(Failure::Load("`--nvvm-libnvvm` is missing".to_owned()))?;
        let worker = worker.map_or_else(|| Worker::start(library), Ok)?;
        // Reading libdevice takes as long as compiling a small kernel.
        let libdevice = self.options.libdevice.as_deref().filter(|_| ir.contains("@__nv_"));
        let compiled =
            worker.compile(libdevice, ir, &self.flags(), Duration::from_secs(self.options.timeout))?;
        // It reports some errors only in its log.
        if compiled.log.contains("error") { Err(Failure::Rejected(compiled.log)) } else { Ok(compiled.ptx) }
    }

    fn compile(&self, ir: &str, worker: Option<Worker>) -> Result<String, Failure> {
        if let Some(path) = &self.options.keep_ir {
            write(path, self.with_header(ir)).map_err(Failure::Load)?;
        }
        self.run(ir, worker)
    }

    fn with_header(&self, ir: &str) -> String {
        let flags: Vec<_> = self.flags().iter().map(NvvmOption::to_string).collect();
        format!("; options: {}\n{ir}", flags.join(" "))
    }

    /// Keeps the module at `kept`, and returns the function that makes libnvvm fail and notes for the user.
    fn explain(&self, failure: &Failure, ir: &str, kept: PathBuf) -> (Option<String>, Vec<String>) {
        let symbol = match failure {
            Failure::Load(_) => return (None, Vec::new()),
            Failure::TimedOut(_) => None,
            _ => culprit::find(ir, |part| self.run(part, None).is_err()),
        };
        let mut notes: Vec<_> =
            symbol.iter().map(|it| format!("it fails on the function `{}`", it.replace('$', "::"))).collect();
        notes.push(match write(&kept, self.with_header(ir)) {
            Ok(()) => format!(
                "the module is kept in {}; `cargo nvvm reduce` shrinks it for a bug report",
                kept.display()
            ),
            Err(error) => error,
        });
        (symbol, notes)
    }
}
