//! The stages from MIR to PTX, in order. `-Ztime-passes` times each.

use std::path::Path;

use nvvm_ir::debug_info::DebugTables;
use nvvm_ir::intrinsics::SYSTEM_CALLS;
use nvvm_ir::llvm::Module;
use nvvm_ir::{Config, DebugLevel};
use nvvm_options::Options;
use nvvm_sys::{NvvmArch, Worker};
use rustc_middle::ty::TyCtxt;
use rustc_session::config::{DebugInfo, OptLevel};

use crate::backend::parse_arch;
use crate::libnvvm::Libnvvm;
use crate::lower;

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
    workers: Vec<Worker>,
) -> Output {
    let (sess, dcx) = (tcx.sess, tcx.dcx());
    let optimize = sess.opts.optimize != OptLevel::No;
    let debug = match sess.opts.debuginfo {
        DebugInfo::None => DebugLevel::None,
        // libnvvm crashes if it optimises a module with variables, so that gets lines alone.
        DebugInfo::Full if !optimize && options.libnvvm_opts != Some(true) => DebugLevel::Full,
        _ => DebugLevel::Lines,
    };
    let config = Config { arch, optimize, debug, fast_sqrt: options.fast_sqrt, lto_ir: options.lto_ir };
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
    let ir =
        sess.time("nvvm_print", || nvvm_ir::print(&program.module, &config, &program.debug_tables, None));
    let print_part = |part| nvvm_ir::print(&program.module, &config, &program.debug_tables, Some(&part));
    let parts: Vec<_> = nvvm_ir::split(&program.module, &config).into_iter().map(print_part).collect();

    let job = Libnvvm { config: &config, options };
    let ptx = sess.time("nvvm_libnvvm", || job.compile(&ir, &parts, workers)).unwrap_or_else(|failure| {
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
    let config = Config {
        arch: parse_arch(cpu)?,
        optimize,
        debug: DebugLevel::None,
        fast_sqrt: options.fast_sqrt,
        lto_ir: options.lto_ir,
    };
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
    let (ir, job) = (
        nvvm_ir::print(&module, &config, &DebugTables::default(), None),
        Libnvvm { config: &config, options },
    );
    let ptx = job.compile(&ir, &[], Vec::new()).map_err(|failure| {
        let (_, notes) = job.explain(&failure, &ir, output.with_extension("nvvm.ll"));
        format!("{failure}\nnote: {}", notes.join("\nnote: "))
    })?;
    match undefined_functions(&ptx).next() {
        Some(name) => Err(missing_function(name, options)),
        None => write(output, &ptx),
    }
}

pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), String> {
    std::fs::write(path, contents).map_err(|error| format!("cannot write {}: {error}", path.display()))
}

/// The functions that the PTX calls and neither it nor the CUDA driver defines.
fn undefined_functions(ptx: &str) -> impl Iterator<Item = &str> {
    let external = ptx_syntax::items(ptx).filter(|item| item.linkage == Some("extern"));
    let names = external.filter_map(|item| Some(item.function()?.name));
    names.filter(|name| SYSTEM_CALLS.iter().all(|(known, _)| known != name))
}

fn missing_function(name: &str, options: &Options) -> String {
    match options.libdevice {
        Some(_) => format!("libdevice has no function `{name}`"),
        None => format!("`{name}` is in libdevice, which this build does without"),
    }
}
